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

// tick is how long one call may keep others from being received.
const tick = 2 * time.Millisecond

// A tree is one command with all its descendants.
type tree struct {
	listener
	judge   Judge
	root    Process
	parents parentCache
	pipes   pipeLog
	nested  atomic.Bool // another shell has said that it runs in the tree

	// One goroutine at a time receives calls, and answers them itself: waking
	// another for each would cost as much as judging it. A timer replaces a
	// receiver that is held up, by a question for example.
	workers  sync.WaitGroup
	mu       sync.Mutex
	received uint64 // how many calls so far
	serving  uint64 // the number of the call that the receiver is busy with, or 0
	ticking  bool
	later    []func()
	flushing sync.Mutex
}

// watch serves a listener until no process is left under its filter.
func watch(l listener, newJudge func(root Process) Judge) {
	defer unix.Close(int(l))
	l.shareProcessor()
	t := &tree{listener: l}
	// The first call is the shell's own exec, of a command that it has judged.
	if first, ok := t.receive(); ok {
		t.root, _ = findProcess(int(first.thread)) // if it was killed, there is no tree
		t.respond(proceed(&first))
	}
	t.judge = newJudge(t.root)
	t.workers.Go(t.serve)
	t.workers.Wait()
	t.flush()
	t.judge.Close()
}

// serve receives calls until the tree has ended, or until it has been replaced.
func (t *tree) serve() {
	var buffers [2][chunkSize]byte
	for {
		n, ok := t.receive()
		if !ok {
			return
		}
		number := t.begin()
		c := &Call{tree: t, id: n.id, thread: int(n.thread)}
		c.memory, c.pointers = memory{thread: c.thread, buffer: &buffers[0]}, memory{thread: c.thread, buffer: &buffers[1]}
		t.respond(t.answer(c, &n))
		if !t.end(number) {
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
	time.AfterFunc(tick, func() {
		t.mu.Lock()
		if t.serving == seen {
			t.serving = 0
			t.workers.Go(t.serve)
		}
		if t.ticking = false; t.received != seen {
			t.checkSoon()
		}
		t.mu.Unlock()
		t.flush()
	})
}

// Later runs f within moments and before the Judge is closed, without keeping the caller waiting.
func (c *Call) Later(f func()) {
	t := c.tree
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.later = append(t.later, f); !t.ticking {
		t.checkSoon()
	}
}

func (t *tree) flush() {
	t.flushing.Lock()
	defer t.flushing.Unlock()
	t.mu.Lock()
	later := t.later
	t.later = nil
	t.mu.Unlock()
	for _, f := range later {
		f()
	}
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
	if err := t.judge.Call(c); err != nil {
		t.stop(c, strings.TrimSuffix(err.Error(), "\n")+"\n")
		return refuse(n)
	}
	if c.Op == Exec {
		t.parents.forget(c.thread)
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
