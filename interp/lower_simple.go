package interp

import (
	"strings"

	"gshell/interp/parse"

	"mvdan.cc/sh/v3/syntax"
)

// A simpleCommand is lowered because the Runner opens redirections before any
// handler sees the command, and keeps declarations from the handlers altogether.
type simpleCommand struct {
	stmt      *syntax.Stmt
	assigns   []*assignment
	redirects []*redirect
	arguments []argument

	plain      []*syntax.Word // set if the Runner expands the words
	positional bool           // they use $1 or its kin, which the Runner reads without telling us
}

// An argument is a word, or an assignment given to declare or one of its kin.
type argument struct {
	word   fieldWord
	assign *assignment
}

func (l lowerer) simple(stmt *syntax.Stmt) *simpleCommand {
	c := &simpleCommand{stmt: stmt, redirects: l.redirects(stmt.Redirs)}
	var assigns []*syntax.Assign
	switch cmd := stmt.Cmd.(type) {
	case *syntax.CallExpr:
		assigns = cmd.Assigns
		c.arguments = make([]argument, len(cmd.Args))
		for i, w := range cmd.Args {
			c.arguments[i].word = l.fieldWord(w)
		}
		if c.isPlain(cmd.Args) {
			c.plain = cmd.Args
		}
	case *syntax.DeclClause:
		assigns = cmd.Assigns
		c.arguments = append(c.arguments, argument{word: constantWord(cmd.Variant.Value)})
		for _, a := range cmd.Args {
			c.arguments = append(c.arguments, l.declared(a))
		}
	case *syntax.LetClause:
		c.arguments = append(c.arguments, argument{word: constantWord("let")})
		for _, expr := range cmd.Exprs {
			text := l.detached().parts(parse.Word(parse.Arithmetic(expr)), unquoted)
			c.arguments = append(c.arguments, argument{word: fieldWord{word: text, whole: true}})
		}
	}
	for _, a := range assigns {
		c.assigns = append(c.assigns, l.assignment(a))
	}
	return c
}

func (l lowerer) declared(a *syntax.Assign) argument {
	switch {
	case a.Name == nil:
		return argument{word: l.fieldWord(a.Value)}
	case a.Value != nil && a.Index == nil && syntax.SplitBraces(&syntax.Word{Parts: a.Value.Parts}):
		name := &syntax.Lit{Value: a.Name.Value + "="}
		return argument{word: l.fieldWord(&syntax.Word{Parts: append([]syntax.WordPart{name}, a.Value.Parts...)})}
	}
	return argument{assign: l.assignment(a)}
}

// isPlain reports whether the Runner expands all of these words as bash does:
// they need no splitting, globbing, substitution or operator.
func (c *simpleCommand) isPlain(words []*syntax.Word) bool {
	for _, w := range words {
		for _, part := range w.Parts {
			switch part := part.(type) {
			case *syntax.Lit:
				if part.Value != "[" && strings.ContainsAny(part.Value, `*?[{~\`) || len(w.Parts) > 1 && part.Value == "[" {
					return false
				}
			case *syntax.SglQuoted:
				if part.Dollar {
					return false
				}
			case *syntax.DblQuoted:
				if !c.isPlainString(part) {
					return false
				}
			default:
				return false
			}
		}
	}
	return true
}

func (c *simpleCommand) isPlainString(s *syntax.DblQuoted) bool {
	for _, part := range s.Parts {
		if _, ok := part.(*syntax.Lit); ok {
			continue
		}
		p, ok := part.(*syntax.ParamExp)
		if !ok || !isBare(p) {
			return false
		}
		switch name := p.Param.Value; name {
		case "IFS", "PWD", "PPID", "RANDOM", "SRANDOM", "DIRSTACK", "LINENO":
			return false // the Runner has its own idea of these
		case "1", "2", "3", "4", "5", "6", "7", "8", "9", "@":
			c.positional = true
		default:
			if !syntax.ValidName(name) {
				return false
			}
		}
	}
	return true
}

// isBare reports whether an expansion is just $name or ${name}.
func isBare(p *syntax.ParamExp) bool {
	return p.Param != nil && !p.Excl && !p.Length && p.Index == nil && p.Slice == nil && p.Repl == nil && p.Exp == nil
}

func (c *simpleCommand) run(sh *Shell) int {
	argv := sh.expanded
	redo := c.plain == nil || sh.declined || c.positional && sh.is(optNounset)
	sh.declined = false
	if sh.debugTrap() {
		redo = true
	}
	sh.substStatus = -1
	var compounds map[int][]element
	if redo {
		argv, compounds = c.expand(sh)
	}
	if sh.flow != flowOn {
		return sh.status
	}
	if len(argv) == 0 {
		return c.assignOnly(sh)
	}
	plan, ok := sh.plan(c.redirects)
	if !ok {
		return 1
	}
	if len(c.assigns) > 0 {
		sh.vars.push(scopeTemporary)
		defer sh.popTemporary(argv[0])
		for _, a := range c.assigns {
			sh.assignTemporary(a)
		}
	}
	sh.traceCommand(argv, compounds)
	if sh.flow != flowOn {
		return sh.status
	}
	status := sh.dispatch(&call{argv: argv, compounds: compounds, plan: plan, tail: sh.tail == c.stmt})
	if sh.lastArgument = argv[len(argv)-1]; compounds[len(argv)-1] != nil {
		sh.lastArgument = strings.TrimRight(sh.lastArgument, "+=")
	}
	return status
}

func (c *simpleCommand) expand(sh *Shell) (argv []string, compounds map[int][]element) {
	if len(c.arguments) > 0 {
		argv = make([]string, 0, len(c.arguments))
	}
	for i := range c.arguments {
		a := c.arguments[i].assign
		switch {
		case sh.flow != flowOn:
			return nil, nil
		case a == nil:
			argv = sh.appendFields(argv, &c.arguments[i].word)
		case a.isArray:
			if compounds == nil {
				compounds = map[int][]element{}
			}
			compounds[len(argv)] = sh.expandElements(a)
			fallthrough
		default:
			argv = append(argv, sh.declaredText(a))
		}
	}
	return argv, compounds
}

func (c *simpleCommand) assignOnly(sh *Shell) int {
	for _, a := range c.assigns {
		if !sh.perform(a) && sh.flow == flowOn {
			sh.flow, sh.status = flowAbandon, 1
			if sh.is(optPosix) && !sh.proc.interactive {
				sh.flow = flowExit
			}
		}
		if sh.flow != flowOn {
			return sh.status
		}
	}
	sh.lastArgument = ""
	if len(c.redirects) > 0 {
		undo, ok := sh.redirect(c.redirects)
		if sh.restore(undo); !ok {
			return 1
		}
	}
	return max(sh.substStatus, 0)
}
