package interp

import (
	"slices"

	"gshell/interp/glob"

	"mvdan.cc/sh/v3/syntax"
)

// caseClause is lowered because the Runner knows neither nocasematch nor most
// uses of !(…), and cannot expand the words that word.go takes over.
func (l lowerer) caseClause(c *syntax.CaseClause) func(*Shell) int {
	type item struct {
		patterns []word
		body     *block
		op       syntax.CaseOperator
	}
	subject := l.word(c.Word, unquoted)
	for _, p := range subject {
		if p, ok := p.(*parameter); ok {
			p.joinsByIFS = false
		}
	}
	items := make([]item, len(c.Items))
	for i, it := range c.Items {
		items[i] = item{body: l.block(it.Stmts...), op: it.Op}
		for _, pattern := range it.Patterns {
			items[i].patterns = append(items[i].patterns, l.word(pattern, unquoted))
		}
	}
	return func(sh *Shell) int {
		if sh.is(optXtrace) {
			sh.trace((&step{stmt: &syntax.Stmt{Cmd: c}, text: l.text}).header())
		}
		sh.debugTrap()
		text := sh.text(subject)
		matches := func(w word) bool { return sh.matcher(w, text, sh.foldMode()).Match(text) }
		status, falling := 0, false
		for _, it := range items {
			if !falling && !slices.ContainsFunc(it.patterns, matches) {
				continue
			}
			status = sh.run(it.body)
			if falling = it.op == syntax.Fallthrough; it.op == syntax.Break {
				break
			}
		}
		return status
	}
}

func (sh *Shell) foldMode() glob.Mode {
	if sh.is(optNocasematch) {
		return glob.Fold
	}
	return 0
}
