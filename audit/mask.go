package audit

import (
	"cmp"
	"path"
	"slices"
	"strings"
)

// Masked stands where a secret was.
const Masked = "[masked]"

// Mask replaces the secrets in a command line, a script or any other text.
//
// People and models judge commands by their masked form, so it takes care to
// hide only data: $(…), `…` and what follows a value stay readable. It uses no
// regular expressions, because it runs each time a shell starts.
func Mask(text string) string {
	m := masking{text: text}
	m.findAll()
	return m.apply()
}

// MaskArgs returns a copy of a command's expanded arguments with their secrets masked.
func MaskArgs(argv []string) []string {
	masked := slices.Clone(argv)
	var options optionReader
	for i, arg := range argv {
		m := masking{text: arg}
		m.findAll()
		if at := options.read(arg); at >= 0 {
			m.hide(at, len(arg))
		} else if name, _, ok := strings.Cut(arg, "="); ok && isName(name) && secretName(name) && !holdsCode(argv[:i]) {
			m.hide(len(name)+1, len(arg))
		}
		masked[i] = m.apply()
	}
	return masked
}

// holdsCode reports whether the argument after these is likely a command line,
// in which TOKEN=x is followed by more than the rest of the secret.
func holdsCode(before []string) bool {
	if len(before) == 0 {
		return false
	}
	if last := before[len(before)-1]; strings.HasPrefix(last, "-") && strings.HasSuffix(last, "c") {
		return true
	}
	switch path.Base(before[0]) {
	case "eval", "ssh", "trap", "watch":
		return true
	}
	return false
}

// masking collects the parts of one text that are secret.
type masking struct {
	text  string
	spans []span
}

type span struct{ start, end int }

func (m *masking) hide(start, end int) {
	if start < end {
		m.spans = append(m.spans, span{start, end})
	}
}

func (m *masking) findAll() {
	m.findKnownValues()
	m.findPrivateKeys()
	m.findURLPasswords()
	m.findNamed()
	m.findOptions()
	m.findPipedPasswords()
}

func (m *masking) apply() string {
	if len(m.spans) == 0 {
		return m.text
	}
	slices.SortFunc(m.spans, func(a, b span) int { return cmp.Compare(a.start, b.start) })
	var out strings.Builder
	copied := 0
	for i, s := range m.spans {
		if i == 0 || s.start > copied {
			out.WriteString(m.text[copied:s.start])
			out.WriteString(Masked)
		}
		copied = max(copied, s.end)
	}
	return out.String() + m.text[copied:]
}

// skip returns the first position from i on whose byte is not in the class.
func (m *masking) skip(i int, in func(byte) bool) int {
	for i < len(m.text) && in(m.text[i]) {
		i++
	}
	return i
}

// each calls found with the end of each occurrence of mark. found returns where to go on.
func (m *masking) each(mark string, found func(end int) int) {
	for i := 0; ; {
		n := strings.Index(m.text[i:], mark)
		if n < 0 {
			return
		}
		i = found(i + n + len(mark))
	}
}

// findPrivateKeys hides the body of PEM and PGP private keys, also of one that is cut short.
func (m *masking) findPrivateKeys() {
	m.each("-----BEGIN ", func(label int) int {
		end := m.skip(label, func(c byte) bool { return isAlnum(c) || c == ' ' })
		if !strings.Contains(m.text[label:end], "PRIVATE KEY") {
			return end
		}
		start := m.skip(end, func(c byte) bool { return c == '-' })
		end = start
		for word := start; ; {
			word = m.skip(word, func(c byte) bool { return among(c, " \t\r\n") })
			if strings.HasPrefix(m.text[word:], "-----") {
				end = word
				break
			}
			next := m.skip(word, func(c byte) bool { return isAlnum(c) || among(c, `+/=\`) })
			if isKeyHeader(m.text[word:]) {
				next = m.skip(word, func(c byte) bool { return isNameByte(c) || among(c, ":, ") })
			} else if next == word || next-word < 16 && strings.HasPrefix(m.text[next:], " ") && !strings.HasPrefix(m.text[next:], " -----") {
				break // prose or a command
			}
			word, end = next, next
		}
		m.hide(start, end)
		return end
	})
}

func isKeyHeader(text string) bool {
	return strings.HasPrefix(text, "Proc-Type:") || strings.HasPrefix(text, "DEK-Info:") ||
		strings.HasPrefix(text, "Version:") || strings.HasPrefix(text, "Comment:")
}

// findURLPasswords hides the password of scheme://user:password@host, and a
// user name so long that it must be a token.
func (m *masking) findURLPasswords() {
	m.each("://", func(start int) int {
		end := m.skip(start, func(c byte) bool { return !among(c, "/ \t\r\n'\"`") })
		user := m.text[start : start+max(0, strings.LastIndexByte(m.text[start:end], '@'))]
		name, password, ok := strings.Cut(user, ":")
		if len(name) >= 32 && isName(name) {
			m.hide(start, start+len(name))
		}
		if ok && !isExpansion(password) {
			m.hide(start+len(name)+1, start+len(user))
		}
		return end
	})
}

// findNamed visits each run of name characters, which may be a token or the name of a secret.
func (m *masking) findNamed() {
	for i := 0; i < len(m.text); {
		end := m.skip(i, isNameByte)
		if end == i {
			i++
			continue
		}
		m.findToken(i, end)
		i = m.findValue(m.text[i:end], end)
	}
}

// findValue hides what follows a secret's name in NAME=x, name = x, name: x and
// "name": "x". It returns where to go on.
func (m *masking) findValue(name string, end int) int {
	sign := m.skip(m.skip(end, func(c byte) bool { return isQuoting(c) || c == ']' }), isBlank)
	if sign+1 >= len(m.text) || !among(m.text[sign], "=:") || among(m.text[sign+1], "=:") || !secretName(name) {
		return end
	}
	if m.text[sign] == '=' && sign == end {
		return m.hideValue(sign + 1)
	}
	start := m.skip(sign+1, isBlank)
	if m.text[sign] == ':' && start == sign+1 && !isQuoting(m.text[start]) && !strings.Contains(name, "-") && !isAuthorization(name) {
		return end // host:port, image:tag or ${TOKEN:-default}
	}
	if strings.HasSuffix(strings.ToLower(name), "cookie") {
		for end = m.hideValue(start); strings.HasPrefix(m.text[end:], "; ") && m.isPair(end+2); {
			end = m.hideValue(end + 2)
		}
		return end
	}
	word := m.skip(start, isNameByte)
	if word < len(m.text) && among(m.text[word], "([") {
		return end // code that computes the value
	}
	if isAuthorization(name) && isScheme(m.text[start:word]) {
		start = m.skip(word, isBlank)
	}
	return m.hideValue(start)
}

func (m *masking) isPair(i int) bool {
	end := m.skip(i, isNameByte)
	return end > i && strings.HasPrefix(m.text[end:], "=")
}

// longestValue bounds the search for a closing quote.
const longestValue = 8 << 10

// hideValue hides the word at i, whose quotes may themselves be quoted, and returns its end.
func (m *masking) hideValue(i int) int {
	start := m.skip(i, isQuoting)
	if start == len(m.text) || isBlank(m.text[start]) || isExpansion(m.text[start:]) {
		return start
	}
	end := m.skip(start, func(c byte) bool { return !endsWord(c) && !among(c, `'"`) })
	if opening := m.text[i:start]; strings.ContainsAny(opening, `'"`) {
		end = max(end, start+quotedLength(m.text[start:min(len(m.text), start+longestValue)], opening))
	}
	value := m.text[start:end]
	if n := strings.Index(value, "$("); n >= 0 {
		value = value[:n]
	}
	value, _, _ = strings.Cut(value, "`")
	end = start + len(strings.TrimRight(value, `\`))
	m.hide(start, end)
	return end
}

// quotedLength is the length of the quoted value that rest begins with. It is 0
// if the quote seems to close a string, so that commands follow it.
func quotedLength(rest, opening string) int {
	if strings.HasSuffix(opening, `""`) || strings.HasSuffix(opening, `''`) && !strings.HasSuffix(opening, `\''`) {
		return 0
	}
	quote := opening[len(opening)-1]
	for n := 0; n < len(rest) && rest[n] != '\n'; n++ {
		if rest[n] == '\\' && opening == `"` {
			n++
		} else if rest[n] == quote {
			if strings.Contains(rest[:n], " ") && strings.ContainsAny(rest[:n], ";|&") {
				return 0
			}
			return n
		}
	}
	return 0
}

// isExpansion reports whether text begins with a reference to a value, not with the value.
func isExpansion(text string) bool {
	if len(text) > 1 && text[0] == '$' {
		return among(text[1], "({_") || isLetter(text[1]) || isDigit(text[1]) && (len(text) == 2 || !isAlnum(text[2]) && text[2] != '$')
	}
	return strings.HasPrefix(text, "`")
}

func isName(text string) bool {
	m := masking{text: text}
	return m.skip(0, isNameByte) == len(text)
}

func among(c byte, set string) bool { return strings.IndexByte(set, c) >= 0 }
func isUpper(c byte) bool           { return 'A' <= c && c <= 'Z' }
func isLetter(c byte) bool          { return isUpper(c) || 'a' <= c && c <= 'z' }
func isDigit(c byte) bool           { return '0' <= c && c <= '9' }
func isAlnum(c byte) bool           { return isLetter(c) || isDigit(c) }
func isNameByte(c byte) bool        { return isAlnum(c) || c == '_' || c == '-' || c == '.' }
func isBlank(c byte) bool           { return c == ' ' || c == '\t' }
func isQuoting(c byte) bool         { return c == '\'' || c == '"' || c == '\\' }
func endsWord(c byte) bool          { return !isAlnum(c) && among(c, " \t\r\n;|&<>()`") }
