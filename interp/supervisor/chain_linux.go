package supervisor

import (
	"errors"
	"sync"
	"time"

	"golang.org/x/sys/unix"
)

// Chain lists the caller and its parents, up to the command that the shell
// started. For an orphan it ends earlier.
func (c *Call) Chain() []Process {
	if c.chain == nil {
		c.chain = c.tree.chainOf(c.tree.recent.caller(c.thread))
	}
	return c.chain
}

// jobChain is like Chain, and sure to have the caller's group, terminal and signals.
func (c *Call) jobChain() []Process { return c.tree.chainOf(findProcess(c.thread)) }

func (t *tree) chainOf(p Process, found bool) []Process {
	chain := make([]Process, 0, 4)
	// What is older than the root is not part of the tree, but has adopted an orphan.
	for ; found && !p.olderThan(t.root); p, found = t.recent.parent(p.parent) {
		chain = append(chain, p)
		if p.ID == t.root.ID {
			break
		}
	}
	return chain
}

// recentProcesses spares a build most of its looks into /proc, which are dear for a new process.
type recentProcesses struct {
	mu      sync.Mutex
	since   time.Time
	parents map[int]Process
	elder   Process   // the last caller that was looked up
	eraEnds time.Time // the elder's
}

const parentsKept = era / 2

func (r *recentProcesses) parent(pid int) (Process, bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if time.Since(r.since) > parentsKept {
		r.since, r.parents = time.Now(), map[int]Process{}
	}
	p, ok := r.parents[pid]
	if !ok {
		if p, ok = readProcess(pid); ok {
			r.parents[pid] = p
		}
	}
	return p, ok
}

// forget is for a process that is about to become another program.
func (r *recentProcesses) forget(pid int) {
	r.mu.Lock()
	defer r.mu.Unlock()
	delete(r.parents, pid)
}

// caller finds a suspended thread's process. Of one that is like the last it knows only the ID, name and parent.
func (r *recentProcesses) caller(thread int) (Process, bool) {
	r.mu.Lock()
	elder, eraEnds := r.elder, r.eraEnds
	r.mu.Unlock()
	// Pids are given out in order, so a higher one started between the elder and now.
	if thread > elder.PID && time.Until(eraEnds) > 0 && isVforkOf(elder.parent, thread) {
		if parent, ok := r.parent(elder.parent); ok {
			return Process{ID: ID{thread, elder.era}, Name: parent.Name, started: elder.started, parent: parent.PID}, true
		}
	}
	p, ok := findProcess(thread)
	r.mu.Lock()
	defer r.mu.Unlock()
	r.elder, r.eraEnds = p, endOfEra(p.era)
	return p, ok
}

// endOfEra errs on the early side.
func endOfEra(number int) time.Time {
	now, sinceBoot := time.Now(), unix.Timespec{}
	_ = unix.ClockGettime(unix.CLOCK_BOOTTIME, &sinceBoot) // every kernel with listeners has it
	return now.Add(time.Duration(number+1)*era - time.Duration(sinceBoot.Nano()))
}

// kcmpVM has kcmp(2) compare address spaces.
const kcmpVM = 1

// isVforkOf reports whether a thread uses a process's memory without being one of its own. So make,
// dash, compilers and posix_spawn start their programs. Where a container denies kcmp, it is false.
func isVforkOf(parent, thread int) bool {
	order, _, errno := unix.RawSyscall(unix.SYS_KCMP, uintptr(parent), uintptr(thread), kcmpVM)
	return errno == 0 && order == 0 && errors.Is(unix.Tgkill(parent, thread, 0), unix.ESRCH)
}
