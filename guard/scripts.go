package guard

import (
	"errors"
	"os"
	"slices"
	"strings"

	"gshell/audit"
	"gshell/scan"
	"gshell/scan/script"
)

// scripts judges the Python or JavaScript that a command would run.
func (j *judgement) scripts(c *scan.Command) {
	p, _ := c.Program()
	// What a tool starts is left to the supervisor that reported it, with its narrower policy.
	if !script.Reads(p.Language) || j.action.Actor == Descendant {
		return
	}
	if p.Stdin {
		p.Text, p.File = pipedProgram(c)
	}
	p.File = entryFile(c, p)
	in := *j
	if p.File != "" {
		if !scan.Known(p.File) {
			j.undecided(c, "the script is not known yet")
			return
		}
		if j.g.installed(p.File) || j.reading(j.g.shortPath(p.File)) {
			return
		}
		in.thorough = j.thorough || j.scansWhole(p)
		var err error
		p.Text, err = scan.ReadScript(p.File)
		piped := p.Stdin && errors.Is(err, scan.ErrNotRegular) // no more a script than any other pipe is
		if err != nil && !piped {
			in.unreadable(c, err)
		}
	}
	if err := in.script(c, p); err != nil {
		in.unreadable(c, err)
	}
}

func (j *judgement) unreadable(c *scan.Command, err error) {
	if j.thorough || !j.action.Watched {
		j.raise(c, "scripts.unreadable", err.Error())
	}
}

// entryFile finds the file behind a module, a folder or a name with no extension.
// It returns "" if there is none, as for a task of bun's.
func entryFile(c *scan.Command, p scan.Program) string {
	base, endings := p.File, []string{"", ".js", "/index.js"}
	if p.Module != "" {
		base = c.Abs(strings.ReplaceAll(p.Module, ".", "/"))
	}
	if base == "" || !scan.Known(base) {
		return p.File
	}
	if script.Language(p.Language) == script.Python {
		endings = []string{"", "/__main__.py"}
		if p.Module != "" {
			endings[0] = ".py"
		}
	}
	for _, ending := range endings {
		if info, err := os.Stat(base + ending); err == nil && !info.IsDir() {
			return base + ending
		}
	}
	return ""
}

// pipedProgram returns the text or the file that a command's input comes from.
func pipedProgram(c *scan.Command) (text, file string) {
	input := c.Stdin()
	files := input.Files
	for _, argv := range input.Writers {
		if c.With(argv...).Tool() != "cat" {
			return "", ""
		}
		files = slices.Concat(files, argv[1:])
	}
	if len(files) == 1 {
		return "", c.Abs(files[0])
	}
	return input.Text, ""
}

// reading reports whether the command was found in this very file, or in one that it runs.
func (j *judgement) reading(file string) bool {
	return slices.ContainsFunc(j.frames, func(f audit.Frame) bool { return f.File == file })
}

// script judges what p.Text does as if it were so many shell commands.
func (j *judgement) script(c *scan.Command, p scan.Program) error {
	// With no supervisor to see where arguments and listings end up, now is the only chance.
	context := script.Context{File: p.File, Dir: c.Dir, Args: p.Args, Getenv: c.Getenv, Eager: !j.action.Watched && !j.thorough}
	var steps []scan.Step
	calls := map[int]string{}
	findings, err := script.Read(script.Language(p.Language), p.Text, context)
	for _, f := range findings {
		calls[f.Line] = f.Call
		steps = append(steps, j.stepsOf(c, f)...)
	}
	j.eachStep(steps, func(at *judgement, step *scan.Step) {
		if j.action.Watched && !j.thorough && !scan.Known(strings.Join(step.Argv, "")+step.Dir) {
			return // the supervisor will see it whole
		}
		frame := audit.Frame{Kind: "script", Name: calls[step.Line], File: j.g.shortPath(p.File), Line: step.Line}
		at.within(frame).readStep(step, j.thorough)
	})
	return err
}

func (j *judgement) stepsOf(c *scan.Command, f script.Finding) []scan.Step {
	own := scan.Command{Argv: f.Argv, Dir: f.Dir, Getenv: c.Getenv, Input: func() scan.Input { return scan.Input{Text: f.Input} }}
	if f.Write != "" {
		own.Writes = []scan.Write{{Path: own.Abs(f.Write), Overwrites: !f.Append}}
	}
	if f.Shell == "" {
		return []scan.Step{{Command: own, Line: f.Line, Certain: f.Certain}}
	}
	start := j.startOf(&own, nil)
	start.Input = own.Input
	steps, _ := scan.ReadShell(strings.ReplaceAll(f.Shell, scan.Unknown, "${_}"), start) // a shell runs nothing from a syntax error on
	for i := range steps {
		steps[i].Line, steps[i].Certain = f.Line, steps[i].Certain && f.Certain
	}
	return steps
}
