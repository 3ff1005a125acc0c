package interp

import (
	"errors"
	"os"
	"runtime"
	"syscall"

	"golang.org/x/sys/unix"
)

var errCannotReplace = errors.New("the program must run as a child")

// replaceWith is the real exec. It returns only if that fails.
func (sh *Shell) replaceWith(l *launch) error {
	// After the descriptors have been moved there is no way back, so look for trouble first.
	if l.handoff == nil && (!sh.isExecutable(l.path) || !sh.isLoadable(l.path)) {
		return errCannotReplace
	}
	files, err := sh.fds.forChild()
	if err != nil {
		return err
	}
	if l.handoff != nil {
		if _, err := l.handoff.attach(&files, sh.proc.parentStop); err != nil {
			return err
		}
	}
	for n, fd := range files {
		if fd != closedFD && n > 2 && isRuntimes(n) {
			return errCannotReplace
		}
	}
	runtime.LockOSThread()
	if l.watcher != nil {
		if err := l.watcher.Prepare(); err != nil {
			return err
		}
	}
	err = placeDescriptors(files)
	if err == nil {
		err = sh.imposeLimits()
	}
	if err == nil {
		err = syscall.Exec(l.path, l.argv, l.env)
	}
	_ = writeAll(2, sh.location("")+l.path+": "+describe(err)+"\n")
	os.Exit(126)
	return nil
}

// placeDescriptors gives the process's descriptors the numbers that the shell knows them by.
func placeDescriptors(files []uintptr) error {
	for n, fd := range files {
		if fd != closedFD && int(fd) != n {
			high, err := unix.FcntlInt(fd, unix.F_DUPFD_CLOEXEC, len(files))
			if err != nil {
				return err
			}
			files[n] = uintptr(high)
		}
	}
	for n, fd := range files {
		var err error
		switch {
		case fd == closedFD && n <= 2:
			closeFD(n)
		case int(fd) == n:
			_, err = unix.FcntlInt(fd, unix.F_SETFD, 0)
		case fd != closedFD:
			err = unix.Dup2(int(fd), n)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
