package integration

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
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

	// Pass is for the background jobs of a wrapper that starts another. See Rejoin.
	Pass string

	// Text is the argument of an eval, or else it lies on these lines.
	first, last int
}

// outermost reports whether no agent's shell is above this one.
func outermost() bool { return session.Inherited() > session.Attended }

// StartUp is the Wrapper until a shell's first line. The start-up files that a
// harness has the shell read are not the agent's doing.
func StartUp() Wrapper { return Wrapper{Wrapped: outermost() && session.Harness() != ""} }

// Unwrap examines a shell's arguments, of which script is the -c string. An agent
// can imitate every sign, so below an agent's shell only a pass counts.
func Unwrap(args []string, script string, s *session.Session) Wrapper {
	harness := session.Harness()
	// Where a hook has rewritten the command, the wiring has set the session's id.
	rewritten := os.Getenv(session.IDVariable) != "" && harness != "opencode"
	switch {
	case script == "":
		return Wrapper{}
	case rewritten || !outermost() && harness != "claude":
		return Wrapper{Text: script, Human: outermost() && os.Getenv(typedVariable) != ""}
	case harness == "claude":
		return unwrapClaude(script, s)
	case harness == "codex":
		return unwrapCodex(script)
	case harness == "gemini":
		return unwrapGemini(script)
	case harness == "opencode":
		return unwrapOpencode(args, script)
	}
	return Wrapper{Text: script}
}

// In a sandbox one wrapper starts the next. The outermost shell vouches for them
// with a pass: a file in the session's folder, which the agent may not write.
// It is named after the innermost wrapper, and is gone before the agent's text runs.

func passFor(script string) string { return fmt.Sprintf("%x", sha256.Sum256([]byte(script))) }

func passFile(s *session.Session, pass string) string {
	return s.Dir + "/pass-" + filepath.Base(pass)
}

// Rejoin is the Wrapper of a process that was handed a Wrapper's Pass.
func Rejoin(pass string, s *session.Session) Wrapper {
	if pass == "" || s.Dir == "" || !exists(passFile(s, pass)) {
		return Wrapper{}
	}
	return Wrapper{Wrapped: true, Pass: pass}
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

// literalWords returns the literals of a simple command that assigns nothing.
func literalWords(s *syntax.Stmt) []string {
	if call, ok := s.Cmd.(*syntax.CallExpr); ok && len(call.Assigns) == 0 {
		return literals(call.Args)
	}
	return nil
}

// literals returns nil if any word needs more than its quotes removed.
func literals(words []*syntax.Word) []string {
	literal := true
	for _, word := range words {
		syntax.Walk(word, func(node syntax.Node) bool {
			switch node.(type) {
			case nil, *syntax.Word, *syntax.Lit, *syntax.SglQuoted, *syntax.DblQuoted:
			default:
				literal = false
			}
			return literal
		})
	}
	if !literal {
		return nil
	}
	texts, _ := expand.Fields(&expand.Config{}, words...)
	return texts
}

// evaluated returns the text that a statement passes to eval.
func evaluated(s *syntax.Stmt) (text string, ok bool) {
	words := literalWords(s)
	if len(words) < 2 || words[0] != "eval" {
		return "", false
	}
	return strings.Join(words[1:], " "), true
}
