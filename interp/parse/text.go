package parse

import (
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// A Text is the source of a chunk, from which its nodes are cut exactly as they
// were written. The zero Text serves nodes that have no such source, by printing them.
type Text string

// Of returns the source of a word, an assignment or a command that has no statements in it.
func (t Text) Of(node syntax.Node) string {
	if t == "" || !node.Pos().IsValid() {
		return Source(node)
	}
	return t.cut(offset(node.Pos()), offset(node.End()))
}

func (t Text) cut(from, to int) string {
	to = min(to, len(t))
	return strings.ReplaceAll(unmask(string(t[min(from, to):to])), AppendsElement+"]=", "]+=")
}

// Statements returns source that parses back to a list of statements, on the same lines.
func (t Text) Statements(stmts []*syntax.Stmt) string {
	if t == "" || len(stmts) == 0 {
		return Source(&syntax.File{Stmts: stmts})
	}
	last := stmts[len(stmts)-1]
	end := endOf(last)
	text := t.cut(offset(stmts[0].Pos()), end)
	for _, r := range last.Redirs {
		if !r.OpPos.IsValid() { // the one that |& stands for
			text += " " + r.N.Value + r.Op.String() + r.Word.Lit()
		}
	}
	if last.Background {
		text += " &"
	}
	for node := range nodes(stmts) {
		if r, ok := node.(*syntax.Redirect); ok && (r.Op == syntax.Hdoc || r.Op == syntax.DashHdoc) {
			if from, to := t.documentBounds(r); from >= end {
				text += "\n" + t.cut(from, to)
			}
		}
	}
	return text
}

// endOf is where a statement's own words end, before any here-document's body or terminator.
func endOf(stmt *syntax.Stmt) (end int) {
	switch c := stmt.Cmd.(type) {
	case nil:
	case *syntax.BinaryCmd:
		end = endOf(c.Y)
	case *syntax.FuncDecl:
		end = endOf(c.Body)
	case *syntax.CoprocClause:
		end = endOf(c.Stmt)
	case *syntax.TimeClause:
		if end = offset(c.End()); c.Stmt != nil {
			end = endOf(c.Stmt)
		}
	default:
		end = offset(c.End())
	}
	for _, r := range stmt.Redirs {
		end = max(end, offset(r.Word.End()))
	}
	return end
}

// documentBounds spans a here-document's body and its closing line.
func (t Text) documentBounds(r *syntax.Redirect) (from, to int) {
	from, to = len(t), len(t)
	if r.ClosePos.IsValid() {
		from = offset(r.ClosePos)
		if rest := strings.IndexByte(string(t[from:]), '\n'); rest >= 0 {
			to = from + rest
		}
	}
	if r.Hdoc != nil {
		from = offset(r.Hdoc.Pos())
	}
	if from < len(t) {
		from = strings.LastIndexByte(string(t[:from]), '\n') + 1
	}
	return from, to
}

// document returns a here-document's body and its closing line.
func (t Text) document(r *syntax.Redirect) string {
	if t != "" {
		return t.cut(t.documentBounds(r))
	}
	_, body, _ := strings.Cut(Source(&syntax.Stmt{Position: r.OpPos, Redirs: []*syntax.Redirect{r}}), "\n")
	return strings.TrimSuffix(body, "\n")
}

// Source prints a node.
func Source(node syntax.Node) string {
	var b strings.Builder
	// Printing to memory fails only for a kind of node that callers never pass.
	_ = syntax.NewPrinter().Print(&b, node)
	return b.String()
}
