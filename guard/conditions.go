package guard

import (
	"path/filepath"
	"slices"
	"strings"

	"gshell/audit"
	"gshell/guard/facts"
	"gshell/guard/rules"
	"gshell/scan"
)

// A condition is the part of a rule that a pattern cannot express. A rule names it in "when".
type condition func(j *judgement, c *scan.Command, m rules.Match) (finding, bool)

// conditionNamed returns nil for an unknown name.
func conditionNamed(name string) condition {
	switch name {
	case "names-device":
		return namesDevice
	case "outside-virtualenv":
		return outsideVirtualenv
	case "git-writes":
		return gitWrites
	case "names-secret-file":
		return namesSecretFile
	}
	if test := gitCondition(name); test != nil {
		return test
	}
	test := toolCondition(name)
	if test == nil {
		return nil
	}
	return func(j *judgement, c *scan.Command, m rules.Match) (finding, bool) {
		if j.stale { // it would read a file that is about to be rewritten
			return finding{}, false
		}
		return test(j, c, m)
	}
}

// namesDevice holds when an operand is a disk, and not an image file.
func namesDevice(j *judgement, c *scan.Command, m rules.Match) (finding, bool) {
	for _, operand := range m.Args.Operands {
		path := c.Abs(operand)
		if scan.Known(path) && !j.remote {
			path = facts.Resolve(path)
		}
		if facts.IsDisk(path) {
			return finding{detail: operand}, true
		}
	}
	return finding{}, false
}

// isProject reports whether a workspace is of a kind, or has a file of that name at its top.
func isProject(workspace, kind string) bool {
	markers, ok := map[string]string{
		"rust": "Cargo.toml", "node": "package.json", "prisma": "prisma/schema.prisma", "go": "go.mod",
		"python": "pyproject.toml setup.py requirements.txt", "ruby": "Gemfile", "nix": "flake.nix",
	}[kind]
	if !ok {
		markers = kind
	}
	return workspace != "" && slices.ContainsFunc(strings.Fields(markers), func(marker string) bool {
		return facts.Exists(filepath.Join(workspace, marker))
	})
}

// presetsApply reports whether the command is the agent's or its scripts', and not an installed tool's.
func (j *judgement) presetsApply() bool {
	if len(j.g.settings.Presets) == 0 || j.action.Actor != Agent || j.byTool || j.remote {
		return false
	}
	return j.action.Origin == nil || !slices.ContainsFunc(j.action.Origin(), func(f audit.Frame) bool {
		return f.Kind == "startup" || f.File != "" && j.g.installed(j.action.Abs(f.File))
	})
}

// scansWhole reports whether every command in a script is judged before it starts.
func (j *judgement) scansWhole(p scan.Program) bool {
	return slices.Contains(j.g.settings.Presets, "strict") && p.File != "" && j.presetsApply() && !j.g.installed(p.File)
}

func outsideVirtualenv(_ *judgement, c *scan.Command, _ rules.Match) (finding, bool) {
	path := c.Path
	if path == "" {
		path = c.LookPath()
	}
	environment := filepath.Dir(filepath.Dir(path))
	return finding{}, !scan.Words(".venv venv env").Has(filepath.Base(environment)) && !facts.Exists(environment+"/pyvenv.cfg")
}

func gitWrites(_ *judgement, c *scan.Command, _ rules.Match) (finding, bool) {
	call := parseGit(c)
	return finding{detail: call.subcommand}, !call.onlyReads()
}

// namesSecretFile holds when a command reads a file whose name suggests secrets,
// by a wider measure than the default rules take.
func namesSecretFile(j *judgement, c *scan.Command, _ rules.Match) (finding, bool) {
	effects, known := c.Effects()
	if !known && !c.Builtin && !usesWithoutShowing.Has(c.Tool()) {
		for _, word := range c.Argv[1:] {
			if !strings.HasPrefix(word, "-") && facts.Exists(c.Abs(word)) {
				effects = append(effects, scan.Effect{Op: scan.Read, Path: c.Abs(word)})
			}
		}
	}
	for _, path := range c.Reads {
		effects = append(effects, scan.Effect{Op: scan.Read, Path: path})
	}
	for _, e := range effects {
		reads := e.Op == scan.Read || e.Op == scan.Copy || e.Op == scan.Pack || e.Op == scan.Send
		if reads && facts.MayHoldSecrets(e.Path) {
			return finding{detail: j.g.shortPath(e.Path)}, true
		}
	}
	return finding{}, false
}
