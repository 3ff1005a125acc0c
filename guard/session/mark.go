package session

import (
	"errors"
	"os"
	"slices"

	"golang.org/x/sys/unix"
)

// A Role says who started a marked process. A hard limit can only be lowered,
// so a process can only move to a role with a smaller number.
type Role uint8

// The roles.
const (
	Agent    Role = iota // a shell that an agent drives
	Attended             // a shell for an agent's text that a person started on their terminal
	Run                  // a harness under gshell run
	Unmarked
)

// A mark is a limit too large to matter: 01, then the role in 2 bits, the
// digest of the places in 28, and the session's number in 32.
type mark struct {
	role    Role
	places  uint32
	session uint32
}

const placesMask = 1<<28 - 1

func (m mark) limit() uint64 {
	return 1<<62 | uint64(m.role)<<60 | uint64(m.places)<<32 | uint64(m.session)
}

func markIn(limit uint64) mark {
	role := Role(limit >> 60 & 3)
	if limit>>62 != 1 || role == Unmarked {
		return mark{role: Unmarked}
	}
	return mark{role, uint32(limit>>32) & placesMask, uint32(limit)}
}

// markOf reads a process's mark. Pid 0 is this process.
func markOf(pid int) mark {
	for _, resource := range markedLimits {
		if m := markIn(hardLimit(pid, resource)); m.role != Unmarked {
			return m
		}
	}
	return mark{role: Unmarked}
}

// fits reports whether a limit can take the mark. A real limit must stay.
func (m mark) fits(resource int) bool {
	var now unix.Rlimit
	return unix.Getrlimit(resource, &now) == nil && now.Cur >= m.limit()
}

var errNoSpareLimit = errors.New("an agent's processes cannot be marked, as " + markedLimitNames + " must be unlimited")

// Markable says why shells that start from here could not be marked.
func Markable() error {
	if !slices.ContainsFunc(markedLimits[:], mark{}.fits) {
		return errNoSpareLimit
	}
	return nil
}

// set writes the mark twice, so that it survives a program that sets one limit for real.
func (m mark) set() error {
	copies := 0
	for _, resource := range markedLimits {
		if copies < 2 && m.fits(resource) && unix.Setrlimit(resource, &unix.Rlimit{Cur: m.limit(), Max: m.limit()}) == nil {
			copies++
		}
	}
	if copies == 0 {
		return errNoSpareLimit
	}
	return nil
}

// inherited is the mark that this process was born with. It is read at
// start-up, before Enter can replace it.
var inherited = markOf(0)

// Inherited is the role that this process was born with.
func Inherited() Role { return inherited.role }

// InsideAgent reports whether this process descends from gshell run or from a
// shell that serves an agent. It also looks at the ancestors, because root can
// lift a limit.
func InsideAgent() bool {
	if inherited.role != Unmarked {
		return true
	}
	for p := range lineage(os.Getppid()) {
		if markOf(p.pid).role != Unmarked {
			return true
		}
	}
	return false
}

// Enter marks this process and all that it will start as part of the session
// that Current returns for dir.
func Enter(role Role, dir string) error {
	places, err := Where()
	if err != nil {
		return err
	}
	if inherited.role <= role {
		return nil
	}
	places.publish()
	return mark{role, places.digest(), identify(dir).number}.set()
}
