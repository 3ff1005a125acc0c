package guard

// asking is what a Guard keeps between questions.
type asking struct{}

// granted reports whether a grant covers the action, and uses up one that was given for one run.
func (g *Guard) granted(*Action, *Decision) bool { return false }

// ask puts a question to whoever can answer it, and reports whether the action may run.
func (g *Guard) ask(*Action, *Decision) bool { return false }
