package script

import (
	"slices"
	"strings"
)

type tokenKind uint8

const (
	endToken tokenKind = iota
	nameToken
	numberToken
	operatorToken
	stringToken   // text is the decoded value
	templateToken // inner holds strings and groups
	groupToken    // text is the opening bracket
)

type token struct {
	kind   tokenKind
	first  bool // nothing but space comes before it on its line
	indent int32
	line   int32
	text   string
	inner  []token
}

// maxDepth bounds the nesting of brackets and of expressions. Python's own bound is the same.
const maxDepth = 200

type lexer struct {
	python bool
	src    string
	pos    int
	line   int32
	depth  int
}

var operators = [...]string{
	"===", "!==", "...", "??=", "||=", "&&=", "**=", "//=",
	"==", "!=", "<=", ">=", "=>", "->", ":=", "&&", "||", "??", "?.", "**", "//", "++", "--",
	"+=", "-=", "*=", "/=", "%=", "|=", "&=", "^=",
}

func tokenize(python bool, source string, line int32) []token {
	source = strings.ReplaceAll(strings.TrimPrefix(source, "\ufeff"), "\r\n", "\n")
	l := lexer{python: python, src: strings.ReplaceAll(source, "\r", "\n"), line: line}
	if strings.HasPrefix(l.src, "#!") {
		l.skipTo("\n")
	}
	return l.tokens("")
}

// tokens reads up to and including any of the closing characters.
func (l *lexer) tokens(closers string) []token {
	var list []token
	for {
		first, indent := l.skipSpace()
		if l.pos >= len(l.src) {
			return list
		}
		if strings.IndexByte(closers, l.src[l.pos]) >= 0 && !l.at("!=") {
			l.pos++
			return list
		}
		line := l.line
		t := l.token(list)
		t.first, t.indent, t.line = first, indent, line
		list = append(list, t)
	}
}

// nested is tokens, one level down.
func (l *lexer) nested(closers string) []token {
	if l.depth >= maxDepth {
		return nil
	}
	l.depth++
	defer func() { l.depth-- }()
	return l.tokens(closers)
}

func (l *lexer) token(before []token) token {
	start, c := l.pos, l.src[l.pos]
	switch {
	case c == '(' || c == '[' || c == '{':
		l.pos++
		return token{kind: groupToken, text: l.src[start:l.pos], inner: l.nested(")]}")}
	case c == '"' || c == '\'' || c == '`' && !l.python:
		return l.quoted("")
	case c == '/' && !l.python && startsOperand(before):
		l.skipRegexp()
		return token{kind: stringToken, text: hole}
	case isWordByte(c):
		return l.word()
	}
	for _, op := range operators {
		if op[0] == c && l.at(op) {
			l.pos += len(op)
			return token{kind: operatorToken, text: op}
		}
	}
	l.pos++
	return token{kind: operatorToken, text: l.src[start:l.pos]}
}

func (l *lexer) word() token {
	start := l.pos
	number := l.src[start] >= '0' && l.src[start] <= '9'
	for l.pos < len(l.src) && (isWordByte(l.src[l.pos]) || number && l.src[l.pos] == '.') {
		l.pos++
	}
	word := l.src[start:l.pos]
	switch {
	case number:
		return token{kind: numberToken, text: word}
	case l.python && len(word) <= 2 && strings.Trim(word, "rRbBuUfFtT") == "" && (l.at(`"`) || l.at("'")):
		return l.quoted(strings.ToLower(word))
	}
	return token{kind: nameToken, text: word}
}

func isWordByte(c byte) bool {
	return c|0x20 >= 'a' && c|0x20 <= 'z' || c >= '0' && c <= '9' || c == '_' || c == '$' || c == '#' || c >= 0x80
}

// skipSpace passes space and comments, and reports whether a line began, and its indentation.
func (l *lexer) skipSpace() (first bool, indent int32) {
	first = l.pos == 0
	for l.pos < len(l.src) {
		switch c := l.src[l.pos]; {
		case c == '\n':
			first, indent = true, 0
			l.advance(1)
		case c == ' ' || c == '\t' || c == '\f':
			indent++
			l.pos++
		case l.at("\\\n"):
			l.advance(2)
		case l.python && c == '#', !l.python && l.at("//"):
			l.skipTo("\n")
		case !l.python && l.at("/*"):
			l.pos += 2
			l.skipTo("*/")
			l.advance(2)
		default:
			return first, indent
		}
	}
	return first, indent
}

func (l *lexer) at(s string) bool { return strings.HasPrefix(l.src[l.pos:], s) }

func (l *lexer) advance(n int) {
	end := min(l.pos+n, len(l.src))
	l.line += int32(strings.Count(l.src[l.pos:end], "\n"))
	l.pos = end
}

func (l *lexer) skipTo(s string) {
	n := strings.Index(l.src[l.pos:], s)
	if n < 0 {
		n = len(l.src)
	}
	l.advance(n)
}

// startsOperand tells a regular expression from a division by what comes before the slash.
func startsOperand(before []token) bool {
	if len(before) == 0 {
		return true
	}
	switch last := before[len(before)-1]; last.kind {
	case operatorToken:
		return last.text != "++" && last.text != "--" && last.text != "<" // "</" closes a JSX tag
	case nameToken:
		return slices.Contains([]string{"return", "typeof", "case", "in", "of", "else", "void", "await", "yield"}, last.text)
	case groupToken:
		return last.text == "{" || len(before) > 1 && before[len(before)-2].text == "if"
	default:
		return false
	}
}

func (l *lexer) skipRegexp() {
	inClass := false
	for l.pos++; l.pos < len(l.src) && l.src[l.pos] != '\n'; l.pos++ {
		switch c := l.src[l.pos]; {
		case c == '\\' && l.pos+1 < len(l.src):
			l.advance(1)
		case c == '[' || c == ']':
			inClass = c == '['
		case c == '/' && !inClass:
			for l.pos++; l.pos < len(l.src) && isWordByte(l.src[l.pos]); {
				l.pos++
			}
			return
		}
	}
}
