package interp

import (
	"os"
	"os/signal"
	"syscall"

	"golang.org/x/sys/unix"
)

const (
	firstRealtime = 32 // there are none
	maxSignal     = 31

	getTermios = unix.TIOCGETA
	setTermios = unix.TIOCSETA
)

// unnamedFile returns an empty file that vanishes with its last descriptor.
func unnamedFile(name string) (int, error) {
	f, err := os.CreateTemp("", name)
	if err != nil {
		return -1, err
	}
	defer f.Close()
	if err := os.Remove(f.Name()); err != nil {
		return -1, err
	}
	return unix.FcntlInt(f.Fd(), unix.F_DUPFD_CLOEXEC, 0)
}

// seal marks an unnamed file in a way that a redirection alone cannot imitate.
func seal(fd int) error { return unix.Fchmod(fd, unix.S_IRUSR) }

func isSealed(fd int) bool {
	var st unix.Stat_t
	return unix.Fstat(fd, &st) == nil && st.Nlink == 0 && st.Mode == unix.S_IFREG|unix.S_IRUSR
}

func rawPipe() (fds [2]int, err error) {
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()
	if err = unix.Pipe(fds[:]); err == nil {
		unix.CloseOnExec(fds[0])
		unix.CloseOnExec(fds[1])
	}
	return fds, err
}

// restoreDefault reports whether the signal will now end the process. The Go runtime allows that for few.
func restoreDefault(sig syscall.Signal) bool {
	signal.Reset(sig)
	return sig == unix.SIGHUP || sig == unix.SIGINT || sig == unix.SIGTERM || sig == unix.SIGKILL
}

// dieWithShell has no means on macOS.
func dieWithShell(*syscall.SysProcAttr) {}

// isRuntimes reports whether fd is a kqueue, which the Go runtime cannot do without.
func isRuntimes(fd int) bool {
	_, err := unix.Kevent(fd, nil, nil, &unix.Timespec{})
	return err == nil
}

var resources = []resource{
	{'c', unix.RLIMIT_CORE, 1024, "core file size", "blocks"},
	{'d', unix.RLIMIT_DATA, 1024, "data seg size", "kbytes"},
	{'f', unix.RLIMIT_FSIZE, 1024, "file size", "blocks"},
	{'l', unix.RLIMIT_MEMLOCK, 1024, "max locked memory", "kbytes"},
	{'m', unix.RLIMIT_RSS, 1024, "max memory size", "kbytes"},
	{'n', unix.RLIMIT_NOFILE, 1, "open files", ""},
	{'p', pipeResource, 512, "pipe size", "512 bytes"},
	{'s', unix.RLIMIT_STACK, 1024, "stack size", "kbytes"},
	{'t', unix.RLIMIT_CPU, 1, "cpu time", "seconds"},
	{'u', unix.RLIMIT_NPROC, 1, "max user processes", ""},
	{'v', unix.RLIMIT_AS, 1024, "virtual memory", "kbytes"},
}
