package interp

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"
)

// A handoff is what one gshell tells another that it starts. It travels in an
// unnamed file, so that it survives env -i and stays out of ps.
type handoff struct {
	role        role
	inheritance string
	state       fields // what the role needs
}

type role string

const (
	roleShell   role = "shell"   // a child bash or sh
	roleDash    role = "dash"    // likewise, where sh is dash
	roleInner   role = "inner"   // run one command for xargs or its kin
	roleLimited role = "limited" // run one command under resource limits
	roleFork    role = "fork"    // be a subshell
)

const (
	// Either tells a gshell to look for a handoff. The mark is a character that no xargs -I will replace.
	handoffVariable = "GSHELL_HANDOFF"
	innerMark       = "\x1f"

	handoffFormat = "gshell handoff 1"
)

func (sh *Shell) newHandoff(role role, inheritance string) *handoff {
	h := &handoff{role: role, inheritance: cmp.Or(inheritance, sh.proc.gate.Inheritance())}
	// The Go runtime forgets most of the signals that it was started ignoring.
	h.state.putList(slices.DeleteFunc(sh.traps.names(), func(name string) bool { return sh.traps.all[name] != "" || signalNamed(name) == 0 }))
	if role == roleLimited {
		h.state.putLimits(sh.limits)
	}
	return h
}

// attach adds the handoff and the stop file to a child's descriptors. The caller closes the result.
func (h *handoff) attach(files *[]uintptr, stop int) (fd int, err error) {
	// Two free numbers in a row, above those that scripts and wrappers such as flock pick.
	at := 20
	for ; ; at++ {
		for len(*files) < at+2 {
			*files = append(*files, closedFD)
		}
		if (*files)[at] == closedFD && (*files)[at+1] == closedFD {
			break
		}
	}
	if fd, err = unnamedFile("gshell-handoff"); err != nil {
		return -1, err
	}
	text := strings.Join(slices.Concat(fields{handoffFormat, string(h.role), h.inheritance}, h.state), "\x00")
	if err = cmp.Or(writeAll(fd, text), seal(fd)); err != nil {
		closeFD(fd)
		return -1, err
	}
	if (*files)[at] = uintptr(fd); stop >= 0 {
		(*files)[at+1] = uintptr(stop)
	}
	return fd, nil
}

// receiveHandoff takes the two descriptors out of the table. It returns nil if there is no handoff.
func (sh *Shell) receiveHandoff() *handoff {
	for fd, f := range sh.fds {
		if f == nil || !isSealed(fd) {
			continue
		}
		all := fields(strings.Split(readWhole(fd), "\x00"))
		if all.text() != handoffFormat {
			continue
		}
		sh.fds.replace(fd, nil).release()
		if sh.fds.replace(fd+1, nil) != nil {
			sh.proc.parentStop = fd + 1
		}
		return &handoff{role: role(all.text()), inheritance: all.text(), state: all}
	}
	return nil
}

// fields is a flat record. No field holds NUL, as no string of a shell can.
type fields []string

func (f *fields) put(texts ...string) { *f = append(*f, texts...) }

func (f *fields) putNumbers(numbers ...int) {
	for _, n := range numbers {
		f.put(strconv.Itoa(n))
	}
}

func (f *fields) putFlags(flags ...bool) {
	for _, flag := range flags {
		f.putNumbers(int(truth(flag)))
	}
}

func (f *fields) putList(texts []string) {
	f.putNumbers(len(texts))
	f.put(texts...)
}

func (f *fields) putMap(m map[string]string) {
	f.putNumbers(len(m))
	for key, value := range m {
		f.put(key, value)
	}
}

func (f *fields) putLimits(limits []limit) {
	f.putNumbers(len(limits))
	for _, l := range limits {
		f.putNumbers(l.resource, int(l.Cur), int(l.Max))
	}
}

func (f *fields) text() (text string) {
	if len(*f) > 0 {
		text, *f = (*f)[0], (*f)[1:]
	}
	return text
}

func (f *fields) number() int {
	n, _ := strconv.Atoi(f.text())
	return n
}

func (f *fields) flag() bool { return f.number() != 0 }

// count reads the length of what follows, which cannot be more than there is.
func (f *fields) count() int { return max(0, min(f.number(), len(*f))) }

func (f *fields) list() (texts []string) {
	for range f.count() {
		texts = append(texts, f.text())
	}
	return texts
}

func (f *fields) table() map[string]string {
	m := map[string]string{}
	for range f.count() {
		key := f.text()
		m[key] = f.text()
	}
	return m
}

func (f *fields) limits() (limits []limit) {
	for range f.count() {
		limits = append(limits, limit{f.number(), unix.Rlimit{Cur: uint64(f.number()), Max: uint64(f.number())}})
	}
	return limits
}
