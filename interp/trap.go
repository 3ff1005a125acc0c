package interp

import (
	"maps"
	"slices"
	"strings"

	"gshell/interp/quote"
)

// The events that can be trapped besides signals.
const (
	trapExit   = "EXIT"
	trapErr    = "ERR"
	trapDebug  = "DEBUG"
	trapReturn = "RETURN"
)

func init() { define("trap", trap) }

func trap(sh *Shell, args []string) int {
	flags, args, ok := sh.flags(args, "lp")
	switch {
	case !ok:
		return 2
	case flags.has('l'):
		return sh.print(signalTable())
	case flags.has('p') || len(args) == 0:
		return sh.listTraps(args)
	}
	action, specs := args[0], args[1:]
	if _, isSignal := trapName(action); isNumber(action) && isSignal || len(args) == 1 && isSignal {
		action, specs = "-", args
	} else if len(args) == 1 {
		return sh.usage("trap [-lp] [[arg] signal_spec ...]")
	}
	status := 0
	sh.parentTraps = nil
	for _, spec := range specs {
		switch name, ok := trapName(spec); {
		case !ok:
			status = sh.fail(1, "%s: invalid signal specification", spec)
		case slices.Contains(sh.proc.ignoredAtStart, name):
		case action == "-":
			sh.removeTrap(name)
		default:
			sh.traps.own()[name] = action
		}
	}
	sh.applyTraps()
	return status
}

func (sh *Shell) listTraps(specs []string) int {
	traps := sh.traps.all
	if sh.parentTraps != nil {
		traps = sh.parentTraps
	}
	if len(specs) == 0 {
		rank := func(name string) int {
			if sig := signalNamed(name); sig != 0 || name == trapExit {
				return int(sig)
			}
			return maxSignal + int(name[0])
		}
		specs = slices.SortedFunc(maps.Keys(traps), func(a, b string) int { return rank(a) - rank(b) })
	}
	status := 0
	var b strings.Builder
	for _, spec := range specs {
		name, ok := trapName(spec)
		if !ok {
			status = sh.fail(1, "%s: invalid signal specification", spec)
		} else if action, set := traps[name]; set {
			if signalNamed(name) != 0 && !sh.is(optPosix) {
				name = "SIG" + name
			}
			b.WriteString("trap -- " + quote.Single(action) + " " + name + "\n")
		}
	}
	return max(sh.print(b.String()), status)
}

func (sh *Shell) removeTrap(name string) {
	if _, set := sh.traps.all[name]; set {
		delete(sh.traps.own(), name)
	}
}

// inherits reports whether functions and subshells get one of the ERR, DEBUG and RETURN traps.
func (sh *Shell) inherits(name string) bool {
	if name == trapErr {
		return sh.is(optErrtrace)
	}
	return (name == trapDebug || name == trapReturn) && sh.is(optFunctrace)
}

// resetTraps leaves a new subshell only the traps that it inherits.
func (sh *Shell) resetTraps() {
	if len(sh.traps.all) == 0 {
		return
	}
	if sh.parentTraps == nil {
		sh.parentTraps = sh.traps.all
	}
	maps.DeleteFunc(sh.traps.own(), func(name, action string) bool { return action != "" && !sh.inherits(name) })
}

// hideTraps takes away the traps that a function does not inherit.
func (sh *Shell) hideTraps(traced bool) (hidden map[string]string) {
	for name, action := range sh.traps.all {
		if (name == trapErr || (name == trapDebug || name == trapReturn) && !traced) && !sh.inherits(name) {
			if hidden == nil {
				hidden = map[string]string{}
			}
			hidden[name] = action
		}
	}
	for name := range hidden {
		sh.removeTrap(name)
	}
	return hidden
}

func (sh *Shell) restoreTraps(hidden map[string]string) {
	for name, action := range hidden {
		if _, set := sh.traps.all[name]; !set {
			sh.traps.own()[name] = action
		}
	}
}

// debugTrap runs the DEBUG trap, and reports whether there was one.
func (sh *Shell) debugTrap() bool { return len(sh.traps.all) > 0 && sh.runShellTrap(trapDebug) }

func (sh *Shell) runShellTrap(name string) bool {
	action := sh.traps.all[name]
	if action == "" || sh.flow != flowOn || sh.inTrap && sh.runningTrap(name) {
		return false
	}
	sh.runTrap(name, action)
	return true
}

func (sh *Shell) runningTrap(name string) bool {
	return slices.ContainsFunc(sh.frames, func(f frame) bool { return f.kind == FrameTrap && f.name == name })
}

// runTrap leaves $? and its kin as they were, unless the action leaves the shell or a function.
func (sh *Shell) runTrap(name, action string) {
	status, pipeStatus, last := sh.status, slices.Clone(sh.pipeStatus), sh.lastArgument
	inTrap, entry, tested := sh.inTrap, sh.trapEntry, sh.tested
	sh.inTrap, sh.trapEntry, sh.tested = true, status, 0
	sh.pushFrame(FrameTrap, name, sh.file)
	first := sh.line
	if name == trapExit || signalNamed(name) != 0 {
		first = 1
	}
	sh.interpretText(action, first, "trap: ")
	sh.popFrame()
	sh.inTrap, sh.trapEntry, sh.tested = inTrap, entry, tested
	if sh.flow == flowOn || sh.flow == flowAbandon {
		sh.flow, sh.status, sh.pipeStatus, sh.lastArgument = flowOn, status, pipeStatus, last
	}
}

// runExitTrap runs even after a stop. Its commands meet the gate like any other.
func (sh *Shell) runExitTrap() {
	sh.giveWay()
	action := sh.traps.all[trapExit]
	if action == "" || sh.exiting {
		return
	}
	stopped := sh.flow == flowStop
	sh.exiting, sh.flow, sh.tail = true, flowOn, nil
	sh.stopsSeen = sh.proc.stops.Load()
	sh.runTrap(trapExit, action)
	if stopped {
		sh.flow, sh.status = flowStop, StopStatus
	}
}
