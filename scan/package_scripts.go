package scan

import (
	"encoding/json"
	"path/filepath"
	"strings"
)

// PackageScripts returns what npm, pnpm, yarn or bun would run for one of a package's scripts, with its
// pre and post scripts, and the package's folder. Each text starts on the line that it has in package.json.
func (c *Command) PackageScripts() (texts []string, dir string) {
	if !Words("npm pnpm yarn bun").Has(c.Name()) {
		return nil, ""
	}
	const folder, others = "--prefix -C --dir --cwd", "-w --workspace -F --filter"
	args := Grammar{Values: folder + " " + others}.Parse(c.Argv[1:])
	words := args.Operands
	switch first := args.Operand(0); {
	case args.Has(others + " --workspaces -r --recursive --help -h --dry-run"):
		return nil, "" // another package's
	case first == "run" || first == "run-script":
		words = words[1:]
	case c.Name() == "npm" && !Words("test start stop").Has(first), c.Name() == "bun" && Words("test build").Has(first):
		return nil, ""
	}
	if dir = filepath.Clean(c.Abs(args.Value(folder))); len(words) == 0 || !Known(dir) {
		return nil, ""
	}
	for !exists(dir+"/package.json") && dir != "/" {
		dir = filepath.Dir(dir)
	}
	var manifest struct{ Scripts map[string]string }
	source, _ := ReadScript(dir + "/package.json") // the package manager reports what is wrong with it
	name := words[0]
	if json.Unmarshal([]byte(source), &manifest) != nil || manifest.Scripts[name] == "" {
		return nil, ""
	}
	for _, key := range []string{"pre" + name, name, "post" + name} {
		text := manifest.Scripts[key]
		if key == name {
			text += " " + Quote(words[1:])
		}
		if text != "" {
			scripts := max(0, strings.Index(source, `"scripts"`))
			at := scripts + max(0, strings.Index(source[scripts:], `"`+key+`"`))
			texts = append(texts, strings.Repeat("\n", strings.Count(source[:at], "\n"))+text)
		}
	}
	return texts, dir
}
