package supervisor

import (
	"errors"
	"fmt"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sys/unix"
)

// How long one call may keep others from being received. Each check takes time
// from the command, so they grow rarer for as long as none finds a hold-up.
const shortestTick, longestTick = 2 * time.Millisecond, 16 * time.Millisecond

// A tree is one command with all its descendants.
type tree struct {
	listener
	judge    Judge
	root     Process
	recent   recentProcesses
	pipes    pipeLog
	hearings hearings
	nested   atomic.Bool // another shell has said that it runs in the tree

	// One goroutine at a time receives calls, and answers them itself: waking
	// another for each would cost as much as judging it. A timer replaces a
	// receiver that is held up, by a question for example.
	workers  sync.WaitGroup
	mu       sync.Mutex
	received uint64 // how many calls so far
	serving  uint64 // the number of the call that the receiver is busy with, or 0
	ticking  bool
	tick     time.Duration
}

// watch serves a listener until no process is left under its filter.
func watch(l listener, newJudge func(root Process) Judge) {
	defer unix.Close(int(l))
	l.shareProcessor()
	t := &tree{listener: l, tick: shortestTick, hearings: hearings{open: map[int]*hearing{}}}
	// The first call is the shell's own exec, of a command that it has judged.
	if first, ok := t.receive(); ok {
		t.root, _ = findProcess(int(first.thread)) // if it was killed, there is no tree
		t.respond(proceed(&first))
	}
	t.judge = newJudge(t.root)
	t.workers.Go(t.serve)
	t.workers.Wait()
	t.judge.Close()
}

// serve receives calls until the tree has ended, or until it has been replaced.
func (t *tree) serve() {
	m := new(memory)
	for {
		n, ok := t.receive()
		if !ok {
			return
		}
		number := t.begin()
		c := &Call{tree: t, id: n.id, thread: int(n.thread), memory: m}
		m.attach(c.thread)
		r := t.answer(c, &n)
		stillReceiver := t.end(number)
		if t.respond(r) {
			t.hearings.close(c)
		}
		if !stillReceiver {
			return
		}
	}
}

func (t *tree) begin() (number uint64) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.received++
	if t.serving = t.received; !t.ticking {
		t.checkSoon()
	}
	return t.serving
}

func (t *tree) end(number uint64) (stillReceiver bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.serving != number {
		return false
	}
	t.serving = 0
	return true
}

// checkSoon keeps the timer going for as long as calls keep coming. t.mu is held.
func (t *tree) checkSoon() {
	seen := t.received
	t.ticking = true
	time.AfterFunc(t.tick, func() {
		t.mu.Lock()
		defer t.mu.Unlock()
		if t.tick = min(2*t.tick, longestTick); t.serving == seen {
			t.serving, t.tick = 0, shortestTick
			t.workers.Go(t.serve)
		}
		if t.ticking = false; t.received != seen {
			t.checkSoon()
		}
	})
}

func (t *tree) answer(c *Call, n *notification) (r response) {
	fail := func(cause error) {
		t.stop(c, fmt.Sprintf("gshell: blocked: the supervisor could not judge a call: %v\n", cause))
	}
	defer func() {
		if cause := recover(); cause != nil {
			fail(fmt.Errorf("%v", cause))
			r = refuse(n)
		}
	}()
	if n.number == unix.SYS_EXECVE && n.args[0] == 0 && n.args[4] == noticeMark {
		return t.notice(c, n)
	}
	switch err := c.decode(n); {
	case errors.Is(err, errNothingToJudge) || harmless(err):
		return proceed(n)
	case err != nil:
		fail(err)
		return refuse(n)
	}
	if err := t.verdictOn(c); err != nil {
		t.stop(c, strings.TrimSuffix(err.Error(), "\n")+"\n")
		return refuse(n)
	}
	if c.Op == Exec {
		t.recent.forget(c.thread)
		t.pipes.note(c)
		c.explainPrivileges()
	}
	return proceed(n)
}

// harmless reports whether a call that could not be read may go ahead. Mostly the
// kernel is about to fail it for the same reason. But a process that has closed
// its memory to others, as ssh-agent does, could not work at all if it were refused.
func harmless(err error) bool {
	errno, _ := errors.AsType[unix.Errno](err)
	switch errno {
	case unix.ENOENT, unix.ENOTDIR, unix.ELOOP, unix.ENAMETOOLONG, unix.EFAULT, unix.E2BIG, unix.EINVAL,
		unix.ESRCH, unix.ESTALE, unix.EACCES, unix.EPERM:
		return true
	}
	return false
}
