package parse

import (
	"bytes"
	"slices"
	"strings"

	"gshell/interp/quote"
)

// bash looks inside arithmetic, subscripts, ${…} and backquotes only when it
// expands them; the parser does so at once, and is stricter. A repair hides the
// inside of the construct around an error from the parser.

// BadSubstitution names the parameter of an expansion that bash refuses at run
// time. The operand is the expansion's original text.
const BadSubstitution = "_gshell_bad_substitution"

// AppendsElement ends the subscript of an array's element that was written [key]+=value.
const AppendsElement = "${_gshell_appends-}"

// maxRepairs is how many constructs before an error are tried.
const maxRepairs = 8

// repair rewrites the text so that the parser gets further, if it can.
func (r *Reader) repair(err error) bool {
	pos, reason, incomplete := locate(err)
	if strings.HasPrefix(reason, "nesting is deeper") {
		return false
	}
	if r.expandLeadingAlias() || incomplete && r.closeDocument() {
		return true
	}
	failed := min(offset(pos), len(r.text)-1)
	if equals := bytes.IndexByte(r.text[max(failed, 0):], '='); reason == "invalid var name" && equals >= 0 {
		// The argument of a declaration need not be an assignment: export a-b=1.
		r.masked = true
		r.splice(failed+equals, failed+equals+1, maskAll("=", ""))
		return true
	}
	tried := 0
	for at := min(failed+1, len(r.text)-1); at >= 0 && tried < maxRepairs; at-- {
		from, to, with := r.mend(at)
		if with == "" || to < failed && !strings.Contains(with, maskAll(AppendsElement, "")) || with == string(r.text[from:to]) {
			continue
		}
		tried++
		original := string(r.text[from:to])
		spans := slices.Clone(r.spans)
		r.splice(from, to, with)
		_, err := r.parse()
		if next, _, incomplete := locate(err); err == nil || !incomplete && offset(next) >= from+len(with) && offset(next)-len(with)+len(original) > failed {
			r.masked = true
			return true
		}
		r.splice(from, from+len(with), original)
		r.spans = spans
	}
	return false
}

// mend proposes a replacement for the construct that opens at text[at], if one does.
func (r *Reader) mend(at int) (from, to int, with string) {
	before := string(r.text[max(0, at-8):at])
	switch c := r.text[at]; {
	case c == '(' && strings.HasSuffix(before, "("):
		end := r.closing(at, ')')
		if end < 0 {
			break
		}
		if r.opensSubshell(at) {
			inner := at
			for ; r.opensSubshell(inner); inner++ {
				with += " ("
			}
			return at, end + 1, with + string(r.text[inner:end+1])
		}
		keep := ""
		if strings.HasSuffix(strings.TrimRight(before, "( \t"), "for") {
			keep = ";"
		}
		return at, end + 1, "(" + opaque(string(r.text[at+1:end]), keep) + ")"
	case bytes.HasPrefix(r.text[at:], []byte("[[ ")):
	case c == '[' && before != "" && (isNameByte(before[len(before)-1]) || strings.ContainsAny(before[len(before)-1:], "$( \t\n")):
		end := r.closing(at, ']')
		if end < 0 {
			break
		}
		inside := string(r.text[at+1 : end])
		if !isNameByte(before[len(before)-1]) && bytes.HasPrefix(r.text[end:], []byte("]+=")) {
			return at, end + 2, "[" + opaque(inside+AppendsElement, "") + "]"
		}
		if inside != "" {
			return at, end + 1, "[" + opaque(inside, "") + "]"
		}
	case c == '{' && strings.HasSuffix(before, "$"):
		if end := r.closing(at, '}'); end >= 0 {
			return at, end + 1, mendParameter(string(r.text[at+1 : end]))
		}
	case c == '`':
		if end := r.closing(at, '`'); end >= 0 {
			body := strings.NewReplacer(`\\`, `\`, "\\`", "`", `\$`, "$").Replace(string(r.text[at+1 : end]))
			return at, end + 1, "$(builtin eval " + quote.Single(body) + ")"
		}
	case bytes.HasPrefix(r.text[at:], []byte("! ! ")):
		return at, at + 3, "   "
	}
	return 0, 0, ""
}

// opensSubshell reports whether text[at], the second of two parentheses, is closed apart from the first.
func (r *Reader) opensSubshell(at int) bool {
	if r.text[at] != '(' {
		return false
	}
	end := r.closing(at, ')')
	return end >= 0 && (end+1 == len(r.text) || r.text[end+1] != ')')
}

// opaque is arithmetic that the parser reads as one operand.
func opaque(text, keep string) string {
	if strings.TrimSpace(text) == "" {
		return maskAll(" ", "")
	}
	return maskAll(text, keep)
}

func mendParameter(inside string) string {
	if len(inside) > 2 && inside[0] == '#' && strings.IndexByte("#%/:", inside[1]) >= 0 {
		return "{" + BadSubstitution + "?" + maskAll("gshell does not support operators on $#: ${"+inside+"}", "") + "}"
	}
	name, slice, ok := strings.Cut(inside, ":")
	if ok && slice != "" && strings.IndexByte("-=?+", slice[0]) < 0 && name != "" && !strings.ContainsAny(name, "#%/ ({") && slice != maskAll(slice, ":") {
		offset, length, limited := strings.Cut(slice, ":")
		if slice = opaque(offset, ""); limited {
			slice += ":" + opaque(length, "")
		}
		return "{" + name + ":" + slice + "}"
	}
	return "{" + BadSubstitution + "?" + maskAll("${"+inside+"}", "") + "}"
}

// closing finds the bracket that matches text[open], taking more lines if need be.
func (r *Reader) closing(open int, closer byte) int {
	depth := 1
	var quoting byte
	for i := open + 1; i < len(r.text) || closer == ')' && r.take(); i++ {
		switch c := r.text[i]; {
		case c == '\\' && quoting != '\'':
			i++
		case quoting != 0:
			if c == quoting {
				quoting = 0
			}
		case c == closer:
			if depth--; depth == 0 {
				return i
			}
		case c == r.text[open]:
			depth++
		case closer != '`' && (c == '"' || c == '\''):
			quoting = c
		}
	}
	return -1
}

func isNameByte(c byte) bool {
	return c == '_' || '0' <= c && c <= '9' || 'a' <= c|0x20 && c|0x20 <= 'z'
}
