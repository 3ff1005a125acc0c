package interp

import (
	"os"
	"sync"
	"sync/atomic"
	"syscall"

	"golang.org/x/sys/unix"
)

// A process is what all the Shells of one gshell process share.
type process struct {
	gate Gate
	root *Shell

	finishLine func() // ends the record of what the process was started to run

	shellPID    int  // $$
	mode        byte // 'c', 's', or 0 for a script
	script      string
	interactive bool
	forked      bool // this is a job or another subshell of the process shellPID
	stays       bool // it is a list in the background, whose programs are children of $! as in bash
	launching   bool // it only starts one command, in its own place
	asDash      bool // it stands in for dash
	terminal    *terminal
	mask        func(string) string
	history     history
	stdin       *file // as it was at start-up
	stderr      *file // likewise; held only by the shell that prints stops

	self        func() (string, error) // gshell's own path
	regexps     sync.Map
	regexpCount atomic.Int32

	// busy is held while the main shell computes. A fatal signal takes it to run the EXIT trap.
	busy      sync.Mutex
	signals   signals
	flushing  sync.Mutex
	disposing sync.RWMutex   // held to start a child with other signals ignored
	death     syscall.Signal // that the process is to end by

	ignoredAtStart []string // signals that cannot be trapped

	umaskLock sync.RWMutex
	umask     int

	hasForked  atomic.Bool
	stops      atomic.Int32
	parentStop int // the stop file of the line that this process is part of, or -1

	mu        sync.Mutex // guards the following, and the state of jobs
	ownStop   int
	usedStops []int
	follows   bool          // a stop elsewhere on the parent's line ends this shell too
	changed   chan struct{} // closed when a job changes state or a signal arrives
}

func newProcess() *process {
	mask := unix.Umask(0)
	unix.Umask(mask)
	return &process{shellPID: os.Getpid(), umask: mask, parentStop: -1, ownStop: -1, self: sync.OnceValues(os.Executable)}
}

// withUmask runs action with a subshell's umask in force.
func (p *process) withUmask(mask int, action func() error) error {
	p.umaskLock.RLock()
	if mask == p.umask {
		defer p.umaskLock.RUnlock()
		return action()
	}
	p.umaskLock.RUnlock()
	p.umaskLock.Lock()
	defer p.umaskLock.Unlock()
	unix.Umask(mask)
	defer unix.Umask(p.umask)
	return action()
}

// park lets go of the main shell while it waits. Call the result to go on.
func (sh *Shell) park() (resume func()) {
	if !sh.isRoot() || sh.dying {
		return func() {}
	}
	sh.proc.busy.Unlock()
	return sh.proc.busy.Lock
}

// nextChange returns a channel that is closed at the next change of a job, or signal.
func (p *process) nextChange() <-chan struct{} {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.changed == nil {
		p.changed = make(chan struct{})
	}
	return p.changed
}

func (p *process) broadcast() {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.changed != nil {
		close(p.changed)
		p.changed = nil
	}
}
