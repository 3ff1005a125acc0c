package interp

import (
	"slices"

	"mvdan.cc/sh/v3/syntax"
)

// Subshells are lowered because the Runner's have no descriptors, traps, umask or limits of their own.

// needs says whether statements must have a process of their own.
type needs struct {
	process bool     // they ask for their process id or trap a signal
	calls   []string // commands that may be functions which do
}

func (b *block) needs() needs {
	b.needsOnce.Do(func() { b.needed = needsOf(b.stmts) })
	return b.needed
}

func needsOf(stmts []*syntax.Stmt) (n needs) {
	syntax.Walk(&syntax.File{Stmts: stmts}, func(node syntax.Node) bool {
		switch node := node.(type) {
		case *syntax.Subshell, *syntax.CmdSubst:
			return false
		case *syntax.Lit:
			n.process = n.process || node.Value == "BASHPID"
		case *syntax.CallExpr:
			if len(node.Args) > 0 {
				n.calls = append(n.calls, node.Args[0].Lit())
			}
			if len(node.Args) > 2 && node.Args[0].Lit() == "trap" {
				n.process = n.process || slices.ContainsFunc(node.Args[2:], func(w *syntax.Word) bool {
					name, _ := trapName(w.Lit())
					return signalNamed(name) != 0
				})
			}
		}
		return !n.process
	})
	return n
}

// needsProcess follows calls into the functions that are defined now.
func (sh *Shell) needsProcess(n needs, seen map[*function]bool) bool {
	return n.process || slices.ContainsFunc(n.calls, func(name string) bool {
		f := sh.functions.all[name]
		if f == nil || seen[f] {
			return false
		}
		seen[f] = true
		return f.body() != nil && sh.needsProcess(f.body().needs(), seen)
	})
}

// runAsSubshell runs body in sub, a fresh subshell, and finishes it.
func (sub *Shell) runAsSubshell(body *block) int {
	if sub.needsProcess(body.needs(), map[*function]bool{}) {
		defer sub.fds.release()
		return sub.runForked(body)
	}
	sub.run(body)
	return sub.finish()
}

func (l lowerer) subshell(c *syntax.Subshell) func(*Shell) int {
	body := l.block(c.Stmts...)
	return func(sh *Shell) int {
		sub := sh.subshell()
		sub.jobs = nil
		if sh.controlsJobs() {
			status, _ := sh.runForegroundJob(sub, body)
			return status
		}
		defer sh.park()()
		return sub.runAsSubshell(body)
	}
}
