package supervisor

import (
	"errors"
	"slices"
	"sync"
	"time"
)

// Before Linux 5.19 a signal takes back a call even while it is being judged, and the caller makes it
// again. If each were judged anew, a caller that gets signals often, as Go's exec does, would never finish.

// restartWithin is how soon a call must come again to count as the same.
const restartWithin = 100 * time.Millisecond

// errMadeAgain answers a call that nobody waits in any more.
var errMadeAgain = errors.New("the call was made again")

// errNoVerdict answers a restarted call if the Judge panics.
var errNoVerdict = errors.New("gshell: blocked: the supervisor could not judge a call")

// A hearing is the judging of one call, however often it is made.
type hearing struct {
	first *Call
	dir   string

	latest  uint64     // the id under which the caller now waits
	waiter  chan error // takes the verdict to that call, unless it is the first
	verdict error
	decided time.Time
}

// hearings holds, by thread, those whose verdict has not reached the caller.
type hearings struct {
	mu   sync.Mutex
	open map[int]*hearing
}

// verdictOn asks the Judge, unless the call is one that it has been asked about.
func (t *tree) verdictOn(c *Call) (verdict error) {
	if waiter := t.hearings.join(c); waiter != nil {
		return <-waiter
	}
	verdict = errNoVerdict
	defer func() { t.hearings.decide(c.hearing, verdict) }()
	return t.judge.Call(c)
}

// join returns no waiter if the call begins a hearing.
func (all *hearings) join(c *Call) (waiter chan error) {
	var dir string
	if c.Op == Exec {
		dir = c.Dir()
	}
	all.mu.Lock()
	defer all.mu.Unlock()
	h := all.open[c.thread]
	if h == nil || !h.concerns(c, dir) {
		c.hearing = &hearing{first: c, dir: dir, latest: c.id}
		all.open[c.thread] = c.hearing
		return nil
	}
	c.hearing, waiter = h, make(chan error, 1)
	if int64(c.id-h.latest) < 0 { // ids count up, and another receiver has overtaken this one
		waiter <- errMadeAgain
		return waiter
	}
	h.tell(errMadeAgain)
	if h.latest, h.waiter = c.id, waiter; !h.decided.IsZero() {
		h.tell(h.verdict)
	}
	return waiter
}

func (h *hearing) concerns(c *Call, dir string) bool {
	return c.Op == h.first.Op && c.Path == h.first.Path && c.To == h.first.To && dir == h.dir && slices.Equal(c.Argv, h.first.Argv) &&
		(h.decided.IsZero() || time.Since(h.decided) < restartWithin)
}

func (h *hearing) tell(verdict error) {
	if h.waiter != nil {
		h.waiter <- verdict
		h.waiter = nil
	}
}

func (all *hearings) decide(h *hearing, verdict error) {
	all.mu.Lock()
	defer all.mu.Unlock()
	h.verdict, h.decided = verdict, time.Now()
	h.tell(verdict)
}

// close is for a call that has had its answer.
func (all *hearings) close(c *Call) {
	all.mu.Lock()
	defer all.mu.Unlock()
	if all.open[c.thread] == c.hearing {
		delete(all.open, c.thread)
	}
}

// Gone reports whether the caller has stopped waiting for the Judge's answer.
func (c *Call) Gone() bool {
	latest := func() uint64 {
		c.tree.hearings.mu.Lock()
		defer c.tree.hearings.mu.Unlock()
		return c.hearing.latest
	}
	id := latest()
	if c.tree.waiting(id) {
		return false
	}
	time.Sleep(restartWithin)
	return latest() == id
}
