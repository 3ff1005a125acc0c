package guard

import (
	"gshell/guard/review"
	"gshell/guard/session"
)

// A Harness supplies what only the agent's harness knows. Any field may be nil,
// and none is called while the classifier and the reviewer are off.
type Harness struct {
	// Request returns the user's latest request.
	Request func(*session.Session) string
	// Transcript returns the conversation so far, oldest entry first.
	Transcript func(s *session.Session, subagent string) ([]review.Entry, error)
	// Subagent names the child agent that submitted a line, or returns "" for the main one.
	// The line is empty in a process that was given none.
	Subagent func(s *session.Session, line string) string
	// Notify shows a message that stops nothing, such as an automatic approval.
	Notify func(message string)
}

// models is what a Guard keeps for the classifier and the reviewer.
type models struct {
	harness Harness
}

// SetHarness must be called before the first decision.
func (g *Guard) SetHarness(h Harness) { g.models.harness = h }

// assess lets the classifier and the reviewer's wider scopes raise the decision on a submitted line.
func (g *Guard) assess(*Line, *Decision) {}

// review lets the reviewer answer a question, or judge an allowed file edit that is in its scope.
// It reports whether it did, and leaves its verdict in the decision.
func (g *Guard) review(*Action, *Decision) (answered bool) { return false }
