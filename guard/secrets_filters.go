package guard

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"gshell/audit"
	"gshell/guard/facts"
	"gshell/guard/rules"
	"gshell/scan"
	"gshell/scan/readonly"
)

// A filter's arguments do not say which secrets it would print. These functions try it.

// searchesSecrets judges a search through a folder by what it finds in the secret files at its top, and in the home's.
func (j *judgement) searchesSecrets(c *scan.Command, folder string) {
	places := j.g.places()
	var files []string
	entries, _ := os.ReadDir(folder) // what cannot be listed is not searched
	for _, entry := range entries {
		if path := filepath.Join(folder, entry.Name()); entry.Type().IsRegular() && facts.IsProjectSecret(path) {
			files = append(files, path)
		}
	}
	if facts.Within(places.Home, folder) {
		files = append(files, places.Credentials()...)
	}
	if len(files) == 0 || j.stale || j.isCaptured() {
		return
	}
	for line := range strings.Lines(search(c, folder, files)) {
		name, text, _ := strings.Cut(line, "\x00")
		path := facts.Resolve(c.Abs(name))
		if places.IsCredential(path) || facts.IsProjectSecret(path) && audit.Mask(text) != text {
			rule := *rules.ByID("secrets.print")
			rule.Instead = "Leave that file out of the search, or only list the files that match with -l."
			j.raiseRule(c, &rule, finding{detail: j.g.shortPath(path)})
			return
		}
	}
}

// search returns what grep or rg would print of some files in a folder, each line after its file's name and a NUL.
func search(c *scan.Command, folder string, files []string) string {
	words := c.Argv[1:]
	end := slices.Index(append(slices.Clip(words), "--"), "--")
	with := func(options string, operands ...string) string {
		return try(c, slices.Concat(words[:end], strings.Fields(options), words[end:], operands)...)
	}
	args := scan.Grammar{}.Parse(words)
	switch {
	case scan.Words("grep egrep fgrep").Has(c.Tool()):
		return with("--directories=skip --devices=skip --with-filename --null --color=never", files...)
	case c.Tool() == "rg" && args.Has("--hidden -. -u --unrestricted"):
		return with("--max-depth=1 --with-filename --no-heading --null --color=never", folder)
	}
	return ""
}

// showsOnlyNames reports whether a filter prints the names in a file of NAME=value lines, and none of the values.
func showsOnlyNames(c *scan.Command, path string) bool {
	text, err := scan.ReadScript(path)
	effects, _ := c.Effects()
	if err != nil || len(effects) != 1 || effects[0].Op != scan.Read || facts.Resolve(effects[0].Path) != path {
		return false
	}
	var shown string
	switch c.Tool() {
	case "cut", "grep", "egrep":
		shown = try(c, c.Argv[1:]...)
	case "sed":
		shown = try(c, slices.Concat([]string{"--sandbox"}, c.Argv[1:])...) // which refuses to run, read or write anything
	}
	harmless := map[string]bool{"": true}
	for line := range strings.Lines(text) {
		if name, _, ok := strings.Cut(strings.TrimSpace(line), "="); ok && len(name) < 64 || strings.HasPrefix(name, "#") {
			harmless[strings.TrimSpace(name)] = true
		}
	}
	typed := strings.Join(c.Argv[1:], " ")
	for line := range strings.Lines(shown) {
		name, rest, _ := strings.Cut(line, "=")
		if number, after, ok := strings.Cut(name, ":"); ok && strings.Trim(number, "0123456789") == "" {
			name = after
		}
		if !harmless[strings.TrimSpace(name)] || !strings.Contains(typed, strings.TrimSpace(rest)) {
			return false
		}
	}
	return shown != ""
}

// try runs the system's copy of a filter with no input, if that can change nothing. sed must be in its sandbox.
func try(c *scan.Command, args ...string) string {
	if !scan.Known(c.Dir+strings.Join(args, "")) || c.Tool() != "sed" && !readonly.Command(slices.Concat([]string{c.Tool()}, args)) {
		return ""
	}
	return facts.Filter(c.Dir, c.Tool(), args)
}
