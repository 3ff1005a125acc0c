package sql

import (
	"strings"

	"gshell/scan"
)

// A token is a word in upper case, one character of punctuation, or quoted text.
type token struct {
	text   string
	source string // a word as it was written
	quote  byte   // the opening quote, '$' for dollar quotes, or 0
	first  bool   // nothing but space comes before it on its line
}

func (t token) is(words scan.Words) bool { return t.quote == 0 && words.Has(t.text) }

type lexer struct {
	dialect Dialect
	src     string
	begun   bool
}

func (l *lexer) next() (t token, ok bool) {
	t.first = l.skipSpace()
	if l.src == "" {
		return t, false
	}
	c, tag := l.src[0], l.dollarTag()
	switch {
	case c == '\'' || c == '"' || c == '`':
		t.quote, t.text = c, l.quoted(l.dialect.has(backslashes))
	case c|0x20 == 'e' && strings.HasPrefix(l.src[1:], "'"):
		l.take(1)
		t.quote, t.text = '\'', l.quoted(true)
	case c == '[' && l.dialect.has(brackets):
		t.quote, t.text = '"', l.through("]")[1:]
	case tag != "":
		l.take(len(tag))
		t.quote, t.text = '$', l.through(tag)
	case isWordByte(c):
		t.source = l.take(wordLength(l.src))
		t.text = strings.ToUpper(t.source)
		return t, true
	default:
		t.text = l.take(1)
	}
	t.source = t.text
	return t, true
}

func (l *lexer) take(n int) (taken string) {
	taken, l.src = l.src[:n], l.src[n:]
	return taken
}

// through takes the text before end, and drops end.
func (l *lexer) through(end string) (text string) {
	text, l.src, _ = strings.Cut(l.src, end)
	return text
}

// restOfLine leaves the line break, so that the next token is first on its line.
func (l *lexer) restOfLine() string {
	if n := strings.IndexByte(l.src, '\n'); n >= 0 {
		return strings.TrimSpace(l.take(n))
	}
	return strings.TrimSpace(l.take(len(l.src)))
}

func (l *lexer) skipSpace() (newLine bool) {
	newLine, l.begun = !l.begun, true
	for l.src != "" {
		switch c := l.src[0]; {
		case c <= ' ' && c != 0:
			newLine = newLine || c == '\n'
			l.take(1)
		case l.atLineComment():
			l.restOfLine()
		case l.dialect.has(hashComments) && strings.HasPrefix(l.src, "/*!"): // MySQL runs these
			l.src = strings.TrimLeft(l.src[3:], "0123456789")
		case strings.HasPrefix(l.src, "/*"):
			l.take(2)
			l.through("*/")
		default:
			return newLine
		}
	}
	return newLine
}

func (l *lexer) atLineComment() bool {
	return strings.HasPrefix(l.src, "--") && l.dialect != Mongo && l.dialect != Cypher ||
		strings.HasPrefix(l.src, "//") && l.dialect.has(slashComments) ||
		l.src[0] == '#' && l.dialect.has(hashComments)
}

func (l *lexer) quoted(escapes bool) string {
	quote := l.take(1)[0]
	for i := 0; i < len(l.src); i++ {
		switch {
		case l.src[i] == '\\' && escapes, l.src[i] == quote && i+1 < len(l.src) && l.src[i+1] == quote:
			i++
		case l.src[i] == quote:
			return l.take(i + 1)[:i]
		}
	}
	return l.take(len(l.src))
}

// dollarTag returns the $tag$ that opens a string here, if one does.
func (l *lexer) dollarTag() string {
	if l.src[0] != '$' || !l.dialect.has(dollarQuotes) {
		return ""
	}
	if end := 1 + wordLength(l.src[1:]); end < len(l.src) && l.src[end] == '$' {
		return l.src[:end+1]
	}
	return ""
}

func wordLength(s string) (n int) {
	for n < len(s) && isWordByte(s[n]) {
		n++
	}
	return n
}

// isWordByte includes NUL, which stands for text that is not known yet.
func isWordByte(c byte) bool {
	return c|0x20 >= 'a' && c|0x20 <= 'z' || c >= '0' && c <= '9' || c == '_' || c >= 0x80 || c == 0
}
