package interp

import (
	"os"
	"os/signal"
	"slices"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// signals is how the process takes signals. Only the main shell has signal traps:
// a subshell that sets one is a process of its own.
type signals struct {
	once     sync.Once
	arrivals chan os.Signal
	flush    chan struct{}

	pending atomic.Uint64 // trapped signals that have arrived, as bits
	fatal   atomic.Int32

	mu          sync.Mutex
	trapped     uint64
	ignored     uint64
	cleansUp    bool         // there is an EXIT trap
	children    map[int]bool // programs in the foreground; true if signals are passed on to one
	interrupted bool         // SIGINT came while they ran
}

func (s *signals) interrupting() bool {
	return s.fatal.Load() != 0 || s.pending.Load()&(bit(unix.SIGHUP)|bit(unix.SIGINT)|bit(unix.SIGTERM)) != 0
}

func bit(sig syscall.Signal) uint64 { return 1 << (sig - 1) }

// lethal lists the signals that end a shell, but not all of which would end a Go program as they should.
var lethal = []syscall.Signal{unix.SIGHUP, unix.SIGINT, unix.SIGQUIT, unix.SIGTERM, unix.SIGUSR1, unix.SIGUSR2, unix.SIGALRM}

// watchSignals is put off until something needs it, because it starts two threads.
func (p *process) watchSignals() {
	s := &p.signals
	s.once.Do(func() {
		s.arrivals, s.flush = make(chan os.Signal, 64), make(chan struct{})
		var wanted []os.Signal
		for _, sig := range lethal {
			if !signal.Ignored(sig) {
				wanted = append(wanted, sig)
			}
		}
		signal.Notify(s.arrivals, wanted...)
		go func() {
			for {
				select {
				case sig := <-s.arrivals:
					p.deliver(sig.(syscall.Signal))
				case s.flush <- struct{}{}:
					for len(s.arrivals) > 0 {
						p.deliver((<-s.arrivals).(syscall.Signal))
					}
					s.flush <- struct{}{}
				}
			}
		}()
	})
}

// flushSignals returns once every signal that has already arrived is accounted for.
func (p *process) flushSignals() {
	p.watchSignals()
	p.flushing.Lock()
	defer p.flushing.Unlock()
	// Stop waits for the runtime to hand over the signals that it has queued.
	probe := make(chan os.Signal, 1)
	signal.Notify(probe, unix.SIGWINCH)
	signal.Stop(probe)
	<-p.signals.flush
	<-p.signals.flush
}

func (p *process) deliver(sig syscall.Signal) {
	s := &p.signals
	s.mu.Lock()
	defer s.mu.Unlock()
	passed := 0
	if s.trapped&bit(sig) == 0 && s.ignored&bit(sig) == 0 {
		for pid, forward := range s.children {
			if forward {
				passed++
				if sig != unix.SIGINT && sig != unix.SIGQUIT || !ownsKeyboard() {
					_ = unix.Kill(pid, sig) // it may just have ended
				}
			}
		}
	}
	switch {
	case s.ignored&bit(sig) != 0:
	case s.trapped&bit(sig) != 0 || p.interactive && sig == unix.SIGINT:
		s.pending.Or(bit(sig))
		p.broadcast()
	case passed > 0 && !p.forked: // the program stands for the shell, and decides
	case sig == unix.SIGINT && len(s.children) > 0:
		s.interrupted = true
	case sig == unix.SIGQUIT || !endsProcess(sig) || p.interactive && sig == unix.SIGTERM:
	case !s.cleansUp && !p.interactive:
		dieOf(sig)
	case s.fatal.CompareAndSwap(0, int32(sig)):
		go func() {
			p.busy.Lock()
			p.root.dying = true
			p.root.disown()
			p.root.flow = flowOn
			p.root.hangUp(sig)
			p.root.runExitTrap()
			dieOf(sig)
		}()
	}
}

func endsProcess(sig syscall.Signal) bool {
	switch sig {
	case unix.SIGCHLD, unix.SIGCONT, unix.SIGURG, unix.SIGWINCH, unix.SIGTSTP, unix.SIGTTIN, unix.SIGTTOU:
		return false
	}
	return true
}

// ownsKeyboard reports whether a terminal's Ctrl-C reaches this process group, and so its children too.
func ownsKeyboard() bool {
	fd, err := unix.Open("/dev/tty", unix.O_RDONLY|unix.O_CLOEXEC|unix.O_NONBLOCK, 0)
	if err != nil {
		return false
	}
	defer closeFD(fd)
	group, err := unix.IoctlGetInt(fd, unix.TIOCGPGRP)
	return err == nil && int(int32(group)) == unix.Getpgrp()
}

// dieOf ends the process by a signal, so that its parent can tell.
func dieOf(sig syscall.Signal) {
	_ = unix.Setrlimit(unix.RLIMIT_CORE, &unix.Rlimit{})
	if restoreDefault(sig) {
		_ = unix.Kill(os.Getpid(), sig)
		time.Sleep(time.Second)
	}
	os.Exit(128 + int(sig))
}

// killedBy ends a shell as if the kernel had sent it a signal.
func (sh *Shell) killedBy(sig syscall.Signal) int {
	if sh.isRoot() {
		sh.proc.death = sig
	}
	return sh.leave(128 + int(sig))
}

// giveWay never returns once a fatal signal has come: the signal's goroutine finishes the process.
func (sh *Shell) giveWay() {
	if sh.proc.signals.fatal.Load() != 0 && !sh.dying {
		sh.park()
		select {}
	}
}

// attend acts on stops and signals. It runs between commands.
func (sh *Shell) attend() {
	p := sh.proc
	sh.giveWay()
	if p.stops.Load() != sh.stopsSeen {
		sh.flow, sh.status = flowStop, StopStatus
	}
	pending := p.signals.pending.Load()
	if pending == 0 || sh.flow != flowOn {
		return
	}
	if !sh.isRoot() {
		if p.interactive && pending&bit(unix.SIGINT) != 0 {
			sh.flow, sh.status = flowInterrupt, 128+int(unix.SIGINT)
		}
		return
	}
	pending = p.signals.pending.Swap(0)
	for sig := syscall.Signal(1); pending != 0; sig, pending = sig+1, pending>>1 {
		if pending&1 == 0 {
			continue
		}
		if action, trapped := sh.traps.all[signalName(sig)]; trapped {
			sh.runTrap(signalName(sig), action)
		} else if sig == unix.SIGINT {
			sh.flow, sh.status = flowInterrupt, 128+int(sig)
		}
	}
}

// applyTraps makes the process take signals as the main shell's traps say.
func (sh *Shell) applyTraps() {
	if !sh.isRoot() {
		return
	}
	s := &sh.proc.signals
	trapped, ignored := sh.trapBits()
	_, cleansUp := sh.traps.all[trapExit]
	if trapped != 0 || cleansUp {
		sh.proc.watchSignals()
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	sh.proc.dispose(ignored, s.ignored&^ignored|trapped&^s.trapped)
	s.trapped, s.ignored, s.cleansUp = trapped, ignored, cleansUp
}

// keepIgnoring makes traps, which cannot be changed, of the signals that the shell was started ignoring.
func (sh *Shell) keepIgnoring() {
	p := sh.proc
	for _, sig := range lethal {
		if signal.Ignored(sig) {
			p.ignoredAtStart = append(p.ignoredAtStart, signalName(sig))
		}
	}
	if p.interactive {
		p.ignoredAtStart = slices.DeleteFunc(p.ignoredAtStart, func(name string) bool { return name != "HUP" })
	}
	for _, name := range p.ignoredAtStart {
		sh.traps.own()[name] = ""
	}
	sh.applyTraps()
}

func (sh *Shell) trapBits() (trapped, ignored uint64) {
	for name, action := range sh.traps.all {
		if sig := signalNamed(name); sig != 0 && action == "" {
			ignored |= bit(sig)
		} else if sig != 0 {
			trapped |= bit(sig)
		}
	}
	return trapped, ignored
}

func (sh *Shell) trapsSignals() bool {
	trapped, _ := sh.trapBits()
	return trapped != 0
}

// dispose ignores some signals, which children inherit, and catches others.
func (p *process) dispose(ignore, catch uint64) {
	for sig := syscall.Signal(1); sig <= maxSignal; sig++ {
		switch {
		case sig == unix.SIGCHLD && ignore&bit(sig) != 0: // wait4 would lose statuses
		case ignore&bit(sig) != 0:
			signal.Ignore(sig)
		case catch&bit(sig) != 0:
			p.watchSignals()
			signal.Notify(p.signals.arrivals, sig)
		}
	}
}

// withIgnored runs start with the signals ignored that a subshell ignores and the process does not.
func (sh *Shell) withIgnored(start func() error) error {
	p := sh.proc
	p.disposing.RLock()
	_, ignored := sh.trapBits()
	if ignored == 0 || sh.isRoot() {
		defer p.disposing.RUnlock()
		return start()
	}
	p.disposing.RUnlock()
	p.disposing.Lock()
	defer p.disposing.Unlock()
	p.watchSignals()
	p.signals.mu.Lock()
	ignored &^= p.signals.ignored
	p.signals.mu.Unlock()
	p.dispose(ignored, 0)
	defer p.dispose(0, ignored)
	return start()
}

// track notes a program in the foreground. The result forgets it, and says whether SIGINT came meanwhile.
func (s *signals) track(pid int, forward bool) (forget func() (interrupted bool)) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.children == nil {
		s.children = map[int]bool{}
	}
	s.children[pid] = forward
	return func() bool {
		s.mu.Lock()
		defer s.mu.Unlock()
		delete(s.children, pid)
		interrupted := s.interrupted
		s.interrupted = interrupted && len(s.children) > 0
		return interrupted
	}
}
