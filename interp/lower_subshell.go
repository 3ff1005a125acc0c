package interp

import (
	"slices"

	"mvdan.cc/sh/v3/syntax"
)

// Subshells are lowered because the Runner's have no descriptors, traps, umask or limits of their own.

// A subshellBody is what a subshell runs.
type subshellBody struct {
	*block
	isolated bool // it needs a process of its own
}

func (l lowerer) subshellBody(stmts ...*syntax.Stmt) subshellBody {
	return subshellBody{l.block(stmts...), needsProcess(stmts)}
}

// needsProcess reports whether statements ask for their process id or trap a signal.
func needsProcess(stmts []*syntax.Stmt) (needs bool) {
	syntax.Walk(&syntax.File{Stmts: stmts}, func(node syntax.Node) bool {
		switch node := node.(type) {
		case *syntax.Subshell, *syntax.CmdSubst:
			return false
		case *syntax.Lit:
			needs = needs || node.Value == "BASHPID"
		case *syntax.CallExpr:
			if len(node.Args) > 2 && node.Args[0].Lit() == "trap" {
				needs = needs || slices.ContainsFunc(node.Args[2:], func(w *syntax.Word) bool {
					name, _ := trapName(w.Lit())
					return signalNamed(name) != 0
				})
			}
		}
		return !needs
	})
	return needs
}

// runAsSubshell runs body in sub, a fresh subshell, and finishes it.
func (sub *Shell) runAsSubshell(body subshellBody) int {
	if body.isolated {
		defer sub.fds.release()
		return sub.runForked(body.block)
	}
	sub.run(body.block)
	return sub.finish()
}

func (l lowerer) subshell(c *syntax.Subshell) func(*Shell) int {
	body := l.subshellBody(c.Stmts...)
	return func(sh *Shell) int {
		sub := sh.subshell()
		sub.jobs = nil
		if sh.controlsJobs() {
			status, _ := sh.runForegroundJob(sub, body.block)
			return status
		}
		defer sh.park()()
		return sub.runAsSubshell(body)
	}
}
