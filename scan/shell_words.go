package scan

import (
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"
)

// placeholder stands for Unknown during expansion, which drops NUL bytes.
const placeholder = "\uFDD0"

// maxWord bounds what repeated assignments such as a=$a$a can build.
const maxWord = 1 << 20

// environ shows the reader's variables to the expander.
type environ struct{ *reader }

func (e environ) Get(name string) expand.Variable {
	if args := e.start.Args; len(args) > 0 && (name == "@" || name == "*") {
		return expand.Variable{Set: true, Kind: expand.Indexed, List: args[1:]}
	}
	value, set := e.variable(name)
	if !set {
		return expand.Variable{}
	}
	return expand.Variable{Set: true, Kind: expand.String, Str: e.hide(value)}
}

// Set takes the assignments within words, such as ${name:=value}.
func (e environ) Set(name string, v expand.Variable) error {
	if e.blind || v.Kind != expand.String {
		v.Str = Unknown
	}
	e.set(name, v.Str)
	return nil
}

func (environ) Each(func(string, expand.Variable) bool) {}

func (r *reader) hide(value string) string {
	r.blind = r.blind || !Known(value)
	return strings.ReplaceAll(value, Unknown, placeholder)
}

func (r *reader) config(at context) *expand.Config {
	return &expand.Config{
		Env: environ{r},
		CmdSubst: func(w io.Writer, sub *syntax.CmdSubst) error {
			_, err := io.WriteString(w, r.hide(r.substitute(sub, at)))
			return err
		},
		ProcSubst: func(sub *syntax.ProcSubst) (string, error) { return r.hide(r.substitute(sub, at)), nil },
	}
}

// substitute reads a $(…) or a <(…), and returns what it expands to.
func (r *reader) substitute(node syntax.Node, at context) string {
	blind := r.blind
	defer func() { r.blind = blind }()
	var steps []Step
	switch sub := node.(type) {
	case *syntax.CmdSubst:
		at.captured = true
		steps = r.subshell(at, sub.Stmts...)
		if len(sub.Stmts) == 1 && len(steps) > 0 {
			_, simple := sub.Stmts[0].Cmd.(*syntax.CallExpr)
			if text, ok := printed(&steps[len(steps)-1].Command); ok && simple && Known(text) {
				return strings.TrimRight(text, "\n")
			}
		}
	case *syntax.ProcSubst:
		at.detached = true
		steps = r.subshell(at, sub.Stmts...)
	}
	value := Unknown + strconv.Itoa(len(r.substitutions)) + Unknown
	r.substitutions = append(r.substitutions, Substitution{Value: value, Writers: output(steps).Writers})
	return value
}

// opaque reads only the substitutions in a node.
func (r *reader) opaque(node syntax.Node, at context) {
	syntax.Walk(node, func(node syntax.Node) bool {
		switch node.(type) {
		case *syntax.CmdSubst, *syntax.ProcSubst:
			r.substitute(node, at)
			return false
		}
		return true
	})
}

func (r *reader) fields(word *syntax.Word, at context) []string {
	config := r.config(at)
	globbed := false
	config.ReadDir2 = func(dir string) ([]fs.DirEntry, error) {
		if !r.start.Glob || strings.Contains(dir, placeholder) {
			globbed = true
			return nil, nil
		}
		return os.ReadDir(dir)
	}
	config.Env = globEnviron{environ{r}}
	r.blind = false
	fields, err := expand.Fields(config, word)
	if err != nil || r.blind && len(fields) == 0 {
		return []string{Unknown}
	}
	for i, field := range fields {
		if fields[i] = r.reveal(field); globbed && strings.ContainsAny(field, "*?[") && field != "[" {
			fields[i] += Unknown
		}
	}
	return fields
}

// globEnviron does not count the expander's look at PWD, which it takes for
// every word, as a use of something unknown.
type globEnviron struct{ environ }

func (e globEnviron) Get(name string) expand.Variable {
	blind := e.blind
	v := e.environ.Get(name)
	if name == "PWD" {
		e.blind = blind
	}
	return v
}

func (r *reader) text(how func(*expand.Config, *syntax.Word) (string, error), word *syntax.Word, at context) string {
	r.blind = false
	text, err := how(r.config(at), word)
	if err != nil {
		return Unknown
	}
	return r.reveal(text)
}

// reveal turns placeholders back. A word that drew on one and has lost it, as
// ${#name} does, is wholly unknown.
func (r *reader) reveal(word string) string {
	if len(word) > maxWord || r.blind && !strings.Contains(word, placeholder) {
		return Unknown
	}
	return strings.ReplaceAll(word, placeholder, Unknown)
}

func (r *reader) redirect(cmd *Command, redirects []*syntax.Redirect, at *context) {
	cmd.Dir = r.dir
	for _, redirect := range redirects {
		if redirect.Op == syntax.Hdoc || redirect.Op == syntax.DashHdoc {
			text := ""
			if redirect.Hdoc != nil {
				text = r.text(expand.Document, redirect.Hdoc, *at)
			}
			at.input = &Input{Text: text}
			continue
		}
		if redirect.Op == syntax.WordHdoc {
			at.input = &Input{Text: r.text(expand.Literal, redirect.Word, *at) + "\n"}
			continue
		}
		fields := r.fields(redirect.Word, *at)
		if len(fields) != 1 {
			continue // the shell refuses it as ambiguous
		}
		path := cmd.Abs(fields[0])
		switch redirect.Op {
		case syntax.RdrIn:
			cmd.Reads = append(cmd.Reads, path)
			at.input = &Input{Files: []string{path}}
		case syntax.AppOut, syntax.AppAll:
			cmd.Writes = append(cmd.Writes, Write{Path: path})
		case syntax.DplIn:
		default:
			if redirect.Op != syntax.DplOut || strings.Trim(fields[0], "0123456789-") != "" {
				cmd.Writes = append(cmd.Writes, Write{Path: path, Overwrites: true})
			}
		}
	}
}

// output describes what the steps of a pipeline's earlier stages write.
func output(steps []Step) Input {
	var all Input
	for _, step := range steps {
		if text, ok := printed(&step.Command); ok && step.Builtin {
			all.Text += text
			continue
		}
		own := step.Stdin()
		if !strings.Contains(all.Text, own.Text) {
			all.Text += own.Text
		}
		all.Files = append(all.Files, step.Reads...)
		if len(step.Argv) > 0 && !step.Builtin {
			all.Writers = append(all.Writers, step.Argv)
		}
	}
	return all
}

// printed returns the output of the few commands whose arguments alone decide it.
func printed(cmd *Command) (text string, ok bool) {
	if len(cmd.Argv) == 0 {
		return "", false
	}
	args := Grammar{Ordered: true}.Parse(cmd.Argv[1:])
	switch cmd.Argv[0] {
	case "echo":
		text = strings.Join(args.Operands, " ") + "\n"
		if args.Has("-e") {
			text = strings.ReplaceAll(text, `\n`, "\n")
		}
		return text, true
	case "printf":
		return formatted(args.Operands)
	case "pwd":
		return cmd.Dir + "\n", true
	case "dirname":
		return filepath.Dir(strings.TrimSuffix(args.Operand(0), "/")) + "\n", len(args.Operands) == 1 && Known(args.Operand(0))
	}
	return "", false
}

func formatted(words []string) (text string, ok bool) {
	if len(words) == 0 {
		return "", false
	}
	for format, args := words[0], words[1:]; len(text) <= maxWord; {
		part, used, err := expand.Format(nil, format, args)
		if err != nil {
			break
		}
		if text, args = text+part, args[used:]; used == 0 || len(args) == 0 {
			return text, true
		}
	}
	return "", false
}
