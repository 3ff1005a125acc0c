package parse

import (
	"strings"
	"unicode/utf8"

	"mvdan.cc/sh/v3/syntax"
)

// A masked byte is the private-use character maskBase plus its value, which the
// parser takes for an ordinary letter.
const maskBase = 0x10FE00

func isMask(r rune) bool { return maskBase <= r && r < maskBase+0x100 }

// maskUnreadable masks carriage returns, which the parser drops, bytes that are
// not UTF-8, which it refuses, and the masks themselves.
func maskUnreadable(s string) string {
	if strings.IndexByte(s, '\r') < 0 && strings.IndexByte(s, 0xF4) < 0 && utf8.ValidString(s) {
		return s
	}
	var b strings.Builder
	for s != "" {
		r, size := utf8.DecodeRuneInString(s)
		if r == '\r' || isMask(r) || r == utf8.RuneError && size == 1 {
			for _, c := range []byte(s[:size]) {
				b.WriteRune(maskBase + rune(c))
			}
		} else {
			b.WriteString(s[:size])
		}
		s = s[size:]
	}
	return b.String()
}

// maskAll makes text one opaque word, but for the characters in keep.
func maskAll(text, keep string) string {
	return strings.Map(func(r rune) rune {
		if r < utf8.RuneSelf && !strings.ContainsRune(keep, r) {
			return maskBase + r
		}
		return r
	}, text)
}

func unmask(s string) string {
	if strings.IndexByte(s, 0xF4) < 0 {
		return s
	}
	var b strings.Builder
	for _, r := range s {
		if isMask(r) {
			b.WriteByte(byte(r - maskBase))
		} else {
			b.WriteRune(r)
		}
	}
	return b.String()
}

func unmaskTree(root syntax.Node) {
	for node := range syntax.Preorder(root) {
		switch node := node.(type) {
		case *syntax.Lit:
			node.Value = unmask(node.Value)
		case *syntax.SglQuoted:
			node.Value = unmask(node.Value)
		}
	}
}
