package supervisor

import (
	"slices"
	"time"
)

// Before Linux 5.19 a signal takes back a call even while it is being judged, and the caller makes
// it again. One that gets signals faster than verdicts, as a Go program does in exec, would never finish.

// restartWithin is how soon a call must come again to count as the same.
const restartWithin = 100 * time.Millisecond

// A lateVerdict is one that the caller was no longer waiting for.
type lateVerdict struct {
	call *Call
	err  error
	at   time.Time
}

// verdictOn asks the Judge, unless it has just answered this very call too late.
func (t *tree) verdictOn(c *Call) error {
	if kept, ok := t.late.LoadAndDelete(c.thread); ok {
		if late := kept.(lateVerdict); time.Since(late.at) < restartWithin && c.repeats(late.call) {
			return late.err
		}
	}
	start := time.Now()
	err := t.judge.Call(c)
	// A Judge that saw the caller go has dropped its question, so that is no verdict.
	if time.Since(start) > shortestTick && !c.seenGone.Load() && c.Gone() {
		t.late.Store(c.thread, lateVerdict{c, err, time.Now()})
	}
	return err
}

func (c *Call) repeats(earlier *Call) bool {
	return c.Op == earlier.Op && c.Path == earlier.Path && c.To == earlier.To && slices.Equal(c.Argv, earlier.Argv) &&
		(c.Op != Exec || c.Dir() == earlier.dir)
}
