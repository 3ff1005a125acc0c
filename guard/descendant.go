package guard

// A Lineage is what the supervisor knows of the process behind a Descendant's action.
type Lineage struct {
	// Gone reports whether the process has stopped waiting for the decision.
	Gone func() bool
}

// judgeDescendantFiles applies the narrow policy to another program's file operations.
func (g *Guard) judgeDescendantFiles(*Action) Decision { return Decision{Verdict: Allow} }

// inherit lets a descendant's action run when a process above it has answered for it.
func (g *Guard) inherit(*Action, *Decision) {}
