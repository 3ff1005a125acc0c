package interp

import (
	"os"
	"os/user"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"gshell/interp/parse"
	"gshell/interp/quote"
)

// expandPrompt decodes the escapes of PS1 and its kin, then expands the result.
func (sh *Shell) expandPrompt(source string) string {
	if !strings.ContainsAny(source, "\\$`") {
		return source
	}
	// What an escape stands for is never expanded again: a folder may be named $(…).
	protect := identity
	if sh.is(optPromptvars) {
		protect = func(text string) string { return quote.Before(text, "$`\\\"") }
	}
	var b strings.Builder
	for {
		before, rest, found := strings.Cut(source, `\`)
		if b.WriteString(before); !found {
			break
		}
		text, size, data := sh.promptEscape(rest)
		if data {
			text = protect(text)
		}
		b.WriteString(text)
		source = rest[size:]
	}
	if !sh.is(optPromptvars) {
		return b.String()
	}
	status := sh.status
	text := sh.text(sh.lowerer().parts(parse.Document(b.String()), doubleQuoted))
	if sh.flow == flowOn {
		sh.status = status
	}
	return text
}

// promptEscape decodes what follows a backslash. data is set if the text comes from outside the prompt.
func (sh *Shell) promptEscape(s string) (text string, size int, data bool) {
	if s == "" {
		return `\`, 0, false
	}
	if layout, _, ok := strings.Cut(s, "}"); ok && strings.HasPrefix(s, "D{") {
		return sh.formatTime(layout[2:], time.Now()), len(layout) + 1, true
	}
	if at := strings.IndexByte("dtT@A", s[0]); at >= 0 {
		return sh.formatTime([]string{"%a %b %d", "%H:%M:%S", "%I:%M:%S", "%I:%M %p", "%H:%M"}[at], time.Now()), 1, true
	}
	switch s[0] {
	case 'a', 'e', 'n', 'r', '\\', '0', '1', '2', '3':
		text, size = quote.ANSI.Escape(`\` + s)
		return text, size - 1, false
	case '[', ']':
	case 'u':
		text = strconv.Itoa(os.Getuid())
		if u, err := user.LookupId(text); err == nil {
			text = u.Username
		}
	case 'h', 'H':
		if text, _ = os.Hostname(); s[0] == 'h' {
			text, _, _ = strings.Cut(text, ".")
		}
	case 'w', 'W':
		if text = sh.abbreviate(sh.getOr("PWD", sh.folder.logical)); s[0] == 'W' {
			text = filepath.Base(text)
		}
		if quote.Unprintable(text) {
			text = quote.Always(text)
		}
	case 's':
		text = filepath.Base(sh.name)
	case 'v':
		text = bashVersion[:len("5.2")]
	case 'V':
		text, _, _ = strings.Cut(bashVersion, "(")
	case 'j':
		text = strconv.Itoa(len(sh.table()))
	case '!', '#':
		text = strconv.Itoa(len(sh.proc.history.lines) + 1)
	case '$':
		if text = "$"; os.Geteuid() == 0 {
			text = "#"
		}
	default:
		return `\` + s[:1], 1, false
	}
	return text, 1, true
}
