package interp

import (
	"errors"
	"os"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"syscall"
	"unicode"

	"golang.org/x/sys/unix"
)

// A file is an open file that any number of shells' descriptors refer to.
type file struct {
	fd      int // the process's own, always close-on-exec; -1 for a capture
	users   atomic.Int32
	capture *capture
	feed    *feed // what goes through it, if it is a pipe of ours
	writes  bool  // it is the end of the feed that is written to
	private bool  // programs do not inherit it

	path string // set if it was opened for reading only
	text string // set if it is a here-document
}

func newFile(fd int) *file { return (&file{fd: fd}).retain() }

func (f *file) retain() *file {
	if f != nil {
		f.users.Add(1)
	}
	return f
}

func (f *file) release() {
	if f == nil || f.users.Add(-1) > 0 {
		return
	}
	if f.writes {
		f.feed.settle()
	}
	switch {
	case f.capture != nil:
		f.capture.close()
	case f.fd > 2:
		closeFD(f.fd)
	default:
		// Let go of the file, but keep the number from being given to another.
		if null, err := unix.Open(os.DevNull, unix.O_RDWR|unix.O_CLOEXEC, 0); err == nil {
			_ = unix.Dup2(null, f.fd)
			closeFD(null)
		}
	}
}

// real returns a descriptor of the process for the file.
func (f *file) real() (int, error) {
	if f.capture != nil {
		return f.capture.pipe()
	}
	return f.fd, nil
}

// descriptors is a shell's table, indexed by the numbers that scripts use.
type descriptors []*file

// maxDescriptor is the highest number that a script may use.
const maxDescriptor = 1<<16 - 1

func (d descriptors) get(n int) *file {
	if 0 <= n && n < len(d) {
		return d[n]
	}
	return nil
}

// replace takes over f, and hands what was at n to the caller.
func (d *descriptors) replace(n int, f *file) (old *file) {
	if n >= len(*d) {
		*d = append(*d, make(descriptors, n+1-len(*d))...)
	}
	old, (*d)[n] = (*d)[n], f
	for len(*d) > 3 && (*d)[len(*d)-1] == nil {
		*d = (*d)[:len(*d)-1]
	}
	return old
}

func (d descriptors) free(from int) int {
	for d.get(from) != nil {
		from++
	}
	return from
}

func (d descriptors) clone() descriptors {
	for _, f := range d {
		f.retain()
	}
	return slices.Clone(d)
}

func (d *descriptors) release() {
	for _, f := range *d {
		f.release()
	}
	*d = nil
}

// closedFD makes ForkExec close a descriptor in the child.
const closedFD = ^uintptr(0)

// forChild lists the process's descriptors that a child gets, by their numbers there.
func (d descriptors) forChild() ([]uintptr, error) {
	files := make([]uintptr, max(len(d), 3))
	for n := range files {
		files[n] = closedFD
		if f := d.get(n); f != nil && (!f.private || n <= 2) {
			fd, err := f.real()
			if err != nil {
				return nil, err
			}
			files[n] = uintptr(fd)
		}
	}
	return files, nil
}

// inheritDescriptors adopts what the process was started with. One poll finds
// them all. Higher ones cannot be named by scripts, but still reach programs.
func inheritDescriptors() (d descriptors) {
	var probes [256]unix.PollFd
	for n := range probes {
		probes[n].Fd = int32(n)
	}
	count := len(probes)
	for ; count > 3; count /= 2 { // poll refuses more than the limit on open files
		if _, err := unix.Poll(probes[:count], 0); err == nil {
			break
		}
	}
	for n, probe := range probes[:max(count, 3)] {
		// poll also calls a descriptor invalid that was opened with O_PATH, so low ones are asked directly.
		if n > 9 && probe.Revents&unix.POLLNVAL != 0 && d.get(n-1) == nil {
			continue
		}
		if n > 2 {
			if flags, err := unix.FcntlInt(uintptr(n), unix.F_GETFD, 0); err != nil || flags&unix.FD_CLOEXEC != 0 {
				continue // closed, or the Go runtime's own
			}
			unix.CloseOnExec(n)
		}
		d.replace(n, newFile(n))
	}
	return d
}

func newPipe() (reader, writer *file, err error) {
	fds, err := rawPipe()
	if err != nil {
		return nil, nil, err
	}
	reader, writer = newFile(fds[0]), newFile(fds[1])
	reader.feed = newFeed()
	writer.feed, writer.writes = reader.feed, true
	return reader, writer, nil
}

// namedDescriptor recognises /dev/stdout, /dev/fd/3 and their kin.
func namedDescriptor(path string) (n int, ok bool) {
	if n = slices.Index([]string{"/dev/stdin", "/dev/stdout", "/dev/stderr"}, path); n >= 0 {
		return n, true
	}
	number, ok := strings.CutPrefix(path, "/dev/fd/")
	if !ok {
		number, ok = strings.CutPrefix(path, "/proc/self/fd/")
	}
	if !ok {
		return 0, false
	}
	n, err := strconv.Atoi(number)
	return n, err == nil
}

// describe words an error as the C library does.
func describe(err error) string {
	if errno, ok := errors.AsType[syscall.Errno](err); ok {
		return capitalize(errno.Error())
	}
	return err.Error()
}

func capitalize(text string) string {
	if text == "" {
		return ""
	}
	return string(unicode.ToUpper(rune(text[0]))) + text[1:]
}
