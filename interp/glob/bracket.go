package glob

import (
	"strings"
	"unicode"
)

// bracketSize is the length of the bracket expression that s starts with, or 0.
func bracketSize(s string) int {
	i := 1
	if i < len(s) && (s[i] == '!' || s[i] == '^') {
		i++
	}
	if i < len(s) && s[i] == ']' {
		i++
	}
	for ; i < len(s); i++ {
		switch s[i] {
		case '\\':
			i++
		case '[':
			_, size := namedSet(s[i:])
			i += max(size-1, 0)
		case ']':
			return i + 1
		}
	}
	return 0
}

// namedSet reads a leading [:class:], [=c=] or [.c.].
func namedSet(s string) (name string, size int) {
	if len(s) < 5 || s[0] != '[' || strings.IndexByte(":=.", s[1]) < 0 {
		return "", 0
	}
	end := strings.Index(s[2:], s[1:2]+"]")
	if end < 0 {
		return "", 0
	}
	return s[2 : 2+end], end + 4
}

// inBracket reports whether the inside of a bracket expression accepts r.
func (m Mode) inBracket(set string, r rune) bool {
	negated := set[0] == '!' || set[0] == '^'
	if negated {
		set = set[1:]
	}
	next := func() rune {
		if set[0] == '\\' && len(set) > 1 {
			set = set[1:]
		}
		c, size := m.Next(set)
		set = set[size:]
		return m.fold(c)
	}
	for set != "" {
		if name, size := namedSet(set); size > 0 {
			if set[1] == ':' && inClass(name, r) || set[1] != ':' && name == string(r) {
				return !negated
			}
			set = set[size:]
			continue
		}
		low := next()
		high := low
		if len(set) > 1 && set[0] == '-' {
			set = set[1:]
			high = next()
		}
		if c := m.fold(r); low <= c && c <= high {
			return !negated
		}
	}
	return negated
}

func (m Mode) fold(r rune) rune {
	if m&Fold != 0 {
		return unicode.ToLower(r)
	}
	return r
}

func inClass(name string, r rune) bool {
	digit := '0' <= r && r <= '9'
	switch name {
	case "alpha":
		return unicode.IsLetter(r)
	case "digit":
		return digit
	case "alnum":
		return digit || unicode.IsLetter(r)
	case "word":
		return digit || unicode.IsLetter(r) || r == '_'
	case "upper":
		return unicode.IsUpper(r)
	case "lower":
		return unicode.IsLower(r)
	case "space":
		return unicode.IsSpace(r)
	case "blank":
		return r == ' ' || r == '\t'
	case "punct":
		return unicode.IsPunct(r) || unicode.IsSymbol(r)
	case "print":
		return unicode.IsPrint(r)
	case "graph":
		return unicode.IsPrint(r) && r != ' '
	case "cntrl":
		return unicode.IsControl(r)
	case "xdigit":
		return unicode.Is(unicode.ASCII_Hex_Digit, r)
	case "ascii":
		return r <= unicode.MaxASCII
	}
	return false
}
