package interp

import (
	"errors"
	"io"
	"strings"
	"time"

	"golang.org/x/sys/unix"
)

func (sh *Shell) write(n int, text string) error {
	f := sh.fds.get(n)
	if f == nil {
		return unix.EBADF
	}
	fd := f.fd
	if f.capture != nil {
		var err error
		if fd, err = f.capture.write(text); fd < 0 {
			return err
		}
	} else if f.writes {
		f.feed.wrote(text)
	}
	defer sh.park()()
	return writeAll(fd, text)
}

func writeAll(fd int, text string) error {
	for data := []byte(text); len(data) > 0; {
		n, err := unix.Write(fd, data)
		if err != nil && !retry(fd, unix.POLLOUT, err) {
			return err
		}
		data = data[max(n, 0):]
	}
	return nil
}

// retry waits out the errors that only mean "not now": another process may have made a shared file non-blocking.
func retry(fd int, event int16, err error) bool {
	if errors.Is(err, unix.EAGAIN) {
		_, _ = unix.Poll([]unix.PollFd{{Fd: int32(fd), Events: event}}, -1)
		return true
	}
	return errors.Is(err, unix.EINTR)
}

// print writes a builtin's output, and returns the builtin's status.
func (sh *Shell) print(text string) int {
	if text == "" {
		return 0
	}
	err := sh.write(1, text)
	if err == nil {
		return 0
	}
	if _, handled := sh.traps.all["PIPE"]; errors.Is(err, unix.EPIPE) && !handled {
		return sh.killedBy(unix.SIGPIPE)
	}
	if !sh.writeFailed {
		sh.fail(1, "write error: %s", describe(err))
	}
	sh.writeFailed = true
	return 1
}

// printError has nowhere to report its own failure.
func (sh *Shell) printError(text string) { _ = sh.write(2, text) }

func readSome(fd int, buffer []byte) (int, error) {
	for {
		n, err := unix.Read(fd, buffer)
		if err == nil || !retry(fd, unix.POLLIN, err) {
			return max(n, 0), err
		}
	}
}

// readChunks reads to the end of file, or until take has had enough.
func readChunks(fd int, take func(string) bool) error {
	buffer := make([]byte, 1024)
	for {
		n, err := readSome(fd, buffer)
		if n == 0 || !take(string(buffer[:n])) {
			return err
		}
		if n == len(buffer) && n < 1<<16 {
			buffer = make([]byte, 4*n)
		}
	}
}

func (sh *Shell) readAll(f *file) (string, error) {
	defer sh.park()()
	return readToEnd(f.fd)
}

func readToEnd(fd int) (string, error) {
	var b strings.Builder
	err := readChunks(fd, func(chunk string) bool {
		b.WriteString(chunk)
		return b.Len() <= maxValue
	})
	if b.Len() > maxValue {
		return "", unix.EFBIG
	}
	return b.String(), err
}

// A byteReader reads a shared descriptor without taking more than it uses.
type byteReader struct {
	sh       *Shell
	fd       int
	deadline time.Time
	seekable bool
	buffer   [256]byte
	unread   []byte
	err      error // io.EOF, errTimeout, errInterrupted or the kernel's
}

var (
	errTimeout     = errors.New("timed out")
	errInterrupted = errors.New("interrupted")
)

// signalCheck is how often a wait for input looks for a trapped signal.
const signalCheck = 50 * time.Millisecond

func (sh *Shell) newByteReader(f *file) *byteReader {
	r := &byteReader{sh: sh, fd: -1}
	if f != nil {
		r.fd = f.fd
		if f.feed == nil {
			_, err := unix.Seek(f.fd, 0, io.SeekCurrent)
			r.seekable = err == nil
		}
	}
	return r
}

func (r *byteReader) next() (c byte, ok bool) {
	if len(r.unread) == 0 && !r.fill() {
		return 0, false
	}
	c, r.unread = r.unread[0], r.unread[1:]
	return c, true
}

func (r *byteReader) fill() bool {
	size := len(r.buffer)
	if !r.seekable {
		size = 1
		if r.err = r.await(); r.err != nil {
			return false
		}
	}
	resume := r.sh.park()
	n, err := readSome(r.fd, r.buffer[:size])
	resume()
	if r.unread, r.err = r.buffer[:n], err; n == 0 && err == nil {
		r.err = io.EOF
	}
	return n > 0
}

// await returns once there is input, running traps in the meantime.
func (r *byteReader) await() error {
	sh := r.sh
	for r.fd >= 0 && (!r.deadline.IsZero() || sh.proc.interactive || sh.isRoot() && sh.trapsSignals()) {
		wait := signalCheck
		if !r.deadline.IsZero() {
			wait = max(min(wait, time.Until(r.deadline)), 0)
		}
		resume := sh.park()
		ready := readable(r.fd, wait)
		resume()
		if sh.attend(); sh.flow != flowOn {
			return errInterrupted
		}
		if ready {
			break
		}
		if !r.deadline.IsZero() && time.Now().After(r.deadline) {
			return errTimeout
		}
	}
	return nil
}

func readable(fd int, wait time.Duration) bool {
	n, _ := unix.Poll([]unix.PollFd{{Fd: int32(fd), Events: unix.POLLIN}}, int((wait+time.Millisecond-1)/time.Millisecond))
	return n > 0
}

// giveBack returns what was read ahead to the file.
func (r *byteReader) giveBack() {
	if len(r.unread) > 0 {
		_, _ = unix.Seek(r.fd, -int64(len(r.unread)), io.SeekCurrent) // it could seek a moment ago
		r.unread = nil
	}
}

// line reads up to and including a delimiter.
func (r *byteReader) line(delimiter byte) string {
	var line []byte
	for len(line) <= maxValue {
		c, ok := r.next()
		if !ok {
			break
		}
		if line = append(line, c); c == delimiter {
			break
		}
	}
	return string(line)
}
