package interp

import (
	"os/signal"
	"slices"
	"strconv"
	"syscall"

	"golang.org/x/sys/unix"
)

// A terminal is the one that an interactive shell hands to its jobs. Each job is
// a single child, a program or a forked gshell, that leads a process group.
type terminal struct {
	fd    int
	group int // that had the terminal before this shell
}

func init() {
	define("fg", func(sh *Shell, args []string) int { return sh.resumeJob(args, true) })
	define("bg", func(sh *Shell, args []string) int { return sh.resumeJob(args, false) })
}

func (sh *Shell) controlsJobs() bool {
	return sh.proc.terminal != nil && sh.isRoot() && sh.is(optMonitor)
}

// takeTerminal starts job control, if the shell has a controlling terminal.
func (sh *Shell) takeTerminal() {
	p := sh.proc
	fd, err := unix.Open("/dev/tty", unix.O_RDWR|unix.O_CLOEXEC, 0)
	if err != nil {
		return
	}
	group, err := unix.IoctlGetInt(fd, unix.TIOCGPGRP)
	if group = int(int32(group)); err != nil || group != unix.Getpgrp() {
		closeFD(fd)
		return
	}
	p.terminal = &terminal{fd, group}
	p.dispose(0, bit(unix.SIGTSTP)|bit(unix.SIGTTIN))
	_ = unix.Setpgid(0, 0) // a session's leader cannot, and need not
	p.handTerminal(unix.Getpgrp())
	sh.options[optMonitor] = true
}

func (p *process) handTerminal(group int) {
	// A process in the background is stopped for trying, unless it ignores SIGTTOU.
	signal.Ignore(unix.SIGTTOU)
	_ = unix.IoctlSetPointerInt(p.terminal.fd, unix.TIOCSPGRP, group) // the group may have ended
	p.dispose(0, bit(unix.SIGTTOU))
}

func (sh *Shell) runInForeground(l *launch, text string) (int, error) {
	modes, _ := unix.IoctlGetTermios(sh.proc.terminal.fd, getTermios)
	l.sys.Setpgid, l.sys.Foreground, l.sys.Ctty = true, true, sh.proc.terminal.fd
	pid, err := sh.start(l)
	if err != nil {
		sh.proc.handTerminal(unix.Getpgrp())
		return 0, err
	}
	root := sh.proc.root
	j := &job{owner: root, pid: pid, group: true, text: text}
	go sh.proc.follow(j)
	return root.awaitForeground(j, modes), nil
}

// runForegroundJob runs a pipeline or a subshell as one job, which reports its PIPESTATUS through a file.
func (sh *Shell) runForegroundJob(sub *Shell, body *block) (status int, statuses []int) {
	defer sub.fds.release()
	report, err := unnamedFile("gshell-statuses")
	var l *launch
	if err == nil {
		n := sub.fds.free(10)
		sub.fds.replace(n, newFile(report))
		l, err = sub.forkLaunch(body, n)
	}
	if err == nil {
		status, err = sub.runInForeground(l, sh.step.header())
	}
	if err != nil {
		sh.warn("fork: %s", describe(err))
		return 1, []int{1}
	}
	for _, b := range []byte(readWhole(report)) {
		statuses = append(statuses, int(b))
	}
	if statuses == nil {
		statuses = []int{status}
	}
	return status, statuses
}

func (sh *Shell) awaitForeground(j *job, modes *unix.Termios) int {
	p := sh.proc
	resume := sh.park()
	for change := p.nextChange(); sh.stateOf(j) == jobRunning; change = p.nextChange() {
		<-change
	}
	resume()
	p.handTerminal(unix.Getpgrp())
	state, result := sh.resultOf(j)
	if modes != nil && !result.Exited() {
		_ = unix.IoctlSetTermios(p.terminal.fd, setTermios, modes) // it had no chance to put them back
	}
	sh.status = statusFrom(result)
	switch {
	case state == jobStopped:
		if j.number == 0 {
			sh.addJob(j)
		}
		sh.printError("\n" + sh.describeJob(j, false))
	case result.Signaled() && result.Signal() == unix.SIGINT:
		j.number, sh.flow = 0, flowInterrupt
	default:
		j.number = 0
		if sh.collectStops(); sh.flow != flowStop {
			sh.reportDeath(j.pid, result, j.text)
		}
	}
	sh.collectStops()
	return sh.status
}

func (sh *Shell) resumeJob(args []string, foreground bool) int {
	if !sh.controlsJobs() {
		return sh.fail(1, "no job control")
	}
	j := sh.findJob(append(slices.Clip(skipDashes(args)), "%%")[0])
	if j == nil {
		return 1
	}
	p := sh.proc
	modes, _ := unix.IoctlGetTermios(p.terminal.fd, getTermios)
	p.mu.Lock()
	if j.state == jobStopped {
		j.state, j.shown = jobRunning, jobRunning
	}
	p.mu.Unlock()
	if foreground {
		sh.print(j.text + "\n")
		p.handTerminal(j.pid)
	}
	_ = sh.signalJob(j, unix.SIGCONT) // one that has ended is reported as such
	if foreground {
		return sh.awaitForeground(j, modes)
	}
	return sh.print("[" + strconv.Itoa(j.number) + "]" + string(sh.mark(j)) + " " + j.text + " &\n")
}

// reportJobs tells of jobs that have ended or stopped since the last prompt.
func (sh *Shell) reportJobs() {
	for _, j := range sh.jobs {
		if j.number != 0 && sh.stateOf(j) != j.shown {
			sh.printError(sh.describeJob(j, false))
		}
	}
}

// hangUp is the end of an interactive shell. Stopped jobs would otherwise wait for ever.
func (sh *Shell) hangUp(cause syscall.Signal) {
	p := sh.proc
	if !p.interactive {
		return
	}
	for _, j := range sh.table() {
		if cause == unix.SIGHUP || sh.stateOf(j) == jobStopped || sh.is(optHuponexit) && sh.is(optLoginShell) {
			_ = sh.signalJob(j, unix.SIGHUP) // it may have ended
		}
	}
	if p.terminal != nil {
		p.handTerminal(p.terminal.group)
	}
}
