package interp

import (
	"cmp"
	"strings"
	"unicode"
	"unicode/utf8"

	"gshell/interp/glob"
)

const utf8Mode glob.Mode = 0

func (sh *Shell) locale(category string) string {
	return cmp.Or(sh.value("LC_ALL"), sh.value(category), sh.value("LANG"), "C")
}

func isPlainLocale(name string) bool {
	name, _, _ = strings.Cut(name, ".")
	return name == "C" || name == "POSIX"
}

// characters says how text divides into characters: as UTF-8, or else as bytes.
func (sh *Shell) characters(text string) glob.Mode {
	if isASCII(text) {
		return utf8Mode
	}
	if name := strings.ToLower(sh.locale("LC_CTYPE")); strings.Contains(name, "utf-8") || strings.Contains(name, "utf8") {
		return utf8Mode
	}
	return glob.Bytes
}

func isASCII(text string) bool {
	for i := range len(text) {
		if text[i] >= utf8.RuneSelf {
			return false
		}
	}
	return true
}

// length counts characters.
func (sh *Shell) length(text string) int {
	if sh.characters(text) == glob.Bytes {
		return len(text)
	}
	return utf8.RuneCountInString(text)
}

// skip returns text without its first n characters.
func (sh *Shell) skip(text string, n int) string {
	if n = min(n, len(text)); sh.characters(text[:n]) == glob.Bytes || isASCII(text[:n]) {
		return text[n:]
	}
	for ; n > 0 && text != ""; n-- {
		_, size := utf8.DecodeRuneInString(text)
		text = text[size:]
	}
	return text
}

// collation is the order of globs and of [[ a < b ]]. Outside the C locales it
// is the one that glibc gives ASCII: punctuation, digits, then letters whatever
// their case, with lower case first among equals.
func (sh *Shell) collation() func(a, b string) int {
	if isPlainLocale(sh.locale("LC_COLLATE")) {
		return strings.Compare
	}
	key := func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return unicode.ToLower(r)
		}
		return -1
	}
	return func(a, b string) int {
		return cmp.Or(
			strings.Compare(strings.Map(key, a), strings.Map(key, b)),
			strings.Compare(strings.ToLower(a), strings.ToLower(b)),
			strings.Compare(b, a),
		)
	}
}

// separators is the value of IFS.
type separators struct {
	set  string
	mode glob.Mode
}

func (sh *Shell) ifs() separators {
	set := sh.getOr("IFS", " \t\n")
	return separators{set, sh.characters(set)}
}

func (s separators) first() string {
	if s.set == "" {
		return ""
	}
	_, size := s.mode.Next(s.set)
	return s.set[:size]
}

// next finds the first separator in text, or returns -1.
func (s separators) next(text string) (at, size int) {
	for ; at < len(text) && s.set != ""; at += size {
		if _, size = s.mode.Next(text[at:]); strings.Contains(s.set, text[at:at+size]) {
			return at, size
		}
	}
	return -1, 0
}

func isBlank(c byte) bool { return c == ' ' || c == '\t' || c == '\n' }

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

func isNumber(text string) bool { return text != "" && strings.Trim(text, "0123456789") == "" }
