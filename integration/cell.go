package integration

import (
	"os"
	"strings"

	"gshell/guard"
	"gshell/scan"
)

// A cell is code for a harness's own interpreter, which gshell cannot watch.
type cell struct{ language, code string }

// judge treats the cell as the command line that would run the same code.
func (c cell) judge(g *guard.Guard, dir string) error {
	run := func(code string) []string { return []string{"bun", "-e", code} }
	code, shell := c.code, ""
	if c.language != "js" && c.language != "javascript" {
		run = func(code string) []string { return []string{"python3", "-c", code} }
		code, shell = splitEscapes(c.code)
	}
	// The models and the log get all of the cell.
	if _, err := g.Begin(&guard.Line{Text: quoteAll(run(c.code)), Dir: dir, Actor: guard.Agent, Getenv: os.LookupEnv}); err != nil {
		return err
	}
	steps, _ := scan.ReadShell(shell, scan.Start{Dir: dir, Getenv: os.LookupEnv, Glob: true}) // what is not valid does not run
	steps = append(steps, scan.Step{Command: scan.Command{Argv: run(code), Dir: dir, Getenv: os.LookupEnv}})
	for _, step := range steps {
		if err := decide(g, &guard.Action{Command: step.Command, Actor: guard.Agent}); err != nil {
			return err
		}
	}
	return nil
}

// splitEscapes separates Python from IPython's ways to the shell: "!command",
// "name = !command" and a "%%bash" line with all that follows it.
func splitEscapes(cell string) (python, shell string) {
	var code, commands strings.Builder
	inShell := false
	for line := range strings.Lines(cell) {
		words := strings.Fields(line)
		before, command, escaped := strings.Cut(line, "!")
		assigned := strings.HasSuffix(strings.TrimSpace(before), "=") && !strings.ContainsAny(before, `"'#(`)
		switch {
		case inShell:
			commands.WriteString(line)
		case len(words) > 0 && (words[0] == "%%bash" || words[0] == "%%sh"):
			inShell = true
		case escaped && !strings.HasPrefix(command, "=") && (assigned || strings.TrimSpace(before) == ""):
			commands.WriteString(endLine(command))
			code.WriteString(before + "None\n")
		default:
			code.WriteString(line)
		}
	}
	return code.String(), commands.String()
}
