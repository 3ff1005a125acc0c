package terminal

import (
	"errors"
	"os"
	"os/exec"
	"syscall"

	"golang.org/x/sys/unix"
)

// Lead runs a program as the foreground job of the named PTY, and returns its
// status as a shell would report it. This process must lead a new session.
//
// The program cannot lead the session itself, because the kernel does not let
// Ctrl-Z stop a job that has no parent in its session.
func Lead(pty string, cmd *exec.Cmd) (int, error) {
	slave, err := os.OpenFile(pty, os.O_RDWR|unix.O_NOCTTY, 0)
	if err != nil {
		return 0, err
	}
	defer slave.Close()
	if err := unix.IoctlSetInt(int(slave.Fd()), unix.TIOCSCTTY, 0); err != nil {
		return 0, os.NewSyscallError("TIOCSCTTY", err)
	}
	signals := catch(append(passedOn(), unix.SIGCONT)...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = os.Stdin, os.Stdout, os.Stderr
	cmd.SysProcAttr = &syscall.SysProcAttr{Foreground: true, Ctty: int(slave.Fd())}
	if err := cmd.Start(); err != nil {
		return 0, err
	}
	changes := watch(cmd.Process.Pid)
	for {
		select {
		case sig := <-signals:
			target := cmd.Process.Pid
			if sig == unix.SIGCONT || sig == unix.SIGHUP {
				target = -target // as a shell does, to the whole job
			}
			_ = unix.Kill(target, sig.(unix.Signal))
		case status := <-changes:
			if !status.Stopped() {
				return shellStatus(status), nil
			}
			_ = unix.Kill(os.Getpid(), unix.SIGSTOP) // which tells the relay
		}
	}
}

// watch reports each time that a child stops, and then its end.
func watch(pid int) <-chan unix.WaitStatus {
	changes := make(chan unix.WaitStatus)
	go func() {
		for {
			var status unix.WaitStatus
			if _, err := unix.Wait4(pid, &status, unix.WUNTRACED, nil); errors.Is(err, unix.EINTR) {
				continue
			}
			changes <- status
			if !status.Stopped() {
				return
			}
		}
	}()
	return changes
}

func shellStatus(status unix.WaitStatus) int {
	if status.Signaled() {
		return 128 + int(status.Signal())
	}
	return status.ExitStatus()
}
