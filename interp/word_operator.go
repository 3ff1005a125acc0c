package interp

import (
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"gshell/interp/glob"
	"gshell/interp/quote"

	"mvdan.cc/sh/v3/syntax"
)

// operate applies the operators that change a value, as opposed to those that test it.
func (p *parameter) operate(sh *Shell, v *value) {
	switch node := p.node; {
	case node.Length && v.all != "":
		*v = value{text: strconv.Itoa(len(v.list))}
	case node.Length:
		v.text = strconv.Itoa(sh.length(v.text))
	case node.Slice != nil:
		p.slice(sh, v)
	case node.Repl != nil:
		v.apply(p.replacer(sh))
	case node.Exp == nil:
	case node.Exp.Op == syntax.OtherParamOps:
		sh.transform(v, node.Exp.Word.Lit())
	case node.Exp.Op >= syntax.UpperFirst && node.Exp.Op <= syntax.LowerAll:
		op, pattern := node.Exp.Op.String(), sh.patternText(p.operand)
		v.apply(func(s string) string { return sh.changeCase(s, op, pattern) })
	default:
		v.apply(p.remover(sh))
	}
}

func (v *value) apply(change func(string) string) {
	if v.all == "" {
		if v.set {
			v.text = change(v.text)
		}
		return
	}
	changed := make([]string, len(v.list))
	for i, s := range v.list {
		changed[i] = change(s)
	}
	v.list = changed
}

func (p *parameter) remover(sh *Shell) func(string) string {
	op, source := p.node.Exp.Op.String(), sh.patternText(p.operand)
	return func(s string) string {
		pattern := glob.Compile(source, sh.globMode(s))
		if op[0] == '#' {
			return s[max(pattern.Prefix(s, len(op) == 2), 0):]
		}
		if at := pattern.Suffix(s, len(op) == 2); at >= 0 {
			return s[:at]
		}
		return s
	}
}

func (p *parameter) replacer(sh *Shell) func(string) string {
	e := sh.expandWord(p.operand, false, nil)
	var anchor byte
	if len(e.segments) > 0 && !p.node.Repl.All {
		if first := &e.segments[0]; !first.quoted && first.text != "" && (first.text[0] == '#' || first.text[0] == '%') {
			anchor, first.text = first.text[0], first.text[1:]
		}
	}
	source := e.join(glob.Escape)
	pieces := sh.replacementPieces(p.replacement)
	return func(s string) string {
		mode := sh.globMode(s) | sh.foldMode()
		pattern := glob.Compile(source, mode)
		switch {
		case anchor == '#':
			if end := pattern.Prefix(s, true); end >= 0 {
				return strings.Join(pieces, s[:end]) + s[end:]
			}
		case anchor == '%':
			if start := pattern.Suffix(s, true); start >= 0 {
				return s[:start] + strings.Join(pieces, s[start:])
			}
		case source != "":
			var b strings.Builder
			for b.Len() <= maxValue {
				start, end := pattern.Find(s)
				if start < 0 {
					break
				}
				b.WriteString(s[:start])
				b.WriteString(strings.Join(pieces, s[start:end]))
				if s = s[end:]; start == end && s != "" && p.node.Repl.All {
					_, size := mode.Next(s)
					b.WriteString(s[:size])
					s = s[size:]
				}
				if s == "" || !p.node.Repl.All {
					break
				}
			}
			if b.Len() > maxValue {
				sh.abandon("expansion is larger than %d MiB", maxValue>>20)
			}
			return b.String() + s
		}
		return s
	}
}

// replacementPieces cuts a replacement at each unquoted &, which stands for the match.
func (sh *Shell) replacementPieces(w word) (pieces []string) {
	var piece []byte
	for _, s := range sh.expandWord(w, false, nil).segments {
		active := !s.quoted && sh.is(optPatsubReplacement)
		for i := 0; i < len(s.text); i++ {
			switch c := s.text[i]; {
			case active && c == '&':
				pieces, piece = append(pieces, string(piece)), nil
			case active && c == '\\' && i+1 < len(s.text) && (s.text[i+1] == '&' || s.text[i+1] == '\\'):
				i++
				fallthrough
			default:
				piece = append(piece, s.text[i])
			}
		}
	}
	return append(pieces, string(piece))
}

// changeCase applies ^, ^^, "," or ",," to the characters that match pattern.
func (sh *Shell) changeCase(s, op, pattern string) string {
	change := unicode.ToLower
	if op[0] == '^' {
		change = unicode.ToUpper
	}
	mode := sh.globMode(s)
	matcher := glob.Compile(pattern, mode)
	var out []byte
	for s != "" {
		r, size := mode.Next(s)
		if r <= utf8.MaxRune && (pattern == "" || matcher.Match(s[:size])) {
			out = utf8.AppendRune(out, change(r))
		} else {
			out = append(out, s[:size]...)
		}
		if s = s[size:]; len(op) == 1 {
			break
		}
	}
	return string(out) + s
}

func (p *parameter) slice(sh *Shell, v *value) {
	positional := v.ref.name == "@" || v.ref.name == "*"
	if !v.set && !positional {
		return
	}
	offset, count := int(sh.evaluateWord(p.operand)), maxValue
	if p.node.Slice.Length != nil {
		count = int(sh.evaluateWord(p.replacement))
	}
	array := sh.lookup(v.ref.name)
	if v.all != "" && !positional && !array.has(attrIndexed|attrAssociative) {
		v.text, v.all = v.list[0], ""
	}
	if v.all == "" {
		v.text = sh.substring(v.text, offset, count)
		return
	}
	if count < 0 {
		sh.abandon("%d: substring expression < 0", count)
		return
	}
	end := len(v.list)
	switch {
	case positional && (offset == 0 || offset == -end-1):
		v.list, offset = append([]string{sh.name}, v.list...), 0
	case offset > 0 && (positional || array.has(attrAssociative)):
		offset--
	case !positional && array.indexes != nil:
		if offset < 0 {
			offset += array.end()
		}
		if offset >= 0 {
			offset, _ = slices.BinarySearch(array.indexes, offset)
		}
	case offset < 0:
		offset += end
	}
	if offset < 0 || offset > len(v.list) {
		v.list = nil
	} else {
		v.list = v.list[offset:][:min(count, len(v.list)-offset)]
	}
}

func (sh *Shell) substring(s string, offset, count int) string {
	if offset < 0 {
		if offset += sh.length(s); offset < 0 {
			return ""
		}
	}
	s = sh.skip(s, offset)
	if count < 0 {
		if s == "" {
			return ""
		}
		if sh.length(s)+count < 0 {
			sh.abandon("%d: substring expression < 0", count)
			return ""
		}
		count += sh.length(s)
	}
	return s[:len(s)-len(sh.skip(s, count))]
}

// transform applies ${x@op}.
func (sh *Shell) transform(v *value, op string) {
	array := sh.lookup(v.ref.name)
	isArray := v.all != "" && array.has(attrIndexed|attrAssociative)
	switch {
	case op == "E":
		v.apply(func(s string) string { s, _ = quote.ANSI.Decode(s); return s })
	case op == "P":
		v.apply(sh.expandPrompt)
	case op == "U" || op == "u" || op == "L":
		op = map[string]string{"U": "^^", "u": "^", "L": ",,"}[op]
		v.apply(func(s string) string { return sh.changeCase(s, op, "") })
	case op == "a":
		v.set = true
		v.apply(func(string) string { return array.letters() })
	case op == "A" && isArray:
		v.list = strings.SplitN(declaration(v.ref.name, array), " ", 3)
	case op == "A" && isSpecial(v.ref.name):
		if v.apply(quote.Always); len(v.list) > 0 {
			v.list = append([]string{"set", "--"}, v.list...)
		}
	case op == "A":
		v.apply(func(s string) string { return v.ref.name + "=" + quote.Always(s) })
		if letters := array.letters(); letters != "" && v.set {
			v.text = "declare -" + letters + " " + v.text
		} else if letters != "" {
			v.text = "declare -" + letters + " " + v.ref.name
		}
	case (op == "k" || op == "K") && isArray:
		var pairs []string
		for i, key := range array.keys() {
			if op == "K" {
				pairs = append(pairs, quoteKey(key), quote.Double(v.list[i]))
			} else {
				pairs = append(pairs, key, v.list[i])
			}
		}
		if v.list = pairs; op == "K" && len(pairs) > 0 {
			if array.has(attrAssociative) {
				pairs = append(pairs, "")
			}
			v.list = []string{strings.Join(pairs, " ")}
		}
	default:
		v.apply(quote.Always)
	}
}
