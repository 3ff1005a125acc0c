package script

import (
	"strconv"
	"strings"
)

// quoted reads a string, an f-string or a template. prefix is Python's, in lower case.
func (l *lexer) quoted(prefix string) token {
	quote := l.src[l.pos : l.pos+1]
	if triple := strings.Repeat(quote, 3); l.python && l.at(triple) {
		quote = triple
	}
	l.pos += len(quote)
	raw, format := strings.Contains(prefix, "r"), strings.ContainsAny(prefix, "ft")
	multiline := len(quote) == 3 || quote == "`"

	var parts []token
	var text strings.Builder
	for l.pos < len(l.src) && (multiline || l.src[l.pos] != '\n') {
		if l.at(quote) {
			l.pos += len(quote)
			break
		}
		switch {
		case l.at(`\`) && (!format || !l.at(`\{`) && !l.at(`\}`)):
			text.WriteString(l.escape(raw))
		case format && (l.at("{{") || l.at("}}")):
			text.WriteByte(l.src[l.pos])
			l.pos += 2
		case format && l.at("{"), quote == "`" && l.at("${"):
			parts = append(parts, token{kind: stringToken, text: text.String()})
			parts = append(parts, l.field()...)
			text.Reset()
		default:
			text.WriteByte(l.src[l.pos])
			l.advance(1)
		}
	}
	last := token{kind: stringToken, text: text.String()}
	if parts == nil && quote != "`" {
		return last
	}
	return token{kind: templateToken, inner: append(parts, last)}
}

// field reads the expression in a template. A conversion or format makes its text unknown.
func (l *lexer) field() []token {
	l.skipTo("{")
	l.pos++
	if !l.python {
		return []token{{kind: groupToken, text: "(", inner: l.nested("}")}}
	}
	field := []token{{kind: groupToken, text: "(", inner: l.nested("}:!")}}
	if l.src[l.pos-1] == '}' {
		return field
	}
	for open := 1; open > 0 && l.pos < len(l.src); l.advance(1) {
		if l.at("{") {
			open++
		} else if l.at("}") {
			open--
		}
	}
	return append(field, token{kind: stringToken, text: hole})
}

// escape reads a backslash and what it governs.
func (l *lexer) escape(raw bool) string {
	rest := l.src[l.pos:]
	if r, _, tail, err := strconv.UnquoteChar(rest, 0); err == nil && !raw {
		l.pos += len(rest) - len(tail)
		return string(r)
	}
	pair := rest[:min(2, len(rest))]
	l.advance(2)
	switch {
	case raw:
		return pair
	case pair == "\\\n":
		return ""
	case !l.python || pair == `\"` || pair == `\'`:
		return pair[1:]
	}
	return pair
}
