package interp

import (
	"strconv"

	"golang.org/x/sys/unix"
	"mvdan.cc/sh/v3/syntax"
)

// background is lowered because the Runner's jobs are goroutines, which have no
// process id and die with the shell.
func (l lowerer) background(stmt *syntax.Stmt) func(*Shell) int {
	foreground := *stmt
	foreground.Background, foreground.Semicolon = false, syntax.Pos{}
	body, text := l.block(&foreground), l.text.Command(&foreground)
	return func(sh *Shell) int {
		sub := sh.subshell()
		if _, simple := stmt.Cmd.(*syntax.CallExpr); simple {
			sub.removeTrap(trapErr) // as bash would have replaced the subshell
		}
		if !sh.is(optMonitor) {
			sub.traps.own()["INT"], sub.traps.own()["QUIT"] = "", ""
			if sub.fds.get(0) == sh.proc.stdin {
				if null, err := sub.open("/dev/null", unix.O_RDONLY); err == nil {
					sub.fds.replace(0, null).release()
				}
			}
		}
		j := sh.startJob(sub, body, text)
		if j == nil {
			return 1
		}
		if sh.controlsJobs() {
			sh.printError("[" + strconv.Itoa(j.number) + "] " + strconv.Itoa(j.pid) + "\n")
		}
		return 0
	}
}

// coproc is lowered because the Runner has none.
func (l lowerer) coproc(c *syntax.CoprocClause) func(*Shell) int {
	name, body := "COPROC", l.block(c.Stmt)
	if c.Name != nil {
		name = c.Name.Lit()
	}
	return func(sh *Shell) int {
		sub := sh.subshell()
		from, ok := sh.connect(sub, 1)
		to, ok2 := sh.connect(sub, 0)
		if !ok || !ok2 {
			sub.fds.release()
			return 1
		}
		sh.fds.get(from).private, sh.fds.get(to).private = true, true
		j := sh.startJob(sub, body, "coproc "+name+" "+l.text.Command(c.Stmt))
		if j == nil {
			return 1
		}
		sh.setList(name, []string{strconv.Itoa(from), strconv.Itoa(to)})
		sh.set(name+"_PID", strconv.Itoa(j.pid))
		return 0
	}
}

// connect joins sub's standard input or output to a new descriptor of sh.
func (sh *Shell) connect(sub *Shell, subFD int) (fd int, ok bool) {
	ours, theirs, err := newPipe()
	if err != nil {
		sh.abandon("pipe error: %s", describe(err))
		return 0, false
	}
	if subFD == 0 {
		ours, theirs = theirs, ours
	}
	sub.fds.replace(subFD, theirs).release()
	fd = 63
	for fd > 9 && sh.fds.get(fd) != nil {
		fd--
	}
	if fd == 9 {
		fd = sh.fds.free(64)
	}
	sh.fds.replace(fd, ours)
	return fd, true
}
