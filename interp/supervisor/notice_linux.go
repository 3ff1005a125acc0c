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

const (
	noticeMark     = 0x6773_6865_6c6c
	maxInheritance = 32 << 10
	maxNotice      = 64 << 20
)

type noticeKind uintptr

const (
	noticeHello noticeKind = iota
	noticeInherit
	noticeBrief
	noticeStop
)

// notify shows the supervisor a buffer, and returns how many bytes of reply it has put there.
func notify(kind noticeKind, buffer []byte) (size int, accepted bool) {
	// The address must hold until the supervisor is done, so keep the buffer off the stack.
	var pin runtime.Pinner
	defer pin.Unpin()
	data := unsafe.SliceData(buffer)
	pin.Pin(data)
	for {
		n, _, errno := unix.Syscall6(unix.SYS_EXECVE, 0, uintptr(unsafe.Pointer(data)), uintptr(len(buffer)), uintptr(kind), noticeMark, 0)
		if errno != unix.EINTR {
			return int(n), errno == 0
		}
	}
}

// Nested reports whether a supervisor of this same program is watching this process.
func Nested() bool { return nested() }

var nested = sync.OnceValue(func() (accepted bool) {
	if filtered() {
		_, accepted = notify(noticeHello, nil)
	}
	return accepted
})

// Inheritance asks the Judge above this process for its Inheritance. A daemon gets none.
func Inheritance() []byte {
	if !Nested() {
		return nil
	}
	reply := make([]byte, maxInheritance)
	if size, accepted := notify(noticeInherit, reply); accepted {
		return reply[:size]
	}
	return nil
}

// StopOuterLine passes a nested shell's stop on to the line that it is part of.
// If it returns true, that line's shell prints the message.
func StopOuterLine(message string) bool {
	_, accepted := notify(noticeStop, []byte(message))
	return accepted
}

// notice answers a nested shell.
func (t *tree) notice(c *Call, n *notification) response {
	if !c.runsSelf() {
		return refuse(n)
	}
	t.nested.Store(true)
	address, size, kind := n.args[1], int(n.args[2]), noticeKind(n.args[3])
	if kind == noticeInherit && t.inLine(c.jobChain()) {
		reply := t.judge.Inheritance(c)
		if len(reply) > size || !t.waiting(c.id) || c.memory.write(address, reply) != nil {
			return refuse(n)
		}
		return response{id: n.id, value: int64(len(reply))}
	}
	if size < 0 || size > maxNotice {
		return refuse(n)
	}
	text := make([]byte, size)
	switch {
	case c.memory.fill(text, address) != nil, kind == noticeStop && !t.stopLine(c.jobChain(), string(text)):
		return refuse(n)
	case kind == noticeBrief:
		t.judge.Nested(c, text)
	}
	return response{id: n.id}
}
