// Package quote writes and reads bash's quoted forms, byte for byte as bash does.
package quote

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Single always uses single quotes, as alias and trap do.
func Single(s string) string {
	if s == "'" {
		return `\'`
	}
	return "'" + strings.ReplaceAll(s, "'", `'\''`) + "'"
}

// Always is the form of ${x@Q}.
func Always(s string) string {
	if Unprintable(s) {
		return ansi(s)
	}
	return Single(s)
}

// Word quotes s only if it needs it, as set and traces do.
func Word(s string) string {
	if s == "" || HasSpecial(s) || Unprintable(s) {
		return Always(s)
	}
	return s
}

// Double is the form of declare -p.
func Double(s string) string {
	if Unprintable(s) {
		return ansi(s)
	}
	return `"` + Before(s, "\"\\$`") + `"`
}

// Backslash is the form of printf %q.
func Backslash(s string) string {
	switch {
	case s == "" || Unprintable(s):
		return Always(s)
	case s[0] == '~' || s[0] == '#':
		return `\` + Before(s, special+",")
	}
	return Before(s, special+",")
}

const special = " \t\n'\"\\|&;()<>!{}*[?]^$`"

// HasSpecial reports whether the shell would read s as anything but itself.
func HasSpecial(s string) bool {
	return strings.ContainsAny(s, special) || strings.HasPrefix(s, "#") || strings.HasPrefix(s, "~") ||
		strings.Contains(s, "=~") || strings.Contains(s, ":~")
}

// Before puts a backslash before each of the given ASCII characters.
func Before(s, characters string) string {
	if !strings.ContainsAny(s, characters) {
		return s
	}
	var b strings.Builder
	for i := range len(s) {
		if strings.IndexByte(characters, s[i]) >= 0 {
			b.WriteByte('\\')
		}
		b.WriteByte(s[i])
	}
	return b.String()
}

// Unprintable reports whether s can be shown only as $'…'.
func Unprintable(s string) bool {
	return !utf8.ValidString(s) || strings.ContainsFunc(s, unicode.IsControl)
}

const (
	controls       = "\a\b\x1b\f\n\r\t\v\\'"
	controlLetters = `abEfnrtv\'`
)

func ansi(s string) string {
	b := []byte("$'")
	for s != "" {
		r, size := utf8.DecodeRuneInString(s)
		if i := strings.IndexRune(controls, r); i >= 0 {
			b = append(b, '\\', controlLetters[i])
		} else if Unprintable(s[:size]) {
			for _, c := range []byte(s[:size]) {
				b = fmt.Appendf(b, `\%03o`, c)
			}
		} else {
			b = append(b, s[:size]...)
		}
		s = s[size:]
	}
	return string(b) + "'"
}
