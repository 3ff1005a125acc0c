// Package terminal talks to the person at a terminal.
//
// A [Dialog] prints text and reads keys. A [Relay] runs a program on a PTY and
// passes everything between it and the real terminal, but can hold the program's
// input and output for a Dialog that the program can neither see nor answer.
package terminal

import (
	"context"
	"errors"
	"io"
	"os"
	"os/signal"
	"time"

	"golang.org/x/sys/unix"
	"golang.org/x/term"
)

// A Terminal is a person's terminal.
type Terminal struct {
	file  *os.File
	fd    int
	saved *term.State // how it was before raw mode
}

// Open returns this process's controlling terminal, or else a terminal on its standard input.
func Open() (*Terminal, error) {
	source := os.Stdin
	if controlling, err := os.OpenFile("/dev/tty", os.O_RDWR, 0); err == nil {
		defer controlling.Close()
		source = controlling
	}
	return On(source)
}

// On returns the terminal that a file is open on. The file stays the caller's.
func On(source *os.File) (*Terminal, error) {
	if !term.IsTerminal(int(source.Fd())) {
		return nil, errors.New("there is no terminal")
	}
	file, err := unpolled(source)
	if err != nil {
		return nil, err
	}
	return &Terminal{file: file, fd: int(file.Fd())}, nil
}

// unpolled returns a blocking copy of a file. The runtime's poller watches what
// os.OpenFile opens, and waking it for every chunk costs the relay a third of its speed.
func unpolled(file *os.File) (*os.File, error) {
	fd, err := unix.FcntlInt(file.Fd(), unix.F_DUPFD_CLOEXEC, 0)
	if err != nil {
		return nil, os.NewSyscallError("fcntl", err)
	}
	return os.NewFile(uintptr(fd), file.Name()), nil
}

// Close restores the terminal's settings and lets go of it.
func (t *Terminal) Close() {
	t.restore()
	t.file.Close()
}

// InBackground reports whether another job has the keyboard. It is never true
// of a process that the terminal does not control.
func (t *Terminal) InBackground() bool {
	group, err := unix.IoctlGetInt(t.fd, unix.TIOCGPGRP)
	return err == nil && group != unix.Getpgrp()
}

func (t *Terminal) raw() error {
	state, err := term.MakeRaw(t.fd)
	if err == nil && t.saved == nil {
		t.saved = state
	}
	return err
}

func (t *Terminal) restore() {
	if t.saved != nil {
		_ = term.Restore(t.fd, t.saved) // fails only when the terminal has gone
		t.saved = nil
	}
}

// write ignores errors: the reader learns of a terminal that has gone.
func (t *Terminal) write(p []byte) { _, _ = t.file.Write(p) }

// read returns nothing if no input arrives within the timeout.
func (t *Terminal) read(p []byte, timeout time.Duration) (int, error) {
	if !readable(timeout, t.fd) {
		return 0, nil
	}
	n, err := unix.Read(t.fd, p)
	switch {
	case errors.Is(err, unix.EINTR), errors.Is(err, unix.EAGAIN):
		return 0, nil
	case n <= 0:
		return 0, io.EOF
	}
	return n, nil
}

const forever time.Duration = -1

// readable waits for input on any descriptor and reports whether the first has
// some. It uses select because macOS cannot poll a terminal.
func readable(timeout time.Duration, fds ...int) bool {
	for {
		var set unix.FdSet
		highest := 0
		for _, fd := range fds {
			set.Set(fd)
			highest = max(highest, fd)
		}
		var limit *unix.Timeval
		if timeout != forever {
			limit = new(unix.NsecToTimeval(timeout.Nanoseconds()))
		}
		if _, err := unix.Select(highest+1, &set, nil, nil, limit); !errors.Is(err, unix.EINTR) {
			return err != nil || set.IsSet(fds[0]) // after an error, let the read report it
		}
	}
}

// Converse holds a Dialog below what is on the screen. A signal that would end
// the process takes effect once the terminal is restored.
func (t *Terminal) Converse(ctx context.Context, talk func(*Dialog)) error {
	ctx, cancel := context.WithCancel(ctx)
	signals, caught := catch(unix.SIGHUP, unix.SIGINT, unix.SIGQUIT, unix.SIGTERM), make(chan os.Signal, 1)
	go func() {
		defer close(caught)
		select {
		case sig := <-signals:
			caught <- sig
			cancel()
		case <-ctx.Done():
		}
	}()
	defer func() {
		t.restore()
		signal.Stop(signals)
		cancel()
		if sig, ok := (<-caught).(unix.Signal); ok {
			_ = unix.Kill(os.Getpid(), sig)
			time.Sleep(tick) // so that nothing more is started before it arrives
		}
	}()
	if err := t.raw(); err != nil {
		return err
	}
	defer t.write([]byte(setMode(bracketedPaste, false)))
	talk(&Dialog{terminal: t, ctx: ctx, pass: func([]byte) {}})
	return nil
}

// catch leaves alone the signals that were ignored at the start, as under nohup.
func catch(wanted ...unix.Signal) chan os.Signal {
	signals := make(chan os.Signal, 16)
	for _, sig := range wanted {
		if !signal.Ignored(sig) {
			signal.Notify(signals, sig)
		}
	}
	return signals
}
