package interp

import (
	"os"

	"golang.org/x/sys/unix"
)

// StopStatus is the status of a command line that the gate has stopped.
const StopStatus = 126

// A stop file is an unnamed file that all processes of one command line share.
// Whoever is refused writes the message there. The shell that owns the line
// holds a lock on it, and prints the message as soon as a child has ended.

func newStopFile() (int, error) {
	fd, err := unnamedFile("gshell-stop")
	if err != nil {
		return -1, err
	}
	if err := unix.FcntlFlock(uintptr(fd), unix.F_SETLK, &unix.Flock_t{Type: unix.F_WRLCK}); err != nil {
		closeFD(fd)
		return -1, os.NewSyscallError("fcntl", err)
	}
	return fd, nil
}

// ReportStop ends the command line that the stop file belongs to. It returns
// false if the line's shell has gone, in which case nobody will print message.
func ReportStop(fd int, message string) bool {
	lock := unix.Flock_t{Type: unix.F_WRLCK}
	if unix.FcntlFlock(uintptr(fd), unix.F_GETLK, &lock) != nil || lock.Type == unix.F_UNLCK {
		return false
	}
	if readWhole(fd) != "" {
		return true
	}
	_, err := unix.Pwrite(fd, []byte(message), 0)
	return err == nil
}

// readWhole returns what an unnamed file holds, without moving its shared offset.
func readWhole(fd int) string {
	var st unix.Stat_t
	if unix.Fstat(fd, &st) != nil || st.Size == 0 {
		return ""
	}
	message := make([]byte, st.Size)
	n, _ := unix.Pread(fd, message, 0)
	return string(message[:max(n, 0)])
}

// closeFD closes a descriptor whose data, if any, has already been handed over.
func closeFD(fd int) { _ = unix.Close(fd) }
