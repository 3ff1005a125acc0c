package interp

import (
	"slices"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// Loops are lowered because the Runner goes on after a break within an if or a
// case, ends for ((…)) when a pass fails, and loses a while loop's status.

// loop runs body for as long as next says so.
func (sh *Shell) loop(body *block, next func() bool) int {
	sh.loops++
	defer func() { sh.loops-- }()
	status := 0
	for {
		more := next()
		if sh.flow == flowOn && !more {
			return status
		}
		status = sh.run(body)
		if sh.flow == flowBreak || sh.flow == flowContinue {
			if sh.flowLevels--; sh.flowLevels > 0 {
				return status
			}
			broken := sh.flow == flowBreak
			if sh.flow = flowOn; broken {
				return status
			}
		}
		if sh.halted() {
			return status
		}
	}
}

func (l lowerer) while(c *syntax.WhileClause) func(*Shell) int {
	condition, body := l.block(c.Cond...), l.block(c.Do...)
	return func(sh *Shell) int {
		return sh.loop(body, func() bool {
			sh.tested++
			status := sh.run(condition)
			sh.tested--
			return (status == 0) != c.Until
		})
	}
}

func (l lowerer) forClause(c *syntax.ForClause) func(*Shell) int {
	body := l.block(c.Do...)
	each, ok := c.Loop.(*syntax.WordIter)
	if !ok {
		return l.counted(c.Loop.(*syntax.CStyleLoop), body)
	}
	name, words := each.Name.Value, l.fieldWords(each.Items)
	return func(sh *Shell) int {
		if !syntax.ValidName(name) {
			sh.warn("`%s': not a valid identifier", name)
			return 1
		}
		self, line, items := sh.step, sh.line, sh.params
		if each.InPos.IsValid() {
			items = sh.fields(words)
		}
		if c.Select {
			return sh.selectLoop(name, items, body)
		}
		assigned := true
		status := sh.loop(body, func() bool {
			if len(items) == 0 {
				return false
			}
			sh.step, sh.line = self, line
			if sh.is(optXtrace) {
				sh.trace(self.header())
			}
			sh.debugTrap()
			assigned = sh.assignLoopVariable(name, items[0])
			items = items[1:]
			return assigned
		})
		if !assigned {
			return 1
		}
		return status
	}
}

// header is the first line of a loop or a case, as traces and BASH_COMMAND show it.
func (s *step) header() string {
	switch c := s.stmt.Cmd.(type) {
	case *syntax.ForClause:
		head := *c
		head.Do = nil
		return strings.TrimSuffix(s.text.Command(&syntax.Stmt{Cmd: &head}), "; do  done")
	case *syntax.CaseClause:
		return "case " + s.text.Of(c.Word) + " in"
	}
	plain := *s.stmt
	plain.Negated = false
	return s.text.Command(&plain)
}

func (sh *Shell) assignLoopVariable(name, value string) bool {
	if v := sh.vars.find(name); v != nil && v.has(attrNameref) {
		v = sh.vars.mutable(name)
		v.text, v.set = value, true
		return true
	}
	return sh.set(name, value)
}

func (l lowerer) counted(c *syntax.CStyleLoop, body *block) func(*Shell) int {
	first, condition, after := l.arithmetic(c.Init), l.arithmetic(c.Cond), l.arithmetic(c.Post)
	return func(sh *Shell) int {
		line, advance, ok := sh.line, first, true
		status := sh.loop(body, func() bool {
			sh.line = line
			if _, ok = sh.evaluateCommand(advance); !ok || len(condition) == 0 {
				advance = after
				return ok
			}
			advance = after
			var n int64
			n, ok = sh.evaluateCommand(condition)
			return ok && n != 0
		})
		if !ok {
			return 1
		}
		return status
	}
}

func (sh *Shell) selectLoop(name string, items []string, body *block) int {
	ended, showMenu := false, true
	status := sh.loop(body, func() bool {
		for len(items) > 0 {
			if showMenu {
				for i, item := range slices.All(items) {
					sh.printError(strconv.Itoa(i+1) + ") " + item + "\n")
				}
			}
			sh.printError(sh.getOr("PS3", "#? "))
			if ended = sh.callBuiltin(read, []string{"read"}) != 0; ended {
				sh.print("\n")
				return false
			}
			reply := sh.value("REPLY")
			if showMenu = reply == ""; showMenu {
				continue
			}
			if n, err := strconv.Atoi(strings.TrimSpace(reply)); err == nil && 0 < n && n <= len(items) {
				return sh.set(name, items[n-1])
			}
			return sh.set(name, "")
		}
		return false
	})
	if ended {
		return 1
	}
	return status
}
