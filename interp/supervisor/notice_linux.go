package supervisor

import (
	"runtime"
	"sync"
	"unsafe"

	"golang.org/x/sys/unix"
)

// A process can have only one listener, so a shell below a watched program uses
// the supervisor that is already there. It speaks to it by an execve of a null
// path with a mark in a spare argument, which without a supervisor just fails.

const noticeMark = 0x6773_6865_6c6c

type noticeKind uintptr

const (
	noticeHello noticeKind = iota
	noticeBrief
	noticeStop
)

func notify(kind noticeKind, text []byte) (accepted bool) {
	// The address must hold until the supervisor has read it, so keep text off the stack.
	var pin runtime.Pinner
	defer pin.Unpin()
	data := unsafe.SliceData(append(text, 0))
	pin.Pin(data)
	for {
		_, _, errno := unix.Syscall6(unix.SYS_EXECVE, 0, uintptr(unsafe.Pointer(data)), uintptr(len(text)), uintptr(kind), noticeMark, 0)
		if errno != unix.EINTR {
			return errno == 0
		}
	}
}

// Nested reports whether a supervisor of this same program is watching this process.
func Nested() bool { return nested() }

var nested = sync.OnceValue(func() bool { return filtered() && notify(noticeHello, nil) })

// StopOuterLine passes a nested shell's stop on to the line that it is part of.
// If it returns true, that line's shell prints the message.
func StopOuterLine(message string) bool { return Nested() && notify(noticeStop, []byte(message)) }

// notice answers a nested shell.
func (t *tree) notice(c *Call, args [6]uint64) (accepted bool) {
	if !c.runsSelf() {
		return false
	}
	t.nested.Store(true)
	text, err := c.memory.bytes(args[1], int(args[2]))
	if err != nil {
		return false
	}
	switch noticeKind(args[3]) {
	case noticeBrief:
		t.judge.Nested(c, text)
	case noticeStop:
		return t.stopLine(c, string(text))
	}
	return true
}
