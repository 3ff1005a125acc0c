package supervisor

import (
	"runtime"
	"sync"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"
)

// A listener is the descriptor on which a filter reports calls.
type listener int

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

func proceed(n *notification) response {
	return response{id: n.id, flags: unix.SECCOMP_USER_NOTIF_FLAG_CONTINUE}
}

func refuse(n *notification) response { return response{id: n.id, errno: -int32(unix.EPERM)} }

// shareProcessor has the supervisor run where the caller has just gone to sleep,
// which saves waking a processor each way. It needs Linux 6.6.
func (l listener) shareProcessor() {
	_ = unix.IoctlSetInt(int(l), unix.SECCOMP_IOCTL_NOTIF_SET_FLAGS, unix.SECCOMP_USER_NOTIF_FD_SYNC_WAKE_UP)
}

// receive waits for a call. ok is false once no process is left under the filter.
func (l listener) receive() (n notification, ok bool) {
	// Before Linux 6.11 the ioctl does not return when the listener hangs up, so poll first.
	for {
		events := l.poll()
		if events&unix.POLLIN == 0 && events != unix.POLLERR { // POLLERR alone: a signal came
			return n, false
		}
		if events&unix.POLLIN != 0 && l.ioctl(unix.SECCOMP_IOCTL_NOTIF_RECV, unsafe.Pointer(&n)) == nil {
			return n, true
		}
	}
}

// eager is held by the one goroutine that may keep a Go processor while it waits.
var eager sync.Mutex

// poll at first waits without telling the Go runtime, which would wake two more threads for each
// call of a busy build, and one of them some fifty times after each pause. The runtime's signals end each try.
func (l listener) poll() int16 {
	const tries, patience = 32, 20 * time.Millisecond
	if processors() > 1 && eager.TryLock() {
		fds := unix.PollFd{Fd: int32(l), Events: unix.POLLIN}
		for range tries {
			timeout := unix.NsecToTimespec(int64(patience))
			_, _, _ = unix.RawSyscall6(unix.SYS_PPOLL, uintptr(unsafe.Pointer(&fds)), 1, uintptr(unsafe.Pointer(&timeout)), 0, 0, 0)
			if fds.Revents != 0 {
				break
			}
			runtime.Gosched() // now, and not when a caller is waiting
		}
		if eager.Unlock(); fds.Revents != 0 {
			return fds.Revents
		}
	}
	return await(int(l), unix.POLLIN, -1)
}

var processors = sync.OnceValue(func() int { return runtime.GOMAXPROCS(0) })

// respond fails only if the caller has stopped waiting. It often takes over the processor
// within the ioctl. Told of that, the runtime would see a blocked thread, and poll for others.
func (l listener) respond(r response) (delivered bool) {
	for {
		if _, _, errno := unix.RawSyscall(unix.SYS_IOCTL, uintptr(l), unix.SECCOMP_IOCTL_NOTIF_SEND, uintptr(unsafe.Pointer(&r))); errno != unix.EINTR {
			return errno == 0
		}
	}
}

// waiting reports whether a call is still suspended, and so whether its pid is still the caller's.
func (l listener) waiting(id uint64) bool {
	return l.ioctl(unix.SECCOMP_IOCTL_NOTIF_ID_VALID, unsafe.Pointer(&id)) == nil
}

func (l listener) ioctl(request uintptr, argument unsafe.Pointer) error {
	for {
		switch _, _, errno := unix.Syscall(unix.SYS_IOCTL, uintptr(l), request, uintptr(argument)); errno {
		case 0:
			return nil
		case unix.EINTR:
		default:
			return errno
		}
	}
}
