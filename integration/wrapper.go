package integration

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"

	"gshell/audit"
	"gshell/guard/session"
)

// typedVariable is set by the wiring for a command that a person typed into the harness.
const typedVariable = "GSHELL_TYPED"

// A Wrapper tells a harness's plumbing from the text that it wraps. A wrapper
// that is not recognised is still interpreted, and all of it counts as the agent's.
type Wrapper struct {
	Text    string // the agent's or the person's; empty if all is plumbing
	Wrapped bool
	Human   bool // a person typed Text

	// Text is the argument of an eval, or else it lies on these lines.
	first, last int
}

// Unwrap examines a shell's arguments, of which script is the -c string. An agent
// can imitate every sign, so it is only for a shell that no other gshell started.
func Unwrap(args []string, script string, getenv func(string) string) Wrapper {
	w := Wrapper{Text: script}
	if session.Inherited() <= session.Attended {
		return w
	}
	if getenv(session.IDVariable) != "" && session.Harness() != "opencode" {
		// A hook has rewritten the command, so all the text is what the harness was given.
		w.Human = getenv(typedVariable) != ""
		return w
	}
	switch session.Harness() {
	case "claude":
		return unwrapClaude(script, getenv)
	case "gemini":
		return unwrapGemini(script)
	case "opencode":
		return unwrapOpencode(args, script)
	}
	return w
}

// IsPlumbing reports whether a command is the wrapper's own.
func (w Wrapper) IsPlumbing(origin audit.Origin, argv []string) bool {
	if !w.Wrapped || w.Text == "" {
		return w.Wrapped
	}
	if len(origin) == 0 {
		return false
	}
	if slices.Equal(argv, []string{"jobs", "-p"}) && origin[0].Kind == "trap" {
		return true // Gemini CLI's search for background jobs
	}
	line := origin[len(origin)-1].Line
	if w.first > 0 && line >= w.first && line <= w.last {
		return false
	}
	// The wrapper's own text, and the files that it reads. The agent may have
	// defined any function or trap, and an eval is where its text starts.
	for _, frame := range slices.Backward(origin[:len(origin)-1]) {
		if frame.Kind != "substitution" {
			return frame.Kind == "source" || frame.Kind == "startup"
		}
	}
	return true
}

// statements parses shell text. It returns nil for text that is not valid.
func statements(script string) []*syntax.Stmt {
	file, err := syntax.NewParser().Parse(strings.NewReader(script), "")
	if err != nil {
		return nil
	}
	return file.Stmts
}

// literalWords returns a simple command's words, or nil if any needs more than
// its quotes removed.
func literalWords(s *syntax.Stmt) (words []string) {
	call, ok := s.Cmd.(*syntax.CallExpr)
	if !ok || len(call.Assigns) > 0 {
		return nil
	}
	literal := true
	syntax.Walk(call, func(node syntax.Node) bool {
		switch node.(type) {
		case nil, *syntax.CallExpr, *syntax.Word, *syntax.Lit, *syntax.SglQuoted, *syntax.DblQuoted:
		default:
			literal = false
		}
		return literal
	})
	if literal {
		words, _ = expand.Fields(&expand.Config{}, call.Args...)
	}
	return words
}

// evaluated returns the text that a statement passes to eval.
func evaluated(s *syntax.Stmt) (text string, ok bool) {
	words := literalWords(s)
	if len(words) < 2 || words[0] != "eval" {
		return "", false
	}
	return strings.Join(words[1:], " "), true
}
