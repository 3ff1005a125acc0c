package interp

import "strings"

// stop ends the command line in every shell of this process, and in those above it.
func (sh *Shell) stop(message string) {
	sh.proc.announce(message, sh.stopsSeen)
	sh.flow, sh.status = flowStop, StopStatus
}

// announce prints a stop, unless another part of the line has been stopped since seen.
func (p *process) announce(message string, seen int32) {
	if !p.stops.CompareAndSwap(seen, seen+1) || message == "" {
		return
	}
	message = strings.TrimSuffix(message, "\n") + "\n"
	if p.parentStop >= 0 && ReportStop(p.parentStop, message) {
		return
	}
	fd := 2
	if p.stderr != nil {
		fd = p.stderr.fd
	}
	_ = writeAll(fd, message) // the status says it too
}

func (p *process) stopFile() (fd int, err error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.ownStop < 0 {
		p.ownStop, err = newStopFile()
	}
	return p.ownStop, err
}

// collectStops learns of stops in other processes. A used stop file is replaced,
// so that the children of an EXIT trap can still run.
func (sh *Shell) collectStops() {
	p := sh.proc
	p.mu.Lock()
	message := ""
	if p.ownStop >= 0 {
		message = readWhole(p.ownStop)
	}
	if message != "" {
		// The descriptor stays open: another stage may be handing it to a child.
		p.usedStops, p.ownStop = append(p.usedStops, p.ownStop), -1
	}
	above := p.follows && readWhole(p.parentStop) != ""
	p.follows = p.follows && !above
	p.mu.Unlock()
	if above {
		p.stops.CompareAndSwap(sh.stopsSeen, sh.stopsSeen+1)
	}
	if message != "" {
		p.announce(message, sh.stopsSeen)
	}
	sh.attend()
}

// beginLine gives an interactive shell a clean slate, apart from the jobs of earlier lines.
func (sh *Shell) beginLine() {
	p := sh.proc
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, fd := range append(p.usedStops, p.ownStop) {
		if fd >= 0 {
			closeFD(fd)
		}
	}
	p.usedStops, p.ownStop = nil, -1
	sh.stopsSeen = p.stops.Load()
}
