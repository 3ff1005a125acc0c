package interp

import (
	"strconv"
	"strings"

	"gshell/interp/parse"

	"mvdan.cc/sh/v3/syntax"
)

// Arithmetic is lowered because bash expands an expression as text before it
// parses it: with x=1+2, $(($x*3)) is 7, and 9 in the Runner.

func (l lowerer) arithmetic(expr syntax.ArithmExpr) word {
	if expr == nil {
		return nil
	}
	return l.detached().parts(parse.Document(parse.Arithmetic(expr)), document)
}

type arithmeticExpansion struct {
	expression word
	quoted     bool
}

func (a *arithmeticExpansion) expand(e *expansion) {
	e.addValue(strconv.FormatInt(e.sh.evaluateWord(a.expression), 10), a.quoted)
}

func (l lowerer) arithmeticCommand(expr syntax.ArithmExpr) func(*Shell) int {
	expression := l.arithmetic(expr)
	return func(sh *Shell) int {
		n, ok := sh.evaluateCommand(expression)
		return statusOf(ok && n != 0)
	}
}

func statusOf(success bool) int {
	if success {
		return 0
	}
	return 1
}

// evaluateCommand evaluates ((…)), where an error only fails the command.
func (sh *Shell) evaluateCommand(expression word) (n int64, ok bool) {
	sh.debugTrap()
	text := sh.arithmeticText(expression)
	if sh.is(optXtrace) {
		sh.trace("(( " + strings.TrimSpace(text) + " ))")
	}
	n, err := sh.evaluate(text)
	if err != nil && sh.flow == flowOn {
		sh.warn("((: %v", err)
	}
	return n, err == nil && sh.flow == flowOn
}

func (sh *Shell) evaluateWord(expression word) int64 {
	return sh.evaluateOrAbandon(sh.arithmeticText(expression))
}

func (sh *Shell) evaluateOrAbandon(text string) int64 {
	n, err := sh.evaluate(text)
	if err != nil {
		sh.abandon("%v", err)
	}
	return n
}

func init() { define("let", let) }

func let(sh *Shell, args []string) int {
	if args = skipDashes(args); len(args) == 0 {
		return sh.fail(1, "expression expected")
	}
	var n int64
	for _, text := range args {
		var err error
		if n, err = sh.evaluate(text); err != nil {
			return sh.fail(1, "%v", err)
		}
	}
	return statusOf(n != 0)
}
