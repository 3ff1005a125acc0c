package guard

// recording is what a Guard keeps for the audit log.
type recording struct{}

// recordLine logs a command line. done, which may be nil, takes its status.
func (g *Guard) recordLine(*Line) (done func(status int)) { return nil }

// record logs a final decision. done, which may be nil, takes the status of an action that ran.
func (g *Guard) record(*Action, *Decision) (done func(status int)) { return nil }
