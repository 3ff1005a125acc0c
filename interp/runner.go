package interp

import (
	"context"
	"errors"
	"strings"

	"mvdan.cc/sh/v3/expand"
	runner "mvdan.cc/sh/v3/interp"
	"mvdan.cc/sh/v3/syntax"
)

// maxNesting bounds recursion through functions, eval and source, where bash would crash.
const maxNesting = 4000

// run has the Runner interpret a block, and returns its status.
func (sh *Shell) run(b *block) int {
	if sh.halted() {
		return sh.status
	}
	if len(b.stmts) == 0 {
		sh.status = 0
		return 0
	}
	if sh.nesting >= maxNesting {
		sh.fatal("maximum nesting level exceeded (%d)", maxNesting)
		return sh.status
	}
	b.once.Do(b.lower)
	sh.nesting++
	outer := sh.block
	sh.block, sh.entered = b, true
	err := sh.ownRunner().Run(context.Background(), b.root)
	sh.block, sh.entered = outer, false
	sh.nesting--
	sh.stale = err != nil || sh.runner.Exited()
	if sh.flow != flowOn {
		return sh.status
	}
	status, ok := errors.AsType[runner.ExitStatus](err)
	if err != nil && !ok {
		sh.abandon("%v", err)
	} else if sh.status = int(status); sh.runner.Exited() {
		sh.flow = flowAbandon
	}
	return sh.status
}

func (sh *Shell) halted() bool { return sh.flow != flowOn || sh.is(optNoexec) && !sh.proc.interactive }

// ownRunner gives each Shell a new Runner. Runner.Subshell would copy every variable.
func (sh *Shell) ownRunner() *runner.Runner {
	if sh.runner != nil {
		return sh.runner
	}
	// None of these options can fail.
	r, _ := runner.New(
		runner.Env(runnerEnv{sh}),
		runner.ExecHandlers(func(runner.ExecHandlerFunc) runner.ExecHandlerFunc { return sh.handle }),
		func(r *runner.Runner) error { r.Dir = "/"; return nil },
	)
	r.Reset()
	_ = runner.StdIO(nil, runnerOutput{sh, 1}, runnerOutput{sh, 2})(r)
	r.Params = sh.params
	sh.runner = r
	return r
}

// handle is the Runner's exec handler: every lowered call arrives here.
func (sh *Shell) handle(ctx context.Context, args []string) error {
	hc := runner.HandlerCtx(ctx)
	if !sh.entered {
		sh.status = hc.LastExitStatus
	}
	sh.entered, sh.handler, sh.expanded = false, ctx, args[1:]
	status := sh.execute(sh.block.steps[hc.Pos.Offset()])
	if sh.stale && sh.flow == flowOn {
		// A nested Run leaves its outcome in the Runner, which takes it for this call's.
		sh.stale = sh.runner.Run(context.Background(), &syntax.Block{}) != nil
	}
	switch {
	case sh.flow != flowOn:
		return runner.Exit(status)
	case status != 0:
		return runner.ExitStatus(status)
	}
	return nil
}

// execute runs one step, with what bash does around each command.
func (sh *Shell) execute(s *step) int {
	if sh.attend(); sh.halted() {
		return sh.status
	}
	sh.enter(s)
	// ! shields the commands within it only if errexit is already on.
	tested := s.use == useTested || s.use == useNegated && sh.is(optErrexit)
	if tested {
		sh.tested++
	}
	open := len(sh.temporary)
	_, trapped := sh.traps.all[trapErr]
	status := s.run(sh)
	sh.closeTemporary(open)
	if sh.flow == flowOn {
		sh.status = status
		if s.kind == stepCommand {
			sh.pipeStatus = append(sh.pipeStatus[:0], status)
		}
		sh.attend()
		if status != 0 && s.kind != stepCompound && s.use == usePlain {
			sh.line = s.line
			sh.failed(trapped)
		}
	}
	if tested {
		sh.tested--
	}
	return sh.status
}

func (sh *Shell) enter(s *step) {
	if sh.line = s.line; !sh.inTrap {
		sh.step = s
	}
}

// failed applies the ERR trap and errexit to a command that has just failed.
func (sh *Shell) failed(trapped bool) {
	if sh.tested > 0 || sh.flow != flowOn {
		return
	}
	if trapped {
		sh.runShellTrap(trapErr)
	}
	if sh.is(optErrexit) && sh.flow == flowOn {
		sh.flow = flowExit
	}
}

// runnerBuiltin runs one of the builtins that the Runner gets right.
func (sh *Shell) runnerBuiltin(args ...string) int {
	if runner.HandlerCtx(sh.handler).Builtin(sh.handler, args) != nil {
		return 1
	}
	return 0
}

func (sh *Shell) setParams(params []string) {
	if sh.params = params; sh.runner != nil {
		sh.runner.Params = params
	}
}

// runnerEnv shows the Shell's variables to the Runner, which never writes any.
type runnerEnv struct{ sh *Shell }

// largeValue is the size from which a value could take a command past the Runner's limit on expansions.
const largeValue = 1 << 20

func (e runnerEnv) Get(name string) expand.Variable {
	if e.sh.runner == nil {
		// Reset sets HOME, IFS and others unless they are there and read-only.
		return expand.Variable{Set: true, Kind: expand.String, ReadOnly: true}
	}
	if name == "IFS" || name == "PWD" {
		return expand.Variable{} // read for splitting and globbing, which plain words never need
	}
	v := e.sh.vars.find(name)
	if v == nil || !v.set || !v.plain() || len(v.text) > largeValue {
		e.sh.declined = e.sh.declined || v != nil || e.sh.is(optNounset)
		return expand.Variable{}
	}
	return expand.Variable{Set: true, Kind: expand.String, Str: v.text}
}

// Each lists nothing, because Run copies whatever it lists at every call.
func (runnerEnv) Each(func(string, expand.Variable) bool) {}

type runnerOutput struct {
	sh *Shell
	fd int
}

func (o runnerOutput) Write(p []byte) (int, error) {
	if o.fd == 2 {
		o.sh.warn("%s", strings.TrimSuffix(string(p), "\n"))
		return len(p), nil
	}
	return len(p), o.sh.write(o.fd, string(p))
}
