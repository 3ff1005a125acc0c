package audit

import (
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Printable returns text as one line that is safe to show. Control characters,
// invisible formatting and bytes that are not UTF-8 become escapes such as \n,
// \x1b and \u202e, so a terminal shows them and never obeys them.
func Printable(text string) string { return escape(text, unicode.IsGraphic) }

// escape spells out bytes that are not UTF-8, and the characters that keep refuses.
func escape(text string, keep func(rune) bool) string {
	var out strings.Builder
	copied := 0
	for i := 0; i < len(text); {
		r, size := utf8.DecodeRuneInString(text[i:])
		if !keep(r) || r == utf8.RuneError && size == 1 {
			quoted := strconv.Quote(text[i : i+size])
			out.WriteString(text[copied:i])
			out.WriteString(quoted[1 : len(quoted)-1])
			copied = i + size
		}
		i += size
	}
	if copied == 0 {
		return text
	}
	return out.String() + text[copied:]
}

// CommandLine joins arguments for a person to read, quoted so that their
// boundaries are plain, and Printable. It does not mask them.
func CommandLine(argv []string) string {
	words := make([]string, len(argv))
	for i, arg := range argv {
		words[i] = Printable(arg)
		if arg == "" || words[i] != arg || strings.ContainsAny(arg, " '\"\\$`;|&<>()*?#") {
			words[i] = "'" + strings.ReplaceAll(words[i], "'", `'\''`) + "'"
		}
	}
	return strings.Join(words, " ")
}
