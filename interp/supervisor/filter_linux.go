package supervisor

import (
	"errors"
	"os"
	"runtime"
	"sync"
	"unsafe"

	"golang.org/x/sys/unix"
)

// Offsets in the kernel's struct seccomp_data.
const (
	numberOffset = 0
	archOffset   = 4
	argsOffset   = 16
)

// restartBeforeRecv is SECCOMP_FILTER_FLAG_RESTART_BEFORE_RECV, of Linux 7.4.
const restartBeforeRecv = 1 << 6

const killable = unix.SECCOMP_FILTER_FLAG_WAIT_KILLABLE_RECV

// A signal must not fail a suspended call with EINTR, which no program expects of unlink.
// These flags prevent that after and before the supervisor has received it. Older kernels lack them.
var signalFlags = []uintptr{killable | restartBeforeRecv, killable, 0}

var abis = sync.OnceValue(func() []abi { return abisOf(runtime.GOARCH) })

// compile returns a BPF program that reports the calls of the ABIs, and allows all others.
func compile(abis []abi) (program []unix.SockFilter) {
	load := func(offset int) unix.SockFilter {
		return unix.SockFilter{Code: unix.BPF_LD | unix.BPF_W | unix.BPF_ABS, K: uint32(offset)}
	}
	// when runs the body, which must return, if the loaded word passes the test.
	when := func(test uint16, k uint32, body ...unix.SockFilter) []unix.SockFilter {
		return append([]unix.SockFilter{{Code: unix.BPF_JMP | test | unix.BPF_K, K: k, Jf: uint8(len(body))}}, body...)
	}
	allow := unix.SockFilter{Code: unix.BPF_RET | unix.BPF_K, K: unix.SECCOMP_RET_ALLOW}
	report := unix.SockFilter{Code: unix.BPF_RET | unix.BPF_K, K: unix.SECCOMP_RET_USER_NOTIF}

	program = append(program, load(archOffset))
	for _, abi := range abis {
		block := []unix.SockFilter{load(numberOffset)}
		for _, call := range abi.calls {
			body := []unix.SockFilter{load(argsOffset + 8*(call.flags-1))}
			switch {
			case call.only != 0:
				body = append(append(body, when(unix.BPF_JSET, call.only, report)...), allow)
			case call.unless != 0:
				body = append(append(body, when(unix.BPF_JSET, call.unless, allow)...), report)
			case call.exactly != 0:
				body = append(append(body, when(unix.BPF_JEQ, call.exactly, report)...), allow)
			default:
				body[0] = report
			}
			block = append(block, when(unix.BPF_JEQ, call.number, body...)...)
		}
		program = append(program, when(unix.BPF_JEQ, abi.arch, append(block, allow)...)...)
	}
	return append(program, allow)
}

var filter = sync.OnceValue(func() []unix.SockFilter { return compile(abis()) })

// install puts the filter on the calling thread, which must be locked and never
// unlocked, and returns its listener.
func install() (listener int, err error) {
	program := unix.SockFprog{Len: uint16(len(filter())), Filter: &filter()[0]}
	// Without SPEC_ALLOW, kernels before 5.16 slow every filtered process with Spectre mitigations.
	const flags = unix.SECCOMP_FILTER_FLAG_NEW_LISTENER | unix.SECCOMP_FILTER_FLAG_SPEC_ALLOW
	try := func() error {
		for _, optional := range signalFlags {
			fd, _, errno := unix.Syscall(unix.SYS_SECCOMP, unix.SECCOMP_SET_MODE_FILTER, flags|optional, uintptr(unsafe.Pointer(&program)))
			if errno == 0 {
				listener = int(fd)
				return nil
			}
			if errno != unix.EINVAL {
				return errno
			}
		}
		return unix.EINVAL
	}
	// Only those who lack CAP_SYS_ADMIN have to give up setuid programs.
	if err = try(); errors.Is(err, unix.EACCES) {
		if err = unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0); err == nil {
			err = try()
		}
	}
	return listener, os.NewSyscallError("seccomp", err)
}

// onSpareThread runs f on a thread that ends with it, and so may be given the filter.
func onSpareThread(f func()) {
	go func() {
		runtime.LockOSThread()
		if unix.Gettid() != unix.Getpid() {
			f()
			return
		}
		// The main thread cannot end. Occupy it until f has found another.
		defer runtime.UnlockOSThread()
		begun := make(chan struct{})
		onSpareThread(func() { close(begun); f() })
		<-begun
	}()
}
