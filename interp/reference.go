package interp

import (
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// A reference names a variable or one of its elements.
type reference struct {
	name      string
	subscript string // already expanded
	indexed   bool
	literal   bool // a subscript of @ or * is just that key
}

func (r reference) wholeArray() bool {
	return r.indexed && !r.literal && (r.subscript == "@" || r.subscript == "*")
}

func (r reference) String() string {
	if r.indexed {
		return r.name + "[" + r.subscript + "]"
	}
	return r.name
}

func (r reference) display() string {
	if isSpecial(r.name) {
		return "$" + r.name
	}
	return r.String()
}

// parseReference reads name or name[subscript], and expands the subscript.
func (sh *Shell) parseReference(text string) (ref reference, ok bool) {
	name, subscript, indexed := strings.Cut(text, "[")
	ref = reference{name: name, indexed: indexed}
	if !syntax.ValidName(name) || indexed && (len(subscript) < 2 || subscriptEnd(text[len(name):]) != len(subscript)) {
		return reference{name: text}, false
	}
	if indexed {
		ref.subscript = subscript[:len(subscript)-1]
		if strings.ContainsAny(ref.subscript, "$`'\"\\") {
			ref.subscript, ref.literal = sh.text(sh.lowerer().subscript(ref.subscript)), true
		}
	}
	return ref, true
}

// subscriptEnd finds the bracket that closes the one that text starts with, or returns -1.
func subscriptEnd(text string) int {
	depth := 0
	for i := 0; i < len(text); i++ {
		switch c := text[i]; c {
		case '\\':
			i++
		case '\'', '"':
			i += strings.IndexByte(text[i+1:], c) + 1
		case '[':
			depth++
		case ']':
			if depth--; depth == 0 {
				return i
			}
		}
	}
	return -1
}

// maxReferences is the longest chain of name references, as in bash.
const maxReferences = 8

// follow resolves name references.
func (sh *Shell) follow(ref reference) reference {
	start := ref
	for range maxReferences {
		v := sh.vars.find(ref.name)
		if v == nil || !v.has(attrNameref) || v.text == "" {
			return ref
		}
		target, _ := sh.parseReference(v.text)
		if ref.indexed {
			target.subscript, target.indexed, target.literal = ref.subscript, true, ref.literal
		}
		ref = target
	}
	sh.warn("warning: %s: circular name reference", start.name)
	return start
}

// pin evaluates an arithmetic subscript, so that its side effects happen once.
func (sh *Shell) pin(ref reference) reference {
	if v := sh.vars.find(ref.name); (v == nil || !v.has(attrAssociative)) && !isPlainNumber(ref.subscript) {
		ref.subscript = strconv.FormatInt(sh.evaluateOrAbandon(ref.subscript), 10)
	}
	return ref
}

func isPlainNumber(text string) bool {
	return isNumber(text) && len(text) < 19 && (text[0] != '0' || len(text) == 1)
}

// index turns a pinned subscript into an index of v, counting a negative one from the end.
func (sh *Shell) index(v *variable, ref reference) (index int, ok bool) {
	index, _ = strconv.Atoi(ref.subscript)
	if index < 0 {
		index += v.end()
	}
	if index < 0 {
		sh.warn("%s: bad array subscript", ref)
	}
	return index, index >= 0
}

// element reads the element that a followed and pinned reference names.
func (sh *Shell) element(ref reference) (value string, set bool) {
	v := sh.lookup(ref.name)
	if v.has(attrAssociative) {
		e, ok := v.table[ref.subscript]
		return e.value, ok
	}
	if index, ok := sh.index(v, ref); ok {
		return v.at(index)
	}
	return "", false
}
