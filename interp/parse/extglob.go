package parse

import (
	"bytes"
	"iter"

	"mvdan.cc/sh/v3/syntax"
)

// The parser always reads @(…) as a pattern. bash does so only with extglob on,
// or within [[ ]] and ${ }.

func (r *Reader) mayHaveExtglob() bool {
	for text := r.text[:r.fed]; ; {
		i := bytes.IndexByte(text, '(')
		if i < 0 {
			return false
		}
		if i > 0 && bytes.IndexByte([]byte("@?*+!"), text[i-1]) >= 0 {
			return true
		}
		text = text[i+1:]
	}
}

// separateNegation turns the command or condition !(…) into ! (…).
func (r *Reader) separateNegation(stmts []*syntax.Stmt) bool {
	if !r.mayHaveExtglob() {
		return false
	}
	for node := range nodes(stmts) {
		for _, word := range leadingWords(node) {
			if group, ok := word.Parts[0].(*syntax.ExtGlob); ok && group.Op == syntax.GlobExcept {
				at := offset(group.Pos()) + 1
				r.splice(at, at, " ")
				return true
			}
		}
	}
	return false
}

// leadingWords returns those of a node's words that stand where a command or a condition begins.
func leadingWords(node syntax.Node) (words []*syntax.Word) {
	var conditions []syntax.TestExpr
	switch node := node.(type) {
	case *syntax.CallExpr:
		return node.Args[:min(len(node.Args), 1)]
	case *syntax.TestClause:
		conditions = append(conditions, node.X)
	case *syntax.BinaryTest:
		if node.Op == syntax.AndTest || node.Op == syntax.OrTest {
			conditions = append(conditions, node.X, node.Y)
		}
	}
	for _, condition := range conditions {
		if word, ok := condition.(*syntax.Word); ok {
			words = append(words, word)
		}
	}
	return words
}

func (r *Reader) refuseExtglob(stmts []*syntax.Stmt) (err error) {
	if !r.mayHaveExtglob() {
		return nil
	}
	for _, stmt := range stmts {
		syntax.Walk(stmt, func(node syntax.Node) bool {
			switch node := node.(type) {
			case *syntax.TestClause, *syntax.ParamExp, *syntax.CmdSubst:
				return false
			case *syntax.ExtGlob:
				at := node.Pos()
				err = syntax.ParseError{Pos: syntax.NewPos(at.Offset()+1, at.Line(), at.Col()+1)}
			}
			return err == nil
		})
	}
	return err
}

func nodes(stmts []*syntax.Stmt) iter.Seq[syntax.Node] {
	return syntax.Preorder(&syntax.File{Stmts: stmts})
}

func offset(p syntax.Pos) int { return int(p.Offset()) }
