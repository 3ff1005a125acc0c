package interp

import (
	"errors"
	"slices"
	"strconv"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"
)

// A launch is everything that execve needs.
type launch struct {
	path    string
	argv    []string
	env     []string
	watcher Watcher
	handoff *handoff // set if a gshell will be among the children
	sys     syscall.SysProcAttr
}

// runProgram runs an external command that the gate has admitted, with its redirections in place.
func (sh *Shell) runProgram(c *call, p program, permit *Permit) int {
	if p.path == "" {
		return sh.notFound(c, p)
	}
	l := &launch{path: p.path, argv: c.argv, watcher: permit.Watcher}
	if !c.cleanEnv {
		l.env = append(sh.environment(), "_="+p.path)
	}
	if out := sh.fds.get(1); out != nil && out.writes {
		out.feed.started(c.argv, sh.fds.get(0))
	}
	replace := sh.mayReplace(c)
	if replace && c.replaces && !sh.proc.launching {
		sh.lowerLevel(l.env)
	}
	err := sh.reroute(l, p, permit)
	status := 0
	if err == nil {
		status, err = sh.launch(l, c, replace, permit)
	}
	if errors.Is(err, unix.ENOEXEC) && l.handoff == nil && !sh.isBinary(p.path) {
		l.argv, l.watcher = slices.Concat([]string{"bash", p.path}, c.argv[1:]), permit.Watcher
		if err = sh.throughSelf(l, permit, roleShell); err == nil {
			status, err = sh.launch(l, c, replace, permit)
		}
	}
	if err != nil {
		status = sh.cannotRun(p, err)
	}
	if c.replaces && sh.flow == flowOn && (err == nil || !sh.survivesExec()) {
		if err == nil {
			sh.removeTrap(trapExit)
		}
		sh.leave(status)
	}
	return status
}

// mayReplace reports whether a program is to take the shell's place. A shell that
// has forked stays if it is not the line's own, to pass on a stop from its forks.
func (sh *Shell) mayReplace(c *call) bool {
	p := sh.proc
	return sh.isRoot() && (p.parentStop < 0 || !p.hasForked.Load()) && (c.replaces || c.tail && p.forked && !p.stays && len(sh.activeTraps()) == 0)
}

func (sh *Shell) survivesExec() bool {
	return sh.isRoot() && (sh.proc.interactive || sh.is(optExecfail))
}

// activeTraps lists the traps that would be lost if a program replaced the shell.
func (sh *Shell) activeTraps() []string {
	return slices.DeleteFunc(sh.traps.names(), func(name string) bool { return sh.traps.all[name] == "" })
}

// lowerLevel undoes this shell's share of SHLVL, since the program takes its place.
func (sh *Shell) lowerLevel(env []string) {
	for i, pair := range env {
		if text, ok := strings.CutPrefix(pair, "SHLVL="); ok {
			level, _ := strconv.Atoi(text)
			env[i] = "SHLVL=" + strconv.Itoa(max(level-1, 0))
		}
	}
}

func (sh *Shell) launch(l *launch, c *call, replace bool, permit *Permit) (status int, err error) {
	if replace {
		if err := sh.replaceWith(l); !errors.Is(err, errCannotReplace) {
			return 0, err
		}
	}
	if sh.controlsJobs() && !c.replaces {
		return sh.runInForeground(l, strings.Join(c.argv, " "))
	}
	// bash would have replaced itself, so signals for the shell are meant for the program.
	standsIn := sh.isRoot() && (c.replaces || c.tail && len(sh.activeTraps()) == 0)
	if standsIn {
		dieWithShell(&l.sys)
	}
	pid, err := sh.start(l)
	if err != nil {
		return 0, err
	}
	sh.restore(c.undo) // the redirections were the program's alone
	c.undo = nil
	result := sh.await(pid, standsIn || sh.forwarding)
	if result.Signaled() && standsIn {
		sh.proc.death = result.Signal()
	} else if !sh.inPipeline && sh.flow != flowStop {
		sh.reportDeath(pid, result, strings.Join(c.argv, " "))
	}
	return statusFrom(result), nil
}

func (sh *Shell) start(l *launch) (pid int, err error) {
	attr := &syscall.ProcAttr{Env: l.env, Sys: &l.sys}
	if !sh.folder.current {
		attr.Dir = sh.dir()
	}
	if attr.Files, err = sh.fds.forChild(); err != nil {
		return 0, err
	}
	if l.handoff != nil {
		stop, err := sh.proc.stopFile()
		if err != nil {
			return 0, err
		}
		letter, err := l.handoff.attach(&attr.Files, stop)
		if err != nil {
			return 0, err
		}
		defer closeFD(letter)
	}
	forkExec := syscall.ForkExec
	if l.watcher != nil {
		forkExec = l.watcher.Start
	}
	err = sh.withIgnored(func() error {
		return sh.proc.withUmask(sh.umask, func() (err error) {
			pid, err = forkExec(l.path, l.argv, attr)
			return err
		})
	})
	return pid, err
}

// await waits for a program in the foreground.
func (sh *Shell) await(pid int, forward bool) (result unix.WaitStatus) {
	p := sh.proc
	forget := p.signals.track(pid, forward)
	mayTrap := sh.isRoot() && sh.trapsSignals()
	resume := sh.park()
	p.watchSignals()
	for result = waitFor(pid, p.interactive); result.Stopped(); result = waitFor(pid, true) {
		_ = unix.Kill(pid, unix.SIGCONT) // part of a substitution, which Ctrl-Z cannot suspend
	}
	if mayTrap || result.Signaled() {
		p.flushSignals()
	}
	if forget() && result.Signal() == unix.SIGINT {
		p.signals.mu.Lock()
		clear(p.signals.children)
		p.signals.mu.Unlock()
		p.deliver(unix.SIGINT)
	}
	resume()
	sh.status = statusFrom(result)
	sh.collectStops()
	return result
}

func waitFor(pid int, orStop bool) (result unix.WaitStatus) {
	flags := 0
	if orStop {
		flags = unix.WUNTRACED
	}
	for {
		if _, err := unix.Wait4(pid, &result, flags, nil); !errors.Is(err, unix.EINTR) {
			return result
		}
	}
}

func statusFrom(result unix.WaitStatus) int {
	switch {
	case result.Signaled():
		return 128 + int(result.Signal())
	case result.Stopped():
		return 128 + int(result.StopSignal())
	}
	return result.ExitStatus()
}

func (sh *Shell) reportDeath(pid int, result unix.WaitStatus, text string) {
	if !result.Signaled() || result.Signal() == unix.SIGINT || result.Signal() == unix.SIGPIPE {
		return
	}
	core := ""
	if result.CoreDump() {
		core = "(core dumped) "
	}
	if cause := causeOfDeath(result.Signal()); result.Signal() == unix.SIGTERM || sh.proc.interactive {
		sh.printError(strings.TrimSpace(cause+" "+core) + "\n")
	} else {
		sh.warn("%5d %-24s%s%s", pid, cause, core, text)
	}
}
