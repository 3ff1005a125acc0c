package supervisor

import (
	"encoding/binary"
	"errors"
	"fmt"
	"os"
	"slices"
	"sync"
	"syscall"

	"golang.org/x/sys/unix"
)

const (
	selfPath  = "/proc/self/exe"
	socketFD  = 3
	detachArg = "detach"

	farewellMillis = 5
)

// A Client is the shell's side of a supervisor.
type Client struct {
	// Argv makes this program call Serve, with any further arguments.
	Argv []string

	mu      sync.Mutex
	running bool
	socket  int
	child   int // the supervisor, if it is this process's to reap
}

// A Watch starts one command under a supervisor.
type Watch struct {
	Client *Client
	Brief  []byte // for the command's Judge
	Files  []int  // descriptors that go with it
}

// Start is like syscall.ForkExec.
func (w *Watch) Start(path string, argv []string, attr *syscall.ProcAttr) (pid int, err error) {
	if Nested() {
		notify(noticeBrief, w.Brief)
		return syscall.ForkExec(path, argv, attr)
	}
	if err := w.Client.ensure(false); err != nil {
		return 0, err
	}
	started := make(chan struct{})
	onSpareThread(func() {
		if err = w.attach(); err == nil {
			pid, err = syscall.ForkExec(path, argv, attr)
		}
		// The parent-death signal is sent when the thread ends, not the process.
		linger := err == nil && attr.Sys != nil && attr.Sys.Pdeathsig != 0
		close(started)
		for linger {
			linger = errors.Is(unix.Waitid(unix.P_PID, pid, new(unix.Siginfo), unix.WEXITED|unix.WNOWAIT, nil), unix.EINTR)
		}
	})
	<-started
	return pid, err
}

// Prepare watches the program that the calling thread, which is locked, is about to exec.
func (w *Watch) Prepare() error {
	if Nested() {
		notify(noticeBrief, w.Brief)
		return nil
	}
	// A program that waits for all its children must not find its own supervisor among them.
	w.Client.Close()
	if err := w.Client.ensure(true); err != nil {
		return err
	}
	return w.attach()
}

// attach filters the calling thread, and hands the listener over.
func (w *Watch) attach() error {
	listener, err := install()
	if err != nil {
		return fmt.Errorf("cannot be supervised: %w", err)
	}
	// With no copy left here, the supervisor's death fails the calls instead of hanging them.
	defer unix.Close(listener)

	w.Client.mu.Lock()
	defer w.Client.mu.Unlock()
	message := append(binary.NativeEndian.AppendUint32(nil, uint32(len(w.Brief))), w.Brief...)
	rights := unix.UnixRights(append([]int{listener}, w.Files...)...)
	for len(message) > 0 {
		n, err := unix.SendmsgN(w.Client.socket, message, rights, nil, unix.MSG_NOSIGNAL)
		if errors.Is(err, unix.EINTR) {
			continue
		}
		if err != nil {
			return fmt.Errorf("cannot reach the supervisor: %w", err)
		}
		message, rights = message[n:], nil
	}
	return nil
}

// ensure starts a supervisor unless one is running. It does not wait for it to be ready.
func (c *Client) ensure(detached bool) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.running && !hungUp(c.socket, 0) {
		return nil
	}
	c.disconnect()
	if err := c.spawn(detached); err != nil {
		// Not %w: the shell would take this errno for the program's own.
		return fmt.Errorf("cannot start the supervisor: %s", err.Error())
	}
	return nil
}

func (c *Client) spawn(detached bool) error {
	pair, err := unix.Socketpair(unix.AF_UNIX, unix.SOCK_STREAM|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return err
	}
	defer unix.Close(pair[1])
	argv := c.Argv
	if detached {
		argv = append(slices.Clip(argv), detachArg)
	}
	pid, err := spawnSelf(argv, pair[1])
	if err != nil {
		unix.Close(pair[0])
		return err
	}
	if detached {
		reap(pid)
		pid = 0
	}
	c.running, c.socket, c.child = true, pair[0], pid
	return nil
}

// spawnSelf starts a process that holds nothing of the shell's: no pipe, terminal, folder or process group.
func spawnSelf(argv []string, socket int) (pid int, err error) {
	null, err := unix.Open(os.DevNull, unix.O_RDWR|unix.O_CLOEXEC, 0)
	if err != nil {
		return 0, err
	}
	defer unix.Close(null)
	return syscall.ForkExec(selfPath, argv, &syscall.ProcAttr{
		Dir: "/", Env: os.Environ(), Sys: &syscall.SysProcAttr{Setsid: true},
		Files: []uintptr{uintptr(null), uintptr(null), uintptr(null), socketFD: uintptr(socket)},
	})
}

// Close lets the supervisor go, and reaps it unless background processes keep
// it busy. In many containers nothing else would.
func (c *Client) Close() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.disconnect()
}

func (c *Client) disconnect() {
	if !c.running {
		return
	}
	_ = unix.Shutdown(c.socket, unix.SHUT_WR) // it cannot fail on a socket pair
	if c.child != 0 && hungUp(c.socket, farewellMillis) {
		reap(c.child)
	}
	unix.Close(c.socket)
	c.running = false
}

func hungUp(fd, millis int) bool { return await(fd, 0, millis)&unix.POLLHUP != 0 }

// await polls one descriptor, and returns the events that it has.
func await(fd int, events int16, millis int) int16 {
	fds := []unix.PollFd{{Fd: int32(fd), Events: events}}
	for {
		if _, err := unix.Poll(fds, millis); !errors.Is(err, unix.EINTR) {
			return fds[0].Revents
		}
	}
}

func reap(pid int) {
	for err := error(unix.EINTR); errors.Is(err, unix.EINTR); {
		_, err = unix.Wait4(pid, nil, 0, nil)
	}
}
