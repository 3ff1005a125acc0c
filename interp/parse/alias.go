package parse

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// An aliasSpan is text that came from an alias, within which that alias is not expanded again.
type aliasSpan struct {
	name     string
	from, to int
	blank    bool // its value ends in a blank, so the next word is a candidate too
}

func (s *aliasSpan) move(from, to, size int) {
	if s.from >= to {
		s.from += size - (to - from)
	}
	if s.to >= to {
		s.to += size - (to - from)
	} else if s.to > from {
		s.to = from
	}
}

// rewrite changes text that parsed, but not as bash reads it, and reports whether it did.
func (r *Reader) rewrite(stmts []*syntax.Stmt) bool {
	return r.Alias != nil && r.expandAliases(stmts) || !r.Extglob && r.separateNegation(stmts)
}

func (r *Reader) expandAliases(stmts []*syntax.Stmt) bool {
	var found []*syntax.Lit
	for node := range nodes(stmts) {
		switch node := node.(type) {
		case *syntax.DeclClause:
			if r.isAlias(node.Variant.Value, node.Variant) {
				found = append(found, node.Variant)
			}
		case *syntax.CallExpr:
			for i, word := range node.Args {
				if i > 0 && len(r.spans) == 0 {
					break
				}
				lit, ok := word.Parts[0].(*syntax.Lit)
				if ok && len(word.Parts) == 1 && (i == 0 || r.followsBlank(lit)) && r.isAlias(lit.Value, lit) {
					found = append(found, lit)
					break
				}
			}
		}
	}
	slices.SortFunc(found, func(a, b *syntax.Lit) int { return offset(b.Pos()) - offset(a.Pos()) })
	for _, lit := range found {
		r.expandAlias(lit.Value, offset(lit.Pos()))
	}
	return len(found) > 0
}

func (r *Reader) expandAlias(name string, at int) {
	value, _ := r.Alias(name)
	safe := maskUnreadable(value)
	r.masked = r.masked || len(safe) != len(value)
	r.added += strings.Count(value, "\n")
	r.splice(at, at+len(name), safe)
	r.spans = append(r.spans, aliasSpan{name, at, at + len(safe), strings.TrimRight(value, " \t") != value})
}

func (r *Reader) isAlias(name string, lit *syntax.Lit) bool {
	return r.isAliasAt(name, offset(lit.Pos()))
}

func (r *Reader) isAliasAt(name string, at int) bool {
	_, defined := r.Alias(name)
	return defined && at+len(name) <= len(r.text) && string(r.text[at:at+len(name)]) == name &&
		!slices.ContainsFunc(r.spans, func(s aliasSpan) bool { return s.name == name && s.from <= at && at < s.to })
}

func (r *Reader) followsBlank(lit *syntax.Lit) bool {
	at := offset(lit.Pos())
	return slices.ContainsFunc(r.spans, func(s aliasSpan) bool {
		return s.blank && s.to <= at && strings.Trim(string(r.text[s.to:at]), " \t\\\n") == ""
	})
}

// expandLeadingAlias handles an alias that opens a construct, such as one for "{",
// without which the line does not parse.
func (r *Reader) expandLeadingAlias() bool {
	words := strings.Fields(string(r.text))
	if r.Alias == nil || len(words) == 0 {
		return false
	}
	at := strings.Index(string(r.text), words[0])
	if !r.isAliasAt(words[0], at) {
		return false
	}
	r.expandAlias(words[0], at)
	return true
}
