package parse

import (
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// Function lays a function out as declare -f does. Harnesses cut its listing by line.
func (t Text) Function(name string, body *syntax.Stmt) string {
	p := printer{text: t}
	p.function(name, body)
	p.flushDocuments()
	return strings.TrimSuffix(p.String(), "\n")
}

// Command lays a statement out as jobs and BASH_COMMAND show it.
func (t Text) Command(stmt *syntax.Stmt) string {
	p := printer{text: t, inline: true}
	p.command(stmt)
	return p.String()
}

type printer struct {
	strings.Builder
	text      Text
	depth     int
	inline    bool
	documents []*syntax.Redirect // here-documents whose bodies follow the current line
}

func (p *printer) put(texts ...string) {
	for _, text := range texts {
		p.WriteString(text)
	}
}

func (p *printer) flushDocuments() {
	for _, r := range p.documents {
		p.put("\n", p.text.document(r))
	}
	if len(p.documents) > 0 {
		p.put("\n")
	}
	p.documents = nil
}

func (p *printer) newline() {
	if p.inline {
		p.put(" ")
		return
	}
	p.flushDocuments()
	p.put("\n", strings.Repeat("    ", p.depth))
}

func (p *printer) terminate(stmt *syntax.Stmt) {
	if !stmt.Background && (p.inline || len(p.documents) == 0) {
		p.put(";")
	}
}

func (p *printer) list(stmts []*syntax.Stmt) {
	for i, stmt := range stmts {
		if i > 0 {
			p.terminate(stmts[i-1])
			if stmts[i-1].Background {
				p.put(" ")
			} else {
				p.newline()
			}
		}
		p.command(stmt)
		if stmt.Background {
			p.put(" &")
		}
	}
}

// body prints an indented list and the word that closes it.
func (p *printer) body(stmts []*syntax.Stmt, terminated bool, closer string) {
	if len(stmts) == 0 && !p.inline {
		p.put("\n")
		p.newline()
		p.put(closer)
		return
	}
	p.depth++
	p.newline()
	p.list(stmts)
	if (terminated || p.inline) && len(stmts) > 0 {
		p.terminate(stmts[len(stmts)-1])
	}
	p.depth--
	p.newline()
	p.put(closer)
}

func (p *printer) condition(keyword string, stmts []*syntax.Stmt, opener string) {
	p.put(keyword, " ")
	p.list(stmts)
	if len(p.documents) > 0 || len(stmts) == 0 || stmts[len(stmts)-1].Background {
		p.newline()
	} else {
		p.put("; ")
	}
	p.put(opener)
}

func (p *printer) function(name string, body *syntax.Stmt) {
	p.put(name, " () ")
	p.newline()
	if _, ok := body.Cmd.(*syntax.Block); ok {
		p.command(body)
		return
	}
	p.put("{ ")
	p.body([]*syntax.Stmt{body}, false, "}")
}

func (p *printer) words(words []*syntax.Word, separator string) {
	for i, word := range words {
		if i > 0 {
			p.put(separator)
		}
		p.put(p.text.Of(word))
	}
}

func (p *printer) command(stmt *syntax.Stmt) {
	if stmt = Regroup(stmt); stmt.Negated {
		p.put("! ")
	}
	switch c := stmt.Cmd.(type) {
	case nil:
	case *syntax.CallExpr:
		for i, assign := range c.Assigns {
			p.put(p.text.Of(assign))
			if i+1 < len(c.Assigns) || len(c.Args) > 0 {
				p.put(" ")
			}
		}
		p.words(c.Args, " ")
	case *syntax.BinaryCmd:
		p.command(c.X)
		p.put(" ", c.Op.String(), " ")
		p.command(c.Y)
	case *syntax.Block:
		p.put("{")
		if !p.inline {
			p.put(" ")
		}
		p.body(c.Stmts, false, "}")
	case *syntax.Subshell:
		p.put("( ")
		p.list(c.Stmts)
		if len(p.documents) > 0 {
			p.newline()
		}
		p.put(" )")
	case *syntax.IfClause:
		p.ifClause(c)
	case *syntax.WhileClause:
		keyword := "while"
		if c.Until {
			keyword = "until"
		}
		p.condition(keyword, c.Cond, "do")
		p.body(c.Do, true, "done")
	case *syntax.ForClause:
		p.forClause(c)
	case *syntax.CaseClause:
		p.caseClause(c)
	case *syntax.FuncDecl:
		if c.Name != nil {
			p.put("function ", c.Name.Value)
		}
		p.function("", c.Body)
	case *syntax.TimeClause:
		p.put("time ")
		if c.PosixFormat {
			p.put("-p ")
		}
		if c.Stmt != nil {
			p.command(c.Stmt)
		}
	case *syntax.CoprocClause:
		p.put("coproc ")
		if c.Name != nil {
			p.put(p.text.Of(c.Name), " ")
		}
		p.command(c.Stmt)
	default:
		p.put(p.text.Of(c))
	}
	for i, r := range stmt.Redirs {
		if i > 0 || stmt.Cmd != nil {
			p.put(" ")
		}
		p.redirection(r)
	}
}

func (p *printer) ifClause(c *syntax.IfClause) {
	p.condition("if", c.Cond, "then")
	if c.Else == nil {
		p.body(c.Then, true, "fi")
		return
	}
	p.body(c.Then, true, "else")
	if c.Else.ThenPos.IsValid() {
		p.body([]*syntax.Stmt{{Cmd: c.Else}}, true, "fi")
	} else {
		p.body(c.Else.Then, true, "fi")
	}
}

func (p *printer) forClause(c *syntax.ForClause) {
	if c.Select {
		p.put("select ")
	} else {
		p.put("for ")
	}
	switch loop := c.Loop.(type) {
	case *syntax.CStyleLoop:
		p.put("((", Arithmetic(loop.Init), "; ", Arithmetic(loop.Cond), "; ", Arithmetic(loop.Post), "))")
	case *syntax.WordIter:
		p.put(loop.Name.Value, " in ")
		if !loop.InPos.IsValid() {
			p.put(`"$@"`)
		}
		p.words(loop.Items, " ")
		p.put(";")
	}
	p.newline()
	p.put("do")
	p.body(c.Do, true, "done")
}

func (p *printer) caseClause(c *syntax.CaseClause) {
	p.put("case ", p.text.Of(c.Word), " in ")
	p.depth++
	for _, item := range c.Items {
		p.newline()
		p.words(item.Patterns, " | ")
		p.put(")")
		p.body(item.Stmts, false, item.Op.String())
	}
	p.depth--
	p.newline()
	p.put("esac")
}

func (p *printer) redirection(r *syntax.Redirect) {
	if r.N != nil {
		p.put(r.N.Value)
	} else if target := r.Word.Lit(); r.Op == syntax.DplOut && target != "" && strings.Trim(target, "0123456789-") == "" {
		p.put("1")
	}
	p.put(r.Op.String())
	switch r.Op {
	case syntax.Hdoc, syntax.DashHdoc:
		p.documents = append(p.documents, r)
	case syntax.DplIn, syntax.DplOut:
	default:
		p.put(" ")
	}
	p.put(p.text.Of(r.Word))
}
