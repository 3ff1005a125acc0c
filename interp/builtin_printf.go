package interp

import (
	"strconv"
	"strings"

	"gshell/interp/quote"
)

func init() {
	define("echo", echo)
	define("printf", printf)
}

func echo(sh *Shell, args []string) int {
	end, escapes := "\n", sh.is(optXpgEcho)
	letters := "neE"
	if escapes && sh.is(optPosix) {
		letters = "n"
	}
	for ; len(args) > 0 && len(args[0]) > 1 && args[0][0] == '-' && strings.Trim(args[0][1:], letters) == ""; args = args[1:] {
		for _, letter := range args[0][1:] {
			if letter == 'n' {
				end = ""
			} else {
				escapes = letter == 'e'
			}
		}
	}
	text := strings.Join(args, " ")
	if escapes {
		var stopped bool
		if text, stopped = quote.Echo.Decode(text); stopped {
			end = ""
		}
	}
	return sh.print(text + end)
}

// A formatter is one run of printf.
type formatter struct {
	sh      *Shell
	out     strings.Builder
	args    []string
	status  int
	stopped bool
}

// A conversion is what stands between % and its letter.
type conversion struct {
	flags            string
	width, precision int // precision is -1 if there is none
}

func printf(sh *Shell, args []string) int {
	flags, args, ok := sh.flags(args, "v:")
	if !ok || len(args) == 0 {
		return sh.usage("printf [-v var] format [arguments]")
	}
	ref, ok := sh.parseReference(flags.value('v'))
	if flags.has('v') && !ok {
		sh.invalidName(flags.value('v'))
		return 2
	}
	f := formatter{sh: sh, args: args[1:]}
	for left := -1; left != len(f.args) && (left < 0 || len(f.args) > 0) && !f.stopped; {
		left = len(f.args)
		f.format(args[0])
	}
	if !flags.has('v') {
		return max(sh.print(f.out.String()), f.status)
	}
	text, _, _ := strings.Cut(f.out.String(), "\x00")
	return max(statusOf(sh.assign(ref, text, false)), f.status)
}

func (f *formatter) abort(format string, args ...any) {
	f.status, f.stopped = f.sh.fail(1, format, args...), true
}

func (f *formatter) format(s string) {
	for s != "" && !f.stopped {
		at := strings.IndexAny(s, `%\`)
		if at < 0 {
			f.out.WriteString(s)
			return
		}
		f.out.WriteString(s[:at])
		switch s = s[at:]; {
		case s[0] == '\\':
			text, size := quote.Format.Escape(s)
			f.out.WriteString(text)
			s = s[size:]
		case strings.HasPrefix(s, "%%"):
			f.out.WriteByte('%')
			s = s[2:]
		default:
			s = f.convert(s)
		}
	}
}

func (f *formatter) next() (arg string) {
	if len(f.args) > 0 {
		arg, f.args = f.args[0], f.args[1:]
	}
	return arg
}

// convert handles the conversion that directive starts with, and returns what follows it.
func (f *formatter) convert(directive string) (rest string) {
	s := strings.TrimLeft(directive[1:], "#'-+ 0")
	c := conversion{flags: directive[1 : len(directive)-len(s)], precision: -1}
	size := func() int {
		if after, star := strings.CutPrefix(s, "*"); star {
			s = after
			return int(f.integer(true))
		}
		digits := s[:len(s)-len(strings.TrimLeft(s, "0123456789"))]
		s = s[len(digits):]
		n, _ := strconv.Atoi(digits)
		return n
	}
	if c.width = size(); c.width < 0 {
		c.flags, c.width = c.flags+"-", -c.width
	}
	if after, dot := strings.CutPrefix(s, "."); dot {
		s = after
		c.precision = max(size(), -1)
	}
	if s = strings.TrimLeft(s, "hjlLtz"); s == "" {
		f.abort("`%s': missing format character", directive)
		return ""
	}
	if c.width < 0 || max(c.width, c.precision)+f.out.Len() > maxValue {
		f.abort("output is larger than %d MiB", maxValue>>20)
		return ""
	}
	switch verb := s[0]; verb {
	case 's':
		f.text(c, f.next())
	case 'b':
		var text string
		text, f.stopped = quote.Argument.Decode(f.next())
		f.text(c, text)
	case 'q':
		f.text(c, quote.Backslash(f.next()))
	case 'Q':
		f.pad(c, "", quote.Backslash(c.cut(f.next())), false)
	case 'c':
		f.pad(c, "", (f.next() + "\x00")[:1], false)
	case 'd', 'i', 'u', 'o', 'x', 'X':
		f.whole(c, verb)
	case 'e', 'E', 'f', 'F', 'g', 'G', 'a', 'A':
		f.fraction(c, verb)
	case '(':
		layout, after, ok := strings.Cut(s[1:], ")T")
		if !ok {
			f.abort("`%s': invalid time format specification", directive)
			return ""
		}
		f.text(c, f.time(layout))
		return after
	default:
		f.abort("`%c': invalid format character", verb)
	}
	return s[1:]
}

func (c conversion) has(flag string) bool { return strings.Contains(c.flags, flag) }

func (c conversion) cut(text string) string {
	if c.precision >= 0 && c.precision < len(text) {
		return text[:c.precision]
	}
	return text
}

func (c conversion) sign(negative bool) string {
	switch {
	case negative:
		return "-"
	case c.has("+"):
		return "+"
	case c.has(" "):
		return " "
	}
	return ""
}

func (f *formatter) text(c conversion, text string) { f.pad(c, "", c.cut(text), false) }

func (f *formatter) pad(c conversion, prefix, text string, numeric bool) {
	missing := max(c.width-len(prefix)-len(text), 0)
	switch {
	case c.has("-"):
		text += strings.Repeat(" ", missing)
	case numeric && c.has("0"):
		prefix += strings.Repeat("0", missing)
	default:
		prefix = strings.Repeat(" ", missing) + prefix
	}
	f.out.WriteString(prefix)
	f.out.WriteString(text)
}
