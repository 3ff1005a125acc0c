package interp

import (
	"cmp"
	"os"
	"slices"
	"strconv"

	"gshell/interp/parse"

	"golang.org/x/sys/unix"
	"mvdan.cc/sh/v3/syntax"
)

// Go cannot fork. A subshell that needs a process is a new gshell, which is sent
// the subshell's state and the source of what it is to run.

func (sub *Shell) forkLaunch(body *block, reportTo int) (*launch, error) {
	sub.proc.hasForked.Store(true)
	self, err := sub.proc.self()
	l := &launch{path: self, argv: os.Args[:1], env: append(os.Environ(), handoffVariable+"=1"), handoff: sub.newHandoff(roleFork, "")}
	line := sub.line
	if len(body.stmts) > 0 {
		line = body.line(body.stmts[0])
	}
	l.handoff.state.put(body.text.Statements(body.stmts))
	l.handoff.state.putNumbers(line, reportTo)
	sub.save(&l.handoff.state)
	return l, err
}

func (sub *Shell) fork(body *block, ownGroup bool) (pid int, ok bool) {
	l, err := sub.forkLaunch(body, -1)
	if err == nil {
		l.sys.Setpgid = ownGroup
		pid, err = sub.start(l)
	}
	if err != nil {
		sub.warn("fork: %s", describe(err))
	}
	return pid, err == nil
}

// runForked runs a subshell in a process of its own, and waits for it.
func (sub *Shell) runForked(body *block) int {
	pid, ok := sub.fork(body, false)
	if !ok {
		return 1
	}
	return statusFrom(sub.await(pid, sub.forwarding))
}

// beFork is the other side of fork.
func (sh *Shell) beFork(state fields) {
	source, line, reportTo := state.text(), state.number(), state.number()
	sh.load(&state)
	sh.proc.forked = true
	sh.applyTraps()
	report := sh.fds.get(reportTo)
	if report != nil {
		sh.fds.replace(reportTo, nil)
	}
	chunk, err := parse.All(source)
	stmts := chunk.Stmts
	if err != nil {
		sh.fatal("gshell cannot run this in a process of its own: %v", err)
		return
	}
	if len(stmts) == 1 {
		switch stmts[0].Cmd.(type) {
		case *syntax.BinaryCmd, *syntax.Block:
			sh.proc.stays = true
		}
	}
	for len(stmts) == 1 && len(stmts[0].Redirs) == 0 && !stmts[0].Negated && !stmts[0].Background {
		inner, ok := stmts[0].Cmd.(*syntax.Subshell)
		if !ok {
			break
		}
		stmts = inner.Stmts // this process is that subshell
	}
	if report == nil {
		sh.tail = lastCommand(stmts)
	}
	sh.run(lowerer{line - 1, chunk.Text}.block(stmts...))
	if report != nil {
		for _, status := range sh.pipeStatus {
			_, _ = unix.Write(report.fd, []byte{byte(status)}) // without it the parent has the overall status
		}
	}
}

// lastCommand is the command after which statements have nothing left to do.
func lastCommand(stmts []*syntax.Stmt) *syntax.Stmt {
	if len(stmts) == 0 {
		return nil
	}
	last := stmts[len(stmts)-1]
	if last.Negated || last.Background {
		return nil
	}
	switch c := last.Cmd.(type) {
	case *syntax.Block:
		if len(last.Redirs) == 0 {
			return lastCommand(c.Stmts)
		}
	case *syntax.BinaryCmd:
		if c.Op == syntax.AndStmt || c.Op == syntax.OrStmt {
			return lastCommand([]*syntax.Stmt{c.Y})
		}
	}
	return last
}

func (sh *Shell) save(f *fields) {
	p := sh.proc
	f.put(sh.name, sh.file, sh.lastArgument, sh.folder.logical, p.script)
	f.putNumbers(p.shellPID, int(p.mode), sh.status, sh.lastJob, sh.level, sh.tested, sh.traceUp, int(sh.epoch))
	f.putFlags(sh.options[:]...)
	f.putList(sh.params)
	f.putList(sh.folder.stack)
	f.putList(sh.disabled.names())
	f.putMap(sh.aliases.all)
	f.putMap(sh.traps.all)
	f.putLimits(sh.limits)
	f.putNumbers(len(sh.frames))
	for _, fr := range sh.frames {
		f.put(string(fr.kind), fr.name, fr.file, fr.callerFile, strconv.Itoa(fr.callerLine))
	}
	f.putNumbers(len(sh.functions.all))
	for name, fn := range sh.functions.all {
		f.put(name, fn.source(), fn.file, strconv.Itoa(fn.line))
		f.putNumbers(int(fn.attrs))
	}
	f.putNumbers(len(sh.vars.scopes))
	for _, s := range sh.vars.scopes {
		f.putNumbers(int(s.kind), len(s.all))
		for name, v := range s.all {
			f.put(name)
			v.save(f)
		}
	}
}

func (sh *Shell) load(f *fields) {
	p := sh.proc
	sh.name, sh.file, sh.lastArgument, sh.folder.logical, p.script = f.text(), f.text(), f.text(), f.text(), f.text()
	p.shellPID, p.mode, sh.status, sh.lastJob = f.number(), byte(f.number()), f.number(), f.number()
	sh.level, sh.tested, sh.traceUp, sh.epoch = f.number(), f.number(), f.number(), int64(f.number())
	for i := range sh.options {
		sh.options[i] = f.flag()
	}
	sh.options[optMonitor] = false
	sh.params, sh.folder.stack = f.list(), f.list()
	for _, name := range f.list() {
		sh.disabled.own()[name] = true
	}
	sh.aliases.all, sh.traps.all, sh.limits = f.table(), f.table(), f.limits()
	for range f.count() {
		sh.frames = append(sh.frames, frame{kind: FrameKind(f.text()), name: f.text(), file: f.text(), callerFile: f.text(), callerLine: f.number()})
	}
	for range f.count() {
		name, fn := f.text(), functionFromSource(f.text(), f.text(), f.number())
		fn.attrs = attributes(f.number())
		sh.functions.own()[name] = fn
	}
	for depth := range f.count() {
		if kind := scopeKind(f.number()); depth > 0 {
			sh.vars.push(kind)
		}
		for range f.count() {
			sh.vars.mutableAt(f.text(), depth).load(f)
		}
	}
	sh.attachDynamics(false)
}

func (v *variable) save(f *fields) {
	f.putNumbers(int(v.attrs))
	f.putFlags(v.set)
	f.put(v.text)
	var keys []string
	if v.has(attrAssociative) {
		keys = v.keys()
		slices.SortFunc(keys, func(a, b string) int { return cmp.Compare(v.table[a].order, v.table[b].order) })
	} else if v.has(attrIndexed) {
		keys = v.keys()
	}
	f.putNumbers(len(keys))
	for i, key := range keys {
		if v.has(attrAssociative) {
			f.put(key, v.table[key].value)
		} else {
			f.put(key, v.list[i])
		}
	}
}

func (v *variable) load(f *fields) {
	v.attrs, v.set, v.text = attributes(f.number()), f.flag(), f.text()
	for range f.count() {
		if v.has(attrAssociative) {
			v.putKey(f.text(), f.text())
		} else {
			v.putAt(max(f.number(), 0), f.text())
		}
	}
}
