package interp

import (
	"fmt"
	"math/bits"
	"os"
	"slices"
	"strconv"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"
)

// Limits bind the programs that a shell starts, never gshell itself: they belong
// to one subshell, and the Go runtime would not survive a small -v or -u.

func init() { define("ulimit", ulimit) }

type resource struct {
	letter      byte
	number      int
	factor      uint64
	description string
	unit        string
}

// pipeResource stands for the size of a pipe, which ulimit shows but cannot set.
const pipeResource = -1

type limit struct {
	resource int
	unix.Rlimit
}

func (sh *Shell) limitOn(resource int) (l unix.Rlimit) {
	if resource == pipeResource {
		return unix.Rlimit{Cur: pipeSize, Max: pipeSize}
	}
	for _, set := range sh.limits {
		if set.resource == resource {
			return set.Rlimit
		}
	}
	if resource == unix.RLIMIT_NOFILE {
		// Go raises this limit at start-up. Exec puts it back before it tries, even in vain.
		_ = syscall.Exec("", nil, nil)
	}
	_ = unix.Getrlimit(resource, &l) // it fails only for an unknown resource
	return l
}

func (sh *Shell) imposeLimits() error {
	for _, l := range sh.limits {
		if err := unix.Setrlimit(l.resource, &l.Rlimit); err != nil {
			return err
		}
	}
	return nil
}

func ulimit(sh *Shell, args []string) int {
	type request struct {
		resource
		value string
	}
	var requests []request
	named := func(letter byte) int {
		return slices.IndexFunc(resources, func(r resource) bool { return r.letter == letter })
	}
	var soft, hard bool
	for _, arg := range args {
		if arg == "--" {
			continue
		}
		if len(arg) < 2 || arg[0] != '-' {
			if len(requests) == 0 {
				requests = append(requests, request{resource: resources[named('f')]})
			}
			if last := &requests[len(requests)-1]; last.value == "" {
				last.value = arg
			}
			continue
		}
		for _, letter := range []byte(arg[1:]) {
			switch at := named(letter); {
			case letter == 'S' || letter == 'H':
				soft, hard = soft || letter == 'S', hard || letter == 'H'
			case letter == 'a':
				for _, r := range resources {
					requests = append(requests, request{resource: r})
				}
			case at < 0:
				return sh.fail(2, "-%c: invalid option", letter)
			default:
				requests = append(requests, request{resource: resources[at]})
			}
		}
	}
	if len(requests) == 0 {
		requests = append(requests, request{resource: resources[named('f')]})
	}
	for _, r := range requests {
		if r.value == "" {
			sh.showLimit(r.resource, hard && !soft, len(requests) > 1)
		} else if status := sh.setLimit(r.resource, r.value, soft || !hard, hard || !soft); status != 0 {
			return status
		}
	}
	return 0
}

func (sh *Shell) showLimit(r resource, hard, labelled bool) {
	l := sh.limitOn(r.number)
	if hard {
		l.Cur = l.Max
	}
	text := strconv.FormatUint(l.Cur/r.factor, 10)
	if l.Cur == unix.RLIM_INFINITY {
		text = "unlimited"
	}
	if labelled {
		unit := "(" + strings.TrimPrefix(r.unit+", -", ", ") + string(r.letter) + ") "
		text = fmt.Sprintf("%-20s %20s%s", r.description, unit, text)
	}
	sh.print(text + "\n")
}

func (sh *Shell) setLimit(r resource, text string, soft, hard bool) int {
	old := sh.limitOn(r.number)
	value, named := map[string]uint64{"unlimited": unix.RLIM_INFINITY, "soft": old.Cur, "hard": old.Max}[text]
	if !named {
		n, err := strconv.ParseUint(text, 10, 63)
		if err != nil {
			return sh.fail(1, "%s: invalid number", text)
		}
		var overflow uint64
		if overflow, value = bits.Mul64(n, r.factor); overflow != 0 {
			return sh.fail(1, "%s: limit out of range", text)
		}
	}
	l := old
	if soft {
		l.Cur = value
	}
	if hard {
		l.Max = value
	}
	switch {
	case l.Cur > l.Max || r.number == pipeResource:
		return sh.fail(1, "%s: cannot modify limit: Invalid argument", r.description)
	case l.Max > old.Max && (os.Geteuid() != 0 || !mayRaise(r.number, l)):
		return sh.fail(1, "%s: cannot modify limit: Operation not permitted", r.description)
	case l != old:
		others := slices.DeleteFunc(slices.Clone(sh.limits), func(other limit) bool { return other.resource == r.number })
		sh.limits = append(others, limit{r.number, l})
	}
	return 0
}

// mayRaise asks the kernel, by raising the process's own hard limit, which constrains nothing.
func mayRaise(resource int, wanted unix.Rlimit) bool {
	var own unix.Rlimit
	return unix.Getrlimit(resource, &own) == nil &&
		(wanted.Max <= own.Max || unix.Setrlimit(resource, &unix.Rlimit{Cur: own.Cur, Max: wanted.Max}) == nil)
}
