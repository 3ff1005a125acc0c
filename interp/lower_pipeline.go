package interp

import (
	"slices"
	"sync"
	"time"

	"mvdan.cc/sh/v3/syntax"
)

// pipeline is lowered because the Runner has no PIPESTATUS, and its builtins ignore a closed pipe.
func (l lowerer) pipeline(stmt *syntax.Stmt) func(*Shell) int {
	whole := &syntax.Stmt{Cmd: stmt.Cmd, Position: stmt.Cmd.Pos()}
	var stages []*block
	for _, stage := range pipelineStages(whole) {
		stages = append(stages, l.block(stage))
	}
	return func(sh *Shell) int {
		if sh.controlsJobs() {
			status, statuses := sh.runForegroundJob(sh.subshell(), l.block(whole))
			sh.pipeStatus = statuses
			return status
		}
		statuses := sh.runStages(stages, sh.tail == stmt && sh.proc.forked)
		sh.pipeStatus = statuses
		for _, status := range slices.Backward(statuses) {
			if status != 0 || !sh.is(optPipefail) {
				return status
			}
		}
		return 0
	}
}

func pipelineStages(stmt *syntax.Stmt) []*syntax.Stmt {
	c, ok := stmt.Cmd.(*syntax.BinaryCmd)
	if !ok || c.Op != syntax.Pipe && c.Op != syntax.PipeAll || stmt.Negated || len(stmt.Redirs) > 0 {
		return []*syntax.Stmt{stmt}
	}
	stages := pipelineStages(c.X)
	if c.Op == syntax.PipeAll {
		last := *stages[len(stages)-1]
		last.Redirs = append(slices.Clip(last.Redirs), &syntax.Redirect{
			Op: syntax.DplOut, N: &syntax.Lit{Value: "2"},
			Word: &syntax.Word{Parts: []syntax.WordPart{&syntax.Lit{Value: "1"}}},
		})
		stages[len(stages)-1] = &last
	}
	return append(stages, pipelineStages(c.Y)...)
}

const headStart = 20 * time.Millisecond

func (sh *Shell) runStages(stages []*block, forwarding bool) []int {
	statuses := make([]int, len(stages))
	last := len(stages) - 1
	subs := make([]*Shell, 0, len(stages))
	lastpipe := sh.is(optLastpipe) && !sh.is(optMonitor)
	var input *file
	for i, stage := range stages {
		if i == last && lastpipe {
			break
		}
		sub := sh.stage(stage)
		sub.forwarding = forwarding
		if lastpipe { // the last stage may move the process
			sub.folder.physical, sub.folder.current = sub.dir(), false
		}
		subs = append(subs, sub)
		if input != nil {
			sub.fds.replace(0, input).release()
		}
		if i == last {
			break
		}
		reader, writer, err := newPipe()
		if err != nil {
			for _, sub := range subs {
				sub.fds.release()
			}
			sh.abandon("pipe error: %s", describe(err))
			return statuses
		}
		sub.fds.replace(1, writer).release()
		input = reader
	}

	run := func(i int) {
		if i > 0 {
			// In bash an earlier stage has a head start, so a quick echo is not killed by a reader that has left.
			input := subs[i].fds.get(0).retain()
			defer input.release()
			defer input.feed.await(time.Now().Add(headStart))
		}
		statuses[i] = subs[i].runAsSubshell(stages[i])
	}
	var running sync.WaitGroup
	for i := range last {
		running.Go(func() { run(i) })
	}
	if lastpipe {
		sh.disown()
		undo := []replaced{{0, sh.fds.replace(0, input)}}
		statuses[last] = sh.run(stages[last])
		sh.restore(undo)
	}
	defer sh.park()()
	if !lastpipe {
		run(last)
	}
	running.Wait()
	return statuses
}

// stage makes the subshell for one stage. bash fires the traps of a simple command outside it.
func (sh *Shell) stage(b *block) *Shell {
	stmt := b.stmts[0]
	if _, simple := stmt.Cmd.(*syntax.CallExpr); !simple {
		return sh.subshell()
	}
	sh.enter(&step{stmt: stmt, text: b.text, line: b.line(stmt)})
	if sh.debugTrap() {
		defer sh.disown()
	}
	sub := sh.subshell()
	sub.inPipeline = true
	sub.removeTrap(trapDebug)
	sub.removeTrap(trapErr)
	return sub
}
