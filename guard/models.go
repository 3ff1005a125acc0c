package guard

// models is what a Guard keeps for the classifier and the reviewer.
type models struct{}

// assess lets the classifier and the reviewer's wider scopes raise the decision on a submitted line.
func (g *Guard) assess(*Line, *Decision) {}

// review lets the reviewer answer a question, or judge an allowed file edit that is in its scope.
// It reports whether it did, and leaves its verdict in the decision.
func (g *Guard) review(*Action, *Decision) (answered bool) { return false }
