package interp

import (
	"strconv"
	"strings"
	"sync"

	"gshell/interp/parse"

	"mvdan.cc/sh/v3/syntax"
)

// A function is lowered because the Runner keeps no call frames, and so has no
// FUNCNAME, BASH_SOURCE, RETURN trap or origin for the gate.
type function struct {
	file  string
	line  int
	attrs attributes

	// A function that came from another process or from a listing is parsed when it is first needed.
	body   func() *block
	source func() string
}

func (l lowerer) function(c *syntax.FuncDecl) func(*Shell) int {
	if c.Name == nil { // the parser lets zsh's nameless function through
		return func(sh *Shell) int {
			sh.warn("syntax error near unexpected token `)'")
			return sh.leave(2)
		}
	}
	body := l.block(c.Body)
	source := sync.OnceValue(func() string { return l.text.Statements(body.stmts) })
	return func(sh *Shell) int {
		name := c.Name.Value
		if strings.ContainsAny(name, "$`'\"\\") {
			sh.warn("`%s': not a valid identifier", name)
			return 1
		}
		return sh.defineFunction(name, &function{file: sh.file, line: l.line(c.Body), body: func() *block { return body }, source: source})
	}
}

func (sh *Shell) defineFunction(name string, f *function) int {
	if old := sh.functions.all[name]; old != nil {
		f.attrs = old.attrs
	}
	if f.attrs&attrReadonly != 0 {
		sh.warn("%s: readonly function", name)
		return 1
	}
	if sh.is(optAllexport) {
		f.attrs |= attrExported
	}
	sh.functions.own()[name] = f
	return 0
}

// functionFromSource makes a function of the text of one compound command.
// Its body is nil if the text is anything else, so that no more than a body is ever run.
func functionFromSource(source, file string, line int) *function {
	return &function{file: file, line: line, source: func() string { return source }, body: sync.OnceValue(func() *block {
		chunk, err := parse.All("f() " + source)
		if err != nil || len(chunk.Stmts) != 1 {
			return nil
		}
		declaration, ok := parse.Regroup(chunk.Stmts[0]).Cmd.(*syntax.FuncDecl)
		if !ok {
			return nil
		}
		return lowerer{line - 1, chunk.Text}.block(declaration.Body)
	})}
}

func (f *function) listing(name string) string {
	if body := f.body(); body != nil {
		return body.text.Function(name, body.stmts[0])
	}
	return name + " () " + f.source()
}

func (sh *Shell) callFunction(f *function, argv []string) int {
	body := f.body()
	if body == nil {
		sh.warn("%s: syntax error in the function's definition", argv[0])
		return 2
	}
	if most, err := strconv.Atoi(sh.getOr("FUNCNEST", "0")); err == nil && most > 0 && sh.callDepth() >= most {
		sh.abandon("%s: maximum function nesting level exceeded (%d)", argv[0], most)
		return 1
	}
	params, loops := sh.params, sh.loops
	sh.setParams(argv[1:])
	sh.loops = 0
	sh.vars.push(scopeFunction)
	sh.pushFrame(FrameFunction, argv[0], f.file)
	hidden := sh.hideTraps(f.attrs&attrTraced != 0)

	sh.line = f.line
	sh.debugTrap()
	sh.run(body)
	sh.line = f.line
	sh.returned()

	sh.restoreTraps(hidden)
	if left := sh.popFrame(); left.options != nil {
		sh.options.restoreSet(*left.options)
	}
	sh.vars.pop()
	sh.loops = loops
	sh.setParams(params)
	return sh.status
}

// returned ends a function or a sourced file.
func (sh *Shell) returned() {
	if sh.flow == flowReturn {
		sh.flow = flowOn
	}
	sh.runShellTrap(trapReturn)
}
