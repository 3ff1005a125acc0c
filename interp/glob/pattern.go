// Package glob matches shell patterns against strings and file names.
//
// mvdan.cc/sh translates patterns into regular expressions, which cannot express
// !(…) or bytes that are not UTF-8, and which are compiled at every use. Here a
// pattern maps a set of positions in the subject to the positions at which it
// can end, so no pattern takes exponential time.
package glob

import (
	"strings"
	"unicode/utf8"

	"gshell/interp/quote"
)

// Mode changes how a pattern matches.
type Mode uint8

// The modes.
const (
	Extended Mode = 1 << iota // @(…) and its kin are operators
	Fold                      // letter case is ignored
	Bytes                     // each byte is a character, as in the C locale
)

// A Pattern is a compiled pattern. A backslash in its source quotes one character.
type Pattern struct {
	tokens []token
	mode   Mode
}

type token struct {
	op      byte // 0 for literal text, else one of * ? [ (
	text    string
	repeat  byte // of a group: one of @ ? * + !
	choices [][]token
}

// Compile never fails: whatever is not a well-formed operator stands for itself.
func Compile(source string, mode Mode) Pattern {
	return Pattern{compile(source, mode), mode}
}

func compile(s string, mode Mode) []token {
	var tokens []token
	var literal []byte
	add := func(t token) {
		if len(literal) > 0 {
			tokens = append(tokens, token{text: string(literal)})
			literal = literal[:0]
		}
		if t.op != 0 && (t.op != '*' || len(tokens) == 0 || tokens[len(tokens)-1].op != '*') {
			tokens = append(tokens, t)
		}
	}
	for i := 0; i < len(s); i++ {
		c := s[i]
		if mode&Extended != 0 && opensGroup(s[i:]) {
			if choices, size := splitGroup(s[i+2:]); size > 0 {
				group := token{op: '(', repeat: c}
				for _, choice := range choices {
					group.choices = append(group.choices, compile(choice, mode))
				}
				add(group)
				i += size + 1
				continue
			}
		}
		switch {
		case c == '\\' && i+1 < len(s):
			i++
			literal = append(literal, s[i])
		case c == '*' || c == '?':
			add(token{op: c})
		case c == '[' && bracketSize(s[i:]) > 0:
			size := bracketSize(s[i:])
			add(token{op: c, text: s[i+1 : i+size-1]})
			i += size - 1
		default:
			literal = append(literal, c)
		}
	}
	add(token{})
	return tokens
}

func opensGroup(s string) bool {
	return len(s) > 1 && s[1] == '(' && strings.IndexByte("@?*+!", s[0]) >= 0
}

// splitGroup reads the choices that follow an opening parenthesis. size counts
// the closing one, and is 0 if there is none.
func splitGroup(s string) (choices []string, size int) {
	depth, start := 0, 0
	for i := 0; i < len(s); i++ {
		switch c := s[i]; {
		case c == '\\':
			i++
		case c == '[':
			i += max(bracketSize(s[i:])-1, 0)
		case c == '(':
			depth++
		case c == ')' && depth > 0:
			depth--
		case c == ')':
			return append(choices, s[start:i]), i + 1
		case c == '|' && depth == 0:
			choices, start = append(choices, s[start:i]), i+1
		}
	}
	return nil, 0
}

// Literal returns the one string that the pattern matches, if it has no operator.
func (p Pattern) Literal() (string, bool) {
	switch {
	case len(p.tokens) == 0:
		return "", true
	case len(p.tokens) == 1 && p.tokens[0].op == 0:
		return p.tokens[0].text, true
	}
	return "", false
}

// Escape quotes every character of s that could be part of an operator.
func Escape(s string) string {
	return quote.Before(s, `\*?[]()|@+!^-`)
}

// Next returns the first character of s and its size. A byte that is not a
// character comes back as a value beyond Unicode, so that it equals only itself.
func (m Mode) Next(s string) (rune, int) {
	if s[0] < utf8.RuneSelf {
		return rune(s[0]), 1
	}
	if r, size := utf8.DecodeRuneInString(s); size > 1 && m&Bytes == 0 {
		return r, size
	}
	return utf8.MaxRune + rune(s[0]), 1
}
