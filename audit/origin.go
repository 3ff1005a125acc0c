package audit

// An Origin is the chain that led to an action, innermost step first.
type Origin []Frame

// A Frame is one step of an Origin.
type Frame struct {
	// Kind is main, source, eval, function, trap, substitution, startup, script
	// (one that was read in advance) or process (a parent program).
	Kind string `json:"kind"`
	Name string `json:"name,omitempty"`
	File string `json:"file,omitempty"`
	Line int    `json:"line,omitempty"`
}
