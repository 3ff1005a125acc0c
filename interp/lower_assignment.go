package interp

import (
	"slices"
	"strconv"
	"strings"

	"gshell/interp/parse"
	"gshell/interp/quote"

	"mvdan.cc/sh/v3/syntax"
)

// An assignment is lowered because the Runner knows no -i, -l or -u, and copies
// an array to change one element.
type assignment struct {
	node      *syntax.Assign
	subscript word
	value     word
	isArray   bool
	elements  []elementWord
}

type elementWord struct {
	key, value word
	appends    bool
	fields     fieldWord // if there is no key
}

// An element is one expanded item of name=(…).
type element struct {
	key, value     string
	keyed, appends bool
}

func (l lowerer) assignment(node *syntax.Assign) *assignment {
	a := &assignment{node: node, value: l.word(node.Value, assigned), isArray: node.Array != nil}
	if node.Index != nil {
		a.subscript = l.subscript(parse.Arithmetic(node.Index))
	}
	if a.isArray {
		for _, e := range node.Array.Elems {
			if e.Index != nil {
				key, appends := strings.CutSuffix(parse.Arithmetic(e.Index), parse.AppendsElement)
				a.elements = append(a.elements, elementWord{key: l.subscript(key), value: l.word(e.Value, assigned), appends: appends})
			} else if e.Value != nil {
				a.elements = append(a.elements, elementWord{fields: l.fieldWord(e.Value)})
			}
		}
	}
	return a
}

func (sh *Shell) expandElements(a *assignment) []element {
	elements := make([]element, 0, len(a.elements))
	for i := range a.elements {
		e := &a.elements[i]
		if e.key != nil {
			elements = append(elements, element{key: sh.text(e.key), value: sh.text(e.value), keyed: true, appends: e.appends})
			continue
		}
		for _, field := range sh.appendFields(nil, &e.fields) {
			elements = append(elements, element{value: field})
		}
	}
	return elements
}

func (a *assignment) operator() string {
	switch {
	case a.node.Naked:
		return ""
	case a.node.Append:
		return "+="
	}
	return "="
}

// declaredText is an assignment as the argument of a builtin. An array's elements travel beside it.
func (sh *Shell) declaredText(a *assignment) string {
	name := a.node.Name.Value
	if a.subscript != nil {
		name += "[" + quote.Before(sh.text(a.subscript), "[]'\"$`\\") + "]"
	}
	return name + a.operator() + sh.text(a.value)
}

// perform carries out an assignment that stands alone.
func (sh *Shell) perform(a *assignment) bool {
	ref := reference{name: a.node.Name.Value}
	if a.isArray {
		if a.subscript != nil {
			sh.warn("%s: cannot assign list to array member", ref.name)
			return false
		}
		if sh.is(optXtrace) {
			sh.trace(parse.Source(a.node))
		}
		elements := sh.expandElements(a)
		return sh.flow == flowOn && sh.assignArray(ref.name, elements, a.node.Append)
	}
	value := sh.text(a.value)
	if a.subscript != nil {
		ref.subscript, ref.indexed, ref.literal = sh.text(a.subscript), true, true
	}
	sh.traceAssignment(ref, a.operator(), value)
	return sh.flow == flowOn && sh.assign(ref, value, a.node.Append)
}

func (sh *Shell) assignTemporary(a *assignment) {
	name, value := sh.follow(reference{name: a.node.Name.Value}).name, sh.text(a.value)
	if a.isArray {
		_, value, _ = strings.Cut(parse.Source(a.node), "=")
	}
	sh.traceAssignment(reference{name: name}, a.operator(), value)
	if a.node.Append {
		value = sh.value(name) + value
	}
	if v := sh.vars.find(name); v != nil && v.has(attrReadonly) {
		sh.warn("%s: readonly variable", name)
		return
	}
	v := sh.vars.mutableAt(name, len(sh.vars.scopes)-1)
	v.attrs, v.set, v.text = attrExported, true, value
}

// popTemporary ends the assignments in front of a command. In POSIX mode they outlast a special builtin.
func (sh *Shell) popTemporary(command string) {
	temporary := sh.vars.scopes[len(sh.vars.scopes)-1].all
	sh.vars.pop()
	if sh.is(optPosix) && isSpecialBuiltin(command) {
		for name, v := range temporary {
			sh.set(name, v.text)
			sh.vars.mutable(name).attrs |= attrExported
		}
	}
}

func (sh *Shell) set(name, value string) bool { return sh.assign(reference{name: name}, value, false) }

func (sh *Shell) setList(name string, values []string) bool {
	v := sh.writable(sh.follow(reference{name: name}).name)
	if v != nil {
		v.attrs = v.attrs&^attrAssociative | attrIndexed
		v.set, v.text, v.list, v.indexes, v.table = true, "", slices.Clone(values), nil, nil
	}
	return v != nil
}

// writable returns a variable to assign to, or reports that it is read-only.
func (sh *Shell) writable(name string) *variable {
	v := sh.vars.mutable(name)
	if v.has(attrReadonly) {
		sh.warn("%s: readonly variable", name)
		return nil
	}
	if sh.is(optAllexport) {
		v.attrs |= attrExported
	}
	return v
}

func (sh *Shell) assign(ref reference, value string, appends bool) bool {
	if ref = sh.follow(ref); ref.indexed && !ref.wholeArray() {
		if ref = sh.pin(ref); sh.flow != flowOn {
			return false
		}
	}
	v := sh.writable(ref.name)
	if v != nil && v.has(attrNameref) && v.text != "" {
		return false // the references are circular
	}
	return v != nil && sh.store(v, ref, value, appends)
}

// store puts a value in v, at the place that the pinned reference names.
func (sh *Shell) store(v *variable, ref reference, value string, appends bool) bool {
	switch {
	case v.has(attrAssociative):
		if !ref.indexed {
			ref.subscript = "0"
		} else if ref.subscript == "" {
			sh.warn("%s: bad array subscript", ref)
			return false
		}
		v.putKey(ref.subscript, sh.convert(v, v.table[ref.subscript].value, value, appends))
	case ref.wholeArray():
		sh.warn("%s: bad array subscript", ref)
		return false
	case ref.indexed || v.has(attrIndexed):
		index, ok := sh.index(v, ref)
		if !ok {
			return false
		}
		old, _ := v.at(index)
		v.putAt(index, sh.convert(v, old, value, appends))
	case appends && v.plain() && !v.has(attrInteger|attrLower|attrUpper) && len(v.text)+len(value) <= maxValue:
		if v.grown == nil {
			v.grown = new(strings.Builder)
			v.grown.WriteString(v.text)
		}
		v.grown.WriteString(value)
		v.text, v.set = v.grown.String(), true
	default:
		if value = sh.convert(v, v.text, value, appends); sh.flow == flowOn {
			v.text, v.set, v.grown = value, true, nil
		}
	}
	if v.dynamic != nil && v.dynamic.assigned != nil {
		v.dynamic.assigned(sh, ref, value)
	}
	return sh.flow == flowOn
}

// convert applies a variable's attributes to a new value.
func (sh *Shell) convert(v *variable, old, value string, appends bool) string {
	switch {
	case v.has(attrInteger):
		n := sh.evaluateOrAbandon(value)
		if appends {
			n += sh.evaluateOrAbandon(old)
		}
		return strconv.FormatInt(n, 10)
	case appends && len(old)+len(value) > maxValue:
		sh.abandon("value is larger than %d MiB", maxValue>>20)
	case appends:
		value = old + value
	}
	switch {
	case v.has(attrLower):
		return sh.changeCase(value, ",,", "")
	case v.has(attrUpper):
		return sh.changeCase(value, "^^", "")
	}
	return value
}

func (sh *Shell) assignArray(name string, elements []element, appends bool) bool {
	name = sh.follow(reference{name: name}).name
	v := sh.writable(name)
	return v != nil && sh.storeArray(v, name, elements, appends)
}

func (sh *Shell) storeArray(v *variable, name string, elements []element, appends bool) bool {
	v.attrs &^= attrNameref
	v.makeArray(attrIndexed)
	if v.set = true; !appends {
		v.list, v.indexes, v.table = nil, nil, nil
	}
	if v.has(attrAssociative) {
		return sh.storeTable(v, name, elements)
	}
	index := v.end()
	for _, e := range elements {
		if e.keyed {
			var ok bool
			if index, ok = sh.index(v, sh.pin(reference{name: name, subscript: e.key, indexed: true})); !ok || sh.flow != flowOn {
				return false
			}
		}
		old, _ := v.at(index)
		v.putAt(index, sh.convert(v, old, e.value, e.appends))
		index++
	}
	return true
}

func (sh *Shell) storeTable(v *variable, name string, elements []element) bool {
	paired := len(elements) > 0 && !elements[0].keyed
	for i := 0; i < len(elements); i++ {
		e := elements[i]
		switch {
		case paired:
			e = element{key: e.value}
			if i++; i < len(elements) {
				e.value = elements[i].value
			}
		case !e.keyed:
			sh.warn("%s: %s: must use subscript when assigning associative array", name, e.value)
			continue
		}
		sh.store(v, reference{name: name, subscript: e.key, indexed: true, literal: true}, e.value, e.appends)
	}
	return true
}
