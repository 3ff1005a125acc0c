package interp

import (
	"slices"
	"strconv"
)

func init() {
	succeed := func(*Shell, []string) int { return 0 }
	define(":", succeed)
	define("true", succeed)
	define("false", func(*Shell, []string) int { return 1 })
	define("break", func(sh *Shell, args []string) int { return sh.leaveLoops(flowBreak, args) })
	define("continue", func(sh *Shell, args []string) int { return sh.leaveLoops(flowContinue, args) })
	define("return", returnBuiltin)
	define("exit", exit)
	define("logout", logout)
	define("shift", shift)
	define("caller", caller)
}

// count reads the one optional number of break, exit and their kin.
func (sh *Shell) count(args []string, fallback int) (n int, ok bool) {
	if args = skipDashes(args); len(args) == 0 {
		return fallback, true
	}
	if n, ok = parseInteger(args[0]); !ok {
		sh.fail(2, "%s: numeric argument required%s", args[0], encodingHint(args[0]))
	} else if len(args) > 1 {
		if sh.abandon("%s: too many arguments", sh.builtin); sh.proc.mode == 'c' {
			sh.flow = flowExit
		}
		return 0, false
	}
	return n, ok
}

func (sh *Shell) leaveLoops(how flow, args []string) int {
	if sh.loops == 0 {
		if !sh.is(optPosix) {
			sh.fail(0, "only meaningful in a `for', `while', or `until' loop")
		}
		return 0
	}
	n, ok := sh.count(args, 1)
	switch {
	case sh.flow != flowOn:
	case !ok:
		sh.leave(128 | sh.status)
	case n <= 0:
		sh.flow, sh.flowLevels, sh.status = flowBreak, sh.loops, sh.fail(1, "%d: loop count out of range", n)
	default:
		sh.flow, sh.flowLevels, sh.status = how, min(n, sh.loops), 0
	}
	return sh.status
}

func returnBuiltin(sh *Shell, args []string) int {
	n, ok := sh.count(args, sh.status)
	if !slices.ContainsFunc(sh.frames, func(f frame) bool {
		return f.kind == FrameFunction || f.kind == FrameSource || f.kind == FrameStartup
	}) {
		return sh.fail(2, "can only `return' from a function or sourced script")
	}
	if !ok {
		n = 2
	}
	if sh.flow == flowOn {
		sh.flow, sh.status = flowReturn, n&0xff
	}
	return sh.status
}

func exit(sh *Shell, args []string) int {
	last := sh.status
	if sh.exiting {
		last = sh.trapEntry
	}
	if sh.proc.interactive && sh.isRoot() && sh.proc.mode == 's' && sh.file == "" && !sh.exiting {
		sh.printError("exit\n")
	}
	n, ok := sh.count(args, last)
	if sh.flow != flowOn {
		return sh.status
	}
	if !ok {
		n = 2
	}
	return sh.leave(n & 0xff)
}

func logout(sh *Shell, args []string) int {
	if !sh.is(optLoginShell) {
		return sh.fail(1, "not login shell: use `exit'")
	}
	return exit(sh, args)
}

func shift(sh *Shell, args []string) int {
	n, ok := sh.count(args, 1)
	switch {
	case !ok:
		return 1
	case n < 0 || n > len(sh.params) && sh.is(optShiftVerbose):
		return sh.fail(1, "%d: shift count out of range", n)
	case n > len(sh.params):
		return 1
	}
	sh.setParams(sh.params[n:])
	return 0
}

func caller(sh *Shell, args []string) int {
	stack := sh.callStack()
	n, ok := sh.count(args, 0)
	switch {
	case !ok:
		return 2
	case len(args) == 0 && len(stack) == 1:
		return sh.print(strconv.Itoa(stack[0].callerLine) + " NULL\n")
	case n < 0 || n >= len(stack)-1:
		return 1
	case len(args) == 0:
		return sh.print(strconv.Itoa(stack[0].callerLine) + " " + stack[1].file + "\n")
	}
	return sh.print(strconv.Itoa(stack[n].callerLine) + " " + stack[n+1].name + " " + stack[n+1].file + "\n")
}
