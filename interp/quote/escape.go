package quote

import (
	"strconv"
	"strings"
)

// A Dialect is one of bash's slightly different sets of backslash escapes.
type Dialect uint8

// The dialects.
const (
	ANSI     Dialect = iota // $'…'
	Format                  // printf's format
	Argument                // printf's %b
	Echo                    // echo -e
)

// Decode replaces the escapes in s. stopped is set if \c ended the output.
func (d Dialect) Decode(s string) (text string, stopped bool) {
	var b strings.Builder
	for {
		i := strings.IndexByte(s, '\\')
		if i < 0 {
			b.WriteString(s)
			break
		}
		b.WriteString(s[:i])
		if d >= Argument && strings.HasPrefix(s[i:], `\c`) {
			return b.String(), true
		}
		value, size := d.Escape(s[i:])
		b.WriteString(value)
		s = s[i+size:]
	}
	text = b.String()
	if d == ANSI {
		text, _, _ = strings.Cut(text, "\x00")
	}
	return text, false
}

// Escape decodes the one escape that s starts with, and returns how much of s it took.
func (d Dialect) Escape(s string) (value string, size int) {
	if len(s) < 2 {
		return s, len(s)
	}
	number := func(from, most, base int) (n uint64, end int) {
		for end = from; end < min(len(s), from+most); end++ {
			digit, err := strconv.ParseUint(s[end:end+1], base, 8)
			if err != nil {
				break
			}
			n = n*uint64(base) + digit
		}
		return n, end
	}
	switch c := s[1]; {
	case c == 'e':
		return "\x1b", 2
	case c == '\'' || c == '"' || c == '?':
		if d <= Format {
			return s[1:2], 2
		}
	case strings.IndexByte(controlLetters, c) >= 0:
		return string(controls[strings.IndexByte(controlLetters, c)]), 2
	case c == '0' && d >= Argument:
		n, end := number(2, 3, 8)
		return string([]byte{byte(n)}), end
	case '0' <= c && c <= '7' && d != Echo:
		n, end := number(1, 3, 8)
		return string([]byte{byte(n)}), end
	case c == 'x':
		if n, end := number(2, 2, 16); end > 2 {
			return string([]byte{byte(n)}), end
		}
	case c == 'u' || c == 'U':
		most := 4
		if c == 'U' {
			most = 8
		}
		if n, end := number(2, most, 16); end > 2 {
			return string(rune(n)), end
		}
	case c == 'c' && d == ANSI && len(s) > 2:
		if s[2] == '?' {
			return "\x7f", 3
		}
		if strings.HasPrefix(s[2:], `\\`) {
			return "\x1c", 4
		}
		return string([]byte{s[2] & 0x1f}), 3
	}
	return `\`, 1
}
