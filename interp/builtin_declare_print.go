package interp

import (
	"cmp"
	"strconv"
	"strings"

	"gshell/interp/quote"
)

// declaration is a line of declare -p.
func declaration(name string, v *variable) string {
	text := "declare -" + cmp.Or(v.letters(), "-") + " " + name
	switch {
	case !v.set:
		return text
	case v.has(attrIndexed | attrAssociative):
		return text + "=" + arrayText(v)
	}
	return text + "=" + quote.Double(v.text)
}

func arrayText(v *variable) string {
	items, values := v.keys(), v.values()
	for i, key := range items {
		items[i] = "[" + quoteKey(key) + "]=" + quote.Double(values[i])
	}
	if v.has(attrAssociative) && len(items) > 0 {
		items = append(items, "")
	}
	return "(" + strings.Join(items, " ") + ")"
}

func quoteKey(key string) string {
	if quote.Word(key) != key || key == "@" {
		return quote.Double(key)
	}
	return key
}

// listVariables is set with no arguments.
func (sh *Shell) listVariables() int {
	var lines []string
	for _, name := range sh.vars.names() {
		switch v := sh.lookup(name); {
		case !v.set:
		case v.has(attrIndexed | attrAssociative):
			lines = append(lines, name+"="+arrayText(v))
		case v.text == "":
			lines = append(lines, name+"=")
		default:
			lines = append(lines, name+"="+quote.Word(v.text))
		}
	}
	for _, name := range sh.functions.names() {
		if !sh.is(optPosix) {
			lines = append(lines, sh.functions.all[name].listing(name))
		}
	}
	return sh.print(joinLines(lines))
}

func (sh *Shell) listDeclarations(d *declaring) int {
	if d.on == 0 && !d.flags.has('p') && sh.builtin != "local" && !d.modest {
		return sh.listVariables()
	}
	const arrays = attrIndexed | attrAssociative
	var lines []string
	for _, name := range sh.vars.names() {
		v := sh.lookup(name)
		if _, depth := sh.vars.locate(name); sh.builtin == "local" && depth != sh.vars.function() ||
			d.on&arrays != 0 && !v.has(d.on&arrays) || d.on&^arrays != 0 && !v.has(d.on&^arrays) {
			continue
		}
		line := declaration(name, v)
		if d.modest && sh.is(optPosix) {
			line = sh.builtin + " " + strings.SplitN(line, " ", 3)[2]
		}
		lines = append(lines, line)
	}
	return sh.print(joinLines(lines))
}

func (sh *Shell) printDeclarations(names []string) int {
	status := 0
	for _, name := range names {
		if v := sh.lookup(name); v == missing {
			status = sh.fail(1, "%s: not found", name)
		} else {
			sh.print(declaration(name, v) + "\n")
		}
	}
	return status
}

// declareFunctions is -f and -F: it changes the attributes of the named functions, or prints them.
func (sh *Shell) declareFunctions(d *declaring, names []string) int {
	all := len(names) == 0
	if all {
		names = sh.functions.names()
	}
	status := 0
	var lines []string
	for _, name := range names {
		f := sh.functions.all[name]
		if f == nil {
			if status = 1; d.modest {
				sh.fail(1, "%s: not a function", name)
			} else if d.flags.has('p') {
				sh.fail(1, "%s: not found", name)
			}
			continue
		}
		attrs := f.attrs
		summary := "declare -f" + (&variable{attrs: attrs}).letters() + " " + name
		switch {
		case all && d.on != 0 && attrs&d.on == 0:
		case !all && d.on|d.off != 0:
			changed := *f
			changed.attrs = (attrs | d.on) &^ (d.off &^ attrReadonly)
			sh.functions.own()[name] = &changed
		case d.flags.has('F') && (all || d.flags.has('p')):
			lines = append(lines, summary)
		case d.flags.has('F') && sh.is(optExtdebug):
			lines = append(lines, name+" "+strconv.Itoa(f.line)+" "+cmp.Or(f.file, "main"))
		case d.flags.has('F'):
			lines = append(lines, name)
		case attrs != 0 && (all || d.flags.has('p')):
			lines = append(lines, f.listing(name), summary)
		default:
			lines = append(lines, f.listing(name))
		}
	}
	return max(sh.print(joinLines(lines)), status)
}
