package terminal

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"sync"
	"syscall"
	"time"

	"github.com/creack/pty"
	"golang.org/x/sys/unix"
	"golang.org/x/term"
)

// A Relay stands between a terminal and a program on a PTY.
type Relay struct {
	terminal      *Terminal
	master, slave *os.File
	leader        *os.Process
	signals       chan os.Signal
	typed         chan []byte // on its way to the program, which may be slow to read

	// running ends when the program does, and with it any dialog.
	running context.Context
	finish  context.CancelFunc

	// Whoever holds keyboard may read the terminal, and whoever holds display
	// may write to it and use screen. They are taken in this order.
	keyboard, display sync.Mutex
	screen            screen
}

// passedOn are the signals that go to the program instead of ending the relay.
func passedOn() []unix.Signal {
	return []unix.Signal{unix.SIGHUP, unix.SIGINT, unix.SIGQUIT, unix.SIGTERM, unix.SIGUSR1, unix.SIGUSR2, unix.SIGALRM}
}

// Relay starts a command on a new PTY that is set up like t. leader is given
// the PTY's name and returns a command that calls [Lead]. Standard streams that
// are not terminals are handed on as they are. The caller must call Wait.
func (t *Terminal) Relay(leader func(pty string) *exec.Cmd) (*Relay, error) {
	master, slave, err := openPTY()
	if err != nil {
		return nil, fmt.Errorf("cannot open a PTY: %w", err)
	}
	r := &Relay{terminal: t, master: master, slave: slave, typed: make(chan []byte, 4096)}
	r.signals = catch(append(passedOn(), unix.SIGWINCH, unix.SIGCONT)...)
	if err := r.start(leader(slave.Name())); err != nil {
		r.close()
		return nil, err
	}
	r.running, r.finish = context.WithCancel(context.Background())
	return r, nil
}

func openPTY() (master, slave *os.File, err error) {
	polledMaster, polledSlave, err := pty.Open()
	if err != nil {
		return nil, nil, err
	}
	defer polledMaster.Close()
	defer polledSlave.Close()
	if master, err = unpolled(polledMaster); err != nil {
		return nil, nil, err
	}
	if slave, err = unpolled(polledSlave); err != nil {
		master.Close()
	}
	return master, slave, err
}

func (r *Relay) start(cmd *exec.Cmd) error {
	settings, err := unix.IoctlGetTermios(r.terminal.fd, getTermios)
	if err != nil {
		return os.NewSyscallError("tcgetattr", err)
	}
	if err := unix.IoctlSetTermios(int(r.slave.Fd()), setTermios, settings); err != nil {
		return os.NewSyscallError("tcsetattr", err)
	}
	r.resize(0)
	stream := func(own *os.File) *os.File {
		if term.IsTerminal(int(own.Fd())) {
			return r.slave
		}
		return own
	}
	cmd.Stdin, cmd.Stdout, cmd.Stderr = stream(os.Stdin), stream(os.Stdout), stream(os.Stderr)
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	if err := r.terminal.raw(); err != nil {
		return err
	}
	err = cmd.Start()
	r.leader = cmd.Process
	return err
}

func (r *Relay) close() {
	r.terminal.restore()
	signal.Stop(r.signals)
	r.master.Close()
	r.slave.Close()
}

// Wait relays until the program ends, restores the terminal, and returns the
// program's status as a shell would report it.
func (r *Relay) Wait() (int, error) {
	defer r.close()
	ended, end, err := os.Pipe()
	if err != nil {
		return 0, err
	}
	defer ended.Close()
	var output sync.WaitGroup
	output.Go(func() { r.relayOutput(int(ended.Fd())) })
	go r.relayInput()
	go func() {
		for input := range r.typed {
			_, _ = r.master.Write(input) // fails only once the program has gone
		}
	}()

	changes := watch(r.leader.Pid)
	for {
		select {
		case sig := <-r.signals:
			r.handle(sig)
		case status := <-changes:
			if status.Stopped() {
				r.suspend()
				continue
			}
			r.finish()
			end.Close()
			output.Wait()
			r.keyboard.Lock() // for good: the next key belongs to whatever runs next
			r.terminal.write(r.screen.tidy())
			return shellStatus(status), nil
		}
	}
}

func (r *Relay) handle(sig os.Signal) {
	switch sig {
	case unix.SIGCONT:
		_ = r.terminal.raw() // a shell resets the terminal when a job stops
		fallthrough
	case unix.SIGWINCH:
		r.resize(0)
	default:
		_ = r.leader.Signal(sig)
	}
}

// resize gives the PTY the terminal's size, less some columns.
func (r *Relay) resize(narrower uint16) {
	if size, err := pty.GetsizeFull(r.terminal.file); err == nil {
		size.Cols -= min(narrower, size.Cols)
		_ = pty.Setsize(r.master, size)
	}
}

// suspend stops this job because the program has stopped, and resumes both together.
func (r *Relay) suspend() {
	for range 20 {
		if !readable(0, int(r.master.Fd())) {
			break
		}
		time.Sleep(tick / 5) // its last output gives the screen back
	}
	r.keyboard.Lock()
	r.display.Lock()
	r.terminal.restore()
	_ = unix.Kill(0, unix.SIGTSTP)
	// The stop comes during this sleep, or never if no shell could resume us.
	time.Sleep(tick)
	_ = r.terminal.raw()
	r.resize(0)
	r.display.Unlock()
	r.keyboard.Unlock()
	_ = r.leader.Signal(unix.SIGCONT)
}

func (r *Relay) relayInput() {
	for {
		readable(forever, r.terminal.fd)
		input := make([]byte, 4096)
		r.keyboard.Lock()
		n, err := r.terminal.read(input, 0) // a dialog may have taken it meanwhile
		r.keyboard.Unlock()
		if err != nil {
			_ = r.leader.Signal(unix.SIGHUP)
			return
		}
		r.typed <- input[:n]
	}
}

// relayOutput returns when the program has ended and its output has been shown.
func (r *Relay) relayOutput(ended int) {
	master, output := int(r.master.Fd()), make([]byte, 64<<10)
	// A process that it left behind may write for ever, but the PTY held less than this.
	for leftover := 1 << 20; leftover > 0 && readable(forever, master, ended); {
		n, err := unix.Read(master, output)
		if errors.Is(err, unix.EINTR) {
			continue
		}
		if n <= 0 {
			return
		}
		r.display.Lock()
		r.terminal.write(output[:n])
		r.screen.follow(output[:n])
		r.display.Unlock()
		if r.running.Err() != nil {
			leftover -= n
		}
	}
}

// Converse holds the relay for a Dialog on a screen of its own, then brings the
// program's screen back.
func (r *Relay) Converse(ctx context.Context, talk func(*Dialog)) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(r.running, cancel)()
	r.keyboard.Lock()
	defer r.keyboard.Unlock()
	r.display.Lock()
	if err := r.running.Err(); err != nil {
		r.display.Unlock()
		return err
	}
	r.terminal.write(r.screen.cover())
	talk(&Dialog{terminal: r.terminal, ctx: ctx, pass: func(input []byte) {
		select {
		case r.typed <- input:
		default: // it has read nothing for thousands of keys
		}
	}})
	r.terminal.write(r.screen.uncover())
	repaint := r.screen.alternate && r.screen.inexact
	r.display.Unlock()
	if repaint {
		// Programs redraw when their size changes, but not on a bare SIGWINCH.
		r.resize(1)
		time.Sleep(2 * tick)
		r.resize(0)
	}
	return nil
}
