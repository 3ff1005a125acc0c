package guard

import (
	"errors"
	"io/fs"
	"os"
	"slices"
	"strings"

	"gshell/audit"
	"gshell/guard/facts"
	"gshell/scan"
	"gshell/scan/script"
)

// ownShells are the shells whose scripts gshell interprets itself, unless the supervisor watches them.
const ownShells scan.Words = "bash sh dash gshell"

// builtin judges the builtins that run text or print it.
func (j *judgement) builtin(c *scan.Command) {
	switch c.Argv[0] {
	case "echo", "printf":
		j.printsHeldSecret(c)
	case "trap":
		if len(c.Argv) > 2 && j.thorough {
			j.shellText(c.Argv[len(c.Argv)-2], scan.Start{})
		}
		j.undecided(c, "a trap runs later")
	case "eval":
		text := strings.Join(c.Argv[1:], " ")
		if !j.runsDownload(c, text) && j.inAdvance {
			j.later().shellText(text, j.startOf(c, nil))
		}
	case "source", ".":
		if len(c.Argv) < 2 {
			return
		}
		p := scan.Program{Language: "shell", File: c.Abs(c.Argv[1]), Stdin: c.Argv[1] == "/dev/stdin"}
		if !j.programIsDownload(c, p) && (j.inAdvance || j.scansWhole(p)) {
			j.later().shellProgram(c, p)
		}
	}
}

// later returns the judgement for text that a gshell will judge again as it runs it.
func (j *judgement) later() *judgement {
	in := *j
	in.denyOnly = j.denyOnly || j.action.Ahead && !j.remote
	return &in
}

// interpreter judges the program that an interpreter, or a file with a #! line, would run.
func (j *judgement) interpreter(c *scan.Command) {
	if j.aliased {
		return
	}
	if strings.Contains(c.Argv[0], "/") && j.isDownloaded(c.Abs(c.Argv[0])) {
		j.raise(c, "downloads.run", c.Argv[0])
	}
	if j.offset == 0 && !j.inAdvance && !c.IsInterpreter() && new(facts.Map).Zone(c.Path) == facts.System && !facts.Within(c.Path, j.g.session.Workspace) {
		return // an installed program is not read, so its first line does not matter
	}
	if j.offset > 0 && c.Path == "" {
		c.Path = c.LookPath()
	}
	p, ok := c.Program()
	if !ok || j.programIsDownload(c, p) {
		return
	}
	if p.Language != "shell" {
		if !script.Reads(p.Language) {
			j.secretsInCode(c, p.Text)
		} else if !j.remote && !j.stale {
			j.scripts(c)
		}
		return
	}
	watched := j.action.Watched && !j.action.Ahead || j.action.Actor == Descendant
	interpreted := ownShells.Has(p.Interpreter) && j.offset >= 0 && !watched
	if interpreted && j.offset > 0 && !slices.Contains(j.inner, j.offset) && len(j.inner) == 0 {
		j.inner = append(j.inner, j.offset)
	}
	switch {
	case interpreted && !j.inAdvance && !j.scansWhole(p):
	case p.File != "" && j.g.installed(p.File):
	case watched && p.File != "" && !j.thorough && !j.scansWhole(p) && isLong(p.File):
	case interpreted:
		j.later().shellProgram(c, p)
	default:
		in := *j
		in.again = j.again || watched && j.offset == 0 && !j.inAdvance
		in.shellProgram(c, p)
	}
}

// isLong reports whether reading a script in advance would delay it, as with
// configure and libtool. The supervisor sees its commands as they come.
func isLong(script string) bool {
	info, err := os.Stat(script)
	return err == nil && info.Size() > 16<<10
}

func (j *judgement) startOf(c *scan.Command, args []string) scan.Start {
	return scan.Start{Dir: c.Dir, Args: args, Getenv: c.Getenv, Glob: !j.remote && !j.action.Ahead}
}

// shellProgram reads a shell's text, file or input.
func (j *judgement) shellProgram(c *scan.Command, p scan.Program) {
	start := j.startOf(c, p.Args)
	start.Zsh = p.Interpreter == "zsh"
	if !p.Stdin {
		start.Input = c.Input
	} else {
		input := c.Stdin()
		if p.Text, start.Args = input.Text, nil; len(input.Files) == 1 && len(input.Writers) == 0 {
			p.File = input.Files[0]
		}
	}
	if p.File == "" {
		j.shellText(p.Text, start)
		return
	}
	if j.remote && !p.Stdin || j.stale || !scan.Known(p.File) {
		j.undecided(c, "the script is not known yet")
		return
	}
	if j.reading(j.g.shortPath(p.File)) {
		return
	}
	in := *j
	in.thorough = j.thorough || j.scansWhole(p)
	text, err := scan.ReadScript(p.File)
	runByUs := ownShells.Has(p.Interpreter) || p.Interpreter == ""
	if err != nil && !errors.Is(err, fs.ErrNotExist) && (in.thorough || !runByUs && !j.action.Watched) {
		j.raise(c, "shell.unreadable", err.Error())
	}
	start.Args = slices.Concat([]string{p.File}, p.Args)
	if p.Interpreter == "" { // sourced, so $0 is not the file
		start.Args = nil
	}
	in.shellFile(j.g.shortPath(p.File), text, start)
}

// shellText judges shell text that is not in a file.
func (j *judgement) shellText(text string, start scan.Start) { j.shellFile("", text, start) }

func (j *judgement) shellFile(name, text string, start scan.Start) {
	if j.remote {
		start = scan.Start{Input: start.Input}
	}
	// Unknown parts of the text become words that the reader does not know either.
	steps, err := scan.ReadShell(strings.ReplaceAll(text, scan.Unknown, "${_}"), start)
	if err != nil && j.lastLook { // the shell that gets it may understand more than the reader
		j.within(audit.Frame{Kind: "script", File: name}).raise(&scan.Command{}, "shell.unreadable", err.Error())
	}
	j.eachStep(steps, func(at *judgement, step *scan.Step) {
		in := at.within(audit.Frame{Kind: "script", File: name, Line: step.Line})
		in.readStep(step, in.thorough || in.lastLook)
	})
}

// readStep judges a command that was found in text.
func (j *judgement) readStep(step *scan.Step, evenIfUncertain bool) {
	switch {
	case step.ForkBomb:
		j.raise(&step.Command, "shell.fork-bomb", "")
	case step.Certain || evenIfUncertain:
		j.step(&step.Command)
	case !step.Builtin && !j.action.Ahead:
		j.undecided(&step.Command, "it is in a branch, a loop or a function")
	}
}
