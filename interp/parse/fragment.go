package parse

import (
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// Word parses text as one word in which blanks and operators are ordinary
// characters, as in a subscript. Text that does not parse stands for itself.
func Word(text string) []syntax.WordPart {
	if strings.ContainsAny(text, "$`'\"") {
		word := document("${_+" + text + "}")
		if word != nil && len(word.Parts) == 1 {
			return word.Parts[0].(*syntax.ParamExp).Exp.Word.Parts
		}
	}
	return []syntax.WordPart{&syntax.Lit{Value: text}}
}

// Document parses text like the body of a here-document. Text that does not parse stands for itself.
func Document(text string) []syntax.WordPart {
	if strings.ContainsAny(text, "$`") {
		if word := document(text); word != nil {
			return word.Parts
		}
	}
	return []syntax.WordPart{&syntax.Lit{Value: text}}
}

func document(text string) *syntax.Word {
	word, err := syntax.NewParser().Document(strings.NewReader(maskUnreadable(text)))
	if err != nil || word == nil {
		return nil
	}
	unmaskTree(word)
	return word
}

// Arithmetic returns the text of an expression or subscript, since bash expands
// that as text before it gives it any structure.
func Arithmetic(expr syntax.ArithmExpr) string {
	var b strings.Builder
	var end syntax.Pos
	put := func(text string, from, to syntax.Pos) {
		if end.IsValid() && from.After(end) {
			b.WriteString(strings.Repeat(" ", offset(from)-offset(end)))
		}
		b.WriteString(text)
		end = to
	}
	operator := func(text string, at syntax.Pos) {
		put(text, at, syntax.NewPos(at.Offset()+uint(len(text)), at.Line(), at.Col()))
	}
	var walk func(syntax.ArithmExpr)
	walk = func(expr syntax.ArithmExpr) {
		switch e := expr.(type) {
		case *syntax.Word:
			put(operand(e), e.Pos(), e.End())
		case *syntax.BinaryArithm:
			walk(e.X)
			operator(e.Op.String(), e.OpPos)
			walk(e.Y)
		case *syntax.UnaryArithm:
			if e.Post {
				walk(e.X)
			}
			operator(e.Op.String(), e.OpPos)
			if !e.Post {
				walk(e.X)
			}
		case *syntax.ParenArithm:
			operator("(", e.Lparen)
			walk(e.X)
			operator(")", e.Rparen)
		}
	}
	walk(expr)
	return b.String()
}

func operand(word *syntax.Word) string {
	var text string
	for _, part := range word.Parts {
		if lit, ok := part.(*syntax.Lit); ok {
			text += lit.Value
		} else if p, ok := part.(*syntax.ParamExp); ok && !p.Dollar.IsValid() && p.Index != nil {
			text += p.Param.Value + "[" + Arithmetic(p.Index) + "]"
		} else {
			text += Source(part)
		}
	}
	return text
}
