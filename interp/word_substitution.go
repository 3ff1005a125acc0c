package interp

import (
	"strconv"
	"strings"

	"golang.org/x/sys/unix"
	"mvdan.cc/sh/v3/syntax"
)

// A commandSubstitution is $(…).
type commandSubstitution struct {
	body   *block
	file   word // set for $(<file)
	quoted bool
}

func (l lowerer) commandSubstitution(c *syntax.CmdSubst, quoted bool) part {
	if len(c.Stmts) == 1 && c.Stmts[0].Cmd == nil && len(c.Stmts[0].Redirs) == 1 {
		if r := c.Stmts[0].Redirs[0]; r.Op == syntax.RdrIn && r.N == nil {
			return &commandSubstitution{file: l.word(r.Word, unquoted), quoted: quoted}
		}
	}
	if c.Backquotes { // their text has a layer of backslashes more
		l = l.detached()
	}
	return &commandSubstitution{body: l.block(c.Stmts...), quoted: quoted}
}

// maxSubstitutions is how many of the latest ones the gate can look at.
const maxSubstitutions = 16

func (c *commandSubstitution) expand(e *expansion) {
	sh := e.sh
	if sh.flow != flowOn {
		return
	}
	var output string
	var writers [][]string
	if c.file != nil {
		output, sh.substStatus = sh.contents(c.file)
	} else {
		output, writers, sh.substStatus = sh.capture(c.body)
	}
	if sh.attend(); sh.flow != flowOn {
		return
	}
	sh.status = sh.substStatus
	if strings.IndexByte(output, 0) >= 0 {
		sh.warn("warning: command substitution: ignored null byte in input")
		output = strings.ReplaceAll(output, "\x00", "")
	}
	output = strings.TrimRight(output, "\n")
	sh.remember(Substitution{output, writers})
	e.addValue(output, c.quoted)
}

func (sh *Shell) remember(s Substitution) {
	if len(s.Writers) > 0 {
		sh.substitutions = append(sh.substitutions[max(0, len(sh.substitutions)-maxSubstitutions+1):], s)
	}
}

func (sh *Shell) capture(body *block) (output string, writers [][]string, status int) {
	sink := newCapture()
	sub := sh.subshell()
	sub.fds.replace(1, sink.retain()).release()
	sub.pushFrame(FrameSubstitution, "", sh.file)
	sub.traceUp++
	if !sh.is(optInheritErrexit) && !sh.is(optPosix) {
		sub.options.set(optErrexit, false)
	}
	sub.options.set(optVerbose, false)
	resume := sh.park()
	status = sub.runAsSubshell(body)
	sink.release()
	output, complete := sink.capture.result()
	resume()
	if !complete {
		sh.abandon("command substitution: output is larger than %d MiB", maxValue>>20)
	}
	return output, sink.feed.describe().Writers, status
}

func (sh *Shell) contents(name word) (text string, status int) {
	plan, ok := sh.plan([]*redirect{{op: syntax.RdrIn, target: fieldWord{word: name}}})
	if !ok || !sh.admitRedirections(plan) {
		return "", 1
	}
	f, err := sh.open(plan[0].target, unix.O_RDONLY)
	if err == nil {
		defer f.release()
		text, err = sh.readAll(f)
	}
	if err != nil {
		sh.warn("%s: %s", plan[0].target, describe(err))
		return "", 1
	}
	return text, 0
}

// A processSubstitution is <(…) or >(…). It is a process, since it can outlive the shell.
type processSubstitution struct {
	body *block
	fd   int // which of the process's descriptors the pipe is
}

func (l lowerer) processSubstitution(c *syntax.ProcSubst) part {
	if c.Op == syntax.CmdIn {
		return &processSubstitution{l.block(c.Stmts...), 1}
	}
	return &processSubstitution{l.block(c.Stmts...), 0}
}

func (p *processSubstitution) expand(e *expansion) {
	sh := e.sh
	if sh.flow != flowOn {
		return
	}
	sub := sh.subshell()
	sub.pushFrame(FrameSubstitution, "", sh.file)
	sub.traceUp++
	fd, ok := sh.connect(sub, p.fd)
	if !ok {
		sub.fds.release()
		return
	}
	sh.temporary = append(sh.temporary, fd)
	path := "/dev/fd/" + strconv.Itoa(fd)
	if p.fd == 1 {
		writers := sh.foreseeWriters(p.body)
		sh.fds.get(fd).feed.foresee(writers)
		sh.remember(Substitution{path, writers})
	}
	sh.startJob(sub, p.body, "")
	e.addValue(path, true)
}

// foreseeWriters lists the commands of a block that will run in another process,
// with the words that can be expanded here without any effect.
func (sh *Shell) foreseeWriters(b *block) (writers [][]string) {
	for node := range syntax.Preorder(&syntax.File{Stmts: b.stmts}) {
		call, ok := node.(*syntax.CallExpr)
		if !ok || len(call.Args) == 0 {
			continue
		}
		var argv []string
		for _, w := range call.Args {
			argv = append(argv, sh.peek(lowerer{}.word(w, unquoted)))
		}
		writers = append(writers, argv)
	}
	return writers
}

func (sh *Shell) peek(w word) (text string) {
	for _, p := range w {
		switch p := p.(type) {
		case *literal:
			text += p.text
		case *tilde:
			text += sh.home(p.user)
		case *parameter:
			if p.bare {
				value, _ := sh.scalar(p.name)
				text += value
			}
		}
	}
	return text
}

func (sh *Shell) closeTemporary(keep int) {
	if len(sh.temporary) <= keep {
		return
	}
	for _, fd := range sh.temporary[keep:] {
		sh.fds.replace(fd, nil).release()
	}
	sh.temporary = sh.temporary[:keep]
}
