package supervisor

import (
	"errors"
	"fmt"
	"strings"
	"sync"
	"unsafe"

	"golang.org/x/sys/unix"
)

// A notification is the kernel's struct seccomp_notif.
type notification struct {
	id      uint64
	thread  uint32
	_       uint32
	number  uint32
	arch    uint32
	address uint64
	args    [6]uint64
}

// A response is the kernel's struct seccomp_notif_resp.
type response struct {
	id    uint64
	value int64
	errno int32 // negative
	flags uint32
}

// A tree is one command with all its descendants.
type tree struct {
	listener int
	judge    Judge
	root     Process
	pipes    pipeLog
	handlers sync.WaitGroup
}

// watch serves a listener until no process is left under its filter.
func watch(listener int, newJudge func(root Process) Judge) {
	defer unix.Close(listener)
	t := &tree{listener: listener}
	// The caller sleeps while we work, so running on its processor saves a wake-up each way (Linux 6.6).
	_ = unix.IoctlSetInt(listener, unix.SECCOMP_IOCTL_NOTIF_SET_FLAGS, unix.SECCOMP_USER_NOTIF_FD_SYNC_WAKE_UP)

	// The first call is the shell's own exec of a command that it has judged.
	first, ok := t.receive()
	if ok {
		t.root, _ = findProcess(int(first.thread)) // if it was killed, there is no tree
		t.respond(response{id: first.id, flags: unix.SECCOMP_USER_NOTIF_FLAG_CONTINUE})
	}
	// The judge gets ready while the program does.
	ready := make(chan struct{})
	t.handlers.Go(func() { t.serve(ready) })
	t.judge = newJudge(t.root)
	close(ready)
	t.handlers.Wait()
	t.judge.Close()
}

// serve takes one call. It leaves the next to a successor before it begins on
// that one, so no call waits for another, and each is received without delay.
func (t *tree) serve(ready <-chan struct{}) {
	n, ok := t.receive()
	if !ok {
		return
	}
	t.handlers.Go(func() { t.serve(ready) })
	<-ready
	t.respond(t.answer(&n))
}

func (t *tree) receive() (n notification, ok bool) {
	// Before Linux 6.11 the ioctl does not return when the listener hangs up, so poll first.
	for {
		events := await(t.listener, unix.POLLIN, -1)
		if events&unix.POLLIN == 0 && events != unix.POLLERR { // POLLERR alone: a signal came
			return n, false
		}
		if events&unix.POLLIN != 0 && t.ioctl(unix.SECCOMP_IOCTL_NOTIF_RECV, unsafe.Pointer(&n)) == nil {
			return n, true
		}
	}
}

// respond fails only if the caller has been killed.
func (t *tree) respond(r response) { _ = t.ioctl(unix.SECCOMP_IOCTL_NOTIF_SEND, unsafe.Pointer(&r)) }

// waiting reports whether a call is still suspended, and so whether its pid is still the caller's.
func (t *tree) waiting(id uint64) bool {
	return t.ioctl(unix.SECCOMP_IOCTL_NOTIF_ID_VALID, unsafe.Pointer(&id)) == nil
}

func (t *tree) ioctl(request uintptr, argument unsafe.Pointer) error {
	for {
		switch _, _, errno := unix.Syscall(unix.SYS_IOCTL, uintptr(t.listener), request, uintptr(argument)); errno {
		case 0:
			return nil
		case unix.EINTR:
		default:
			return errno
		}
	}
}

func (t *tree) answer(n *notification) (r response) {
	proceed := response{id: n.id, flags: unix.SECCOMP_USER_NOTIF_FLAG_CONTINUE}
	refuse := response{id: n.id, errno: -int32(unix.EPERM)}
	c := &Call{tree: t, id: n.id, thread: int(n.thread), memory: memory{thread: int(n.thread)}}
	fail := func(cause error) {
		t.stop(c, fmt.Sprintf("gshell: blocked: the supervisor could not judge a call: %v\n", cause))
	}
	defer func() {
		if cause := recover(); cause != nil {
			fail(fmt.Errorf("%v", cause))
			r = refuse
		}
	}()
	if n.number == unix.SYS_EXECVE && n.args[0] == 0 && n.args[4] == noticeMark {
		if t.notice(c, n.args) {
			return response{id: n.id}
		}
		return refuse
	}
	switch err := c.decode(n); {
	case errors.Is(err, errNothingToJudge) || harmless(err):
		return proceed
	case err != nil:
		fail(err)
		return refuse
	}
	if err := t.judge.Call(c); err != nil {
		t.stop(c, strings.TrimSuffix(err.Error(), "\n")+"\n")
		return refuse
	}
	if c.Op == Exec {
		t.pipes.note(c)
		c.explainPrivileges()
	}
	return proceed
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
