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

// Replacement returns the two halves of ${x/pattern/replacement}. After // the
// pattern may begin with a slash, which the parser takes for its end.
func Replacement(p *syntax.ParamExp) (pattern, replacement []syntax.WordPart) {
	if p.Repl.With != nil {
		replacement = p.Repl.With.Parts
	}
	if p.Repl.Orig != nil {
		return p.Repl.Orig.Parts, replacement
	}
	if !p.Repl.All || replacement == nil && p.Index == nil && offset(p.Rbrace)-offset(p.Param.End()) == len("//") {
		return nil, replacement
	}
	pattern = []syntax.WordPart{&syntax.Lit{Value: "/"}}
	for i, part := range replacement {
		if lit, ok := part.(*syntax.Lit); ok {
			if before, after, found := strings.Cut(lit.Value, "/"); found && !strings.HasSuffix(before, `\`) {
				return append(pattern, &syntax.Lit{Value: before}), append([]syntax.WordPart{&syntax.Lit{Value: after}}, replacement[i+1:]...)
			}
		}
		pattern = append(pattern, part)
	}
	return pattern, nil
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
