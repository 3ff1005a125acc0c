package interp

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"gshell/interp/parse"

	"mvdan.cc/sh/v3/syntax"
)

// A parameter is $name or ${…}.
type parameter struct {
	node    *syntax.ParamExp
	name    string
	bare    bool
	special bool
	quoted  bool

	// In x="${a[@]:1}" an operator makes bash join the elements as if by *.
	joinsByIFS bool

	subscript   word
	all         string // "@" or "*" in place of a subscript
	operand     word   // or the pattern, or the offset
	replacement word   // or the length
}

func (l lowerer) parameter(node *syntax.ParamExp, q quoting) *parameter {
	p := &parameter{node: node, bare: isBare(node), quoted: q >= doubleQuoted}
	if node.Param != nil {
		p.name = node.Param.Value
	}
	p.bare = p.bare && p.name != "@" && p.name != "*"
	p.joinsByIFS = q == doubleQuoted && (node.Slice != nil || node.Repl != nil || node.Excl || node.Exp != nil && !tests(node.Exp.Op))
	p.special = isSpecial(p.name)
	if node.Index != nil {
		if text := parse.Arithmetic(node.Index); text == "@" || text == "*" {
			p.all = text
		} else {
			p.subscript = l.subscript(text)
		}
	}
	switch {
	case node.Slice != nil:
		p.operand, p.replacement = l.arithmetic(node.Slice.Offset), l.arithmetic(node.Slice.Length)
	case node.Repl != nil:
		pattern, replacement := parse.Replacement(node)
		p.operand, p.replacement = l.parts(pattern, unquoted), l.parts(replacement, unquoted)
	case node.Exp == nil:
	case !tests(node.Exp.Op):
		p.operand = l.word(node.Exp.Word, unquoted)
	case p.quoted:
		p.operand = l.word(node.Exp.Word, quotedOperand)
	case q == assigned:
		p.operand = l.word(node.Exp.Word, assigned)
	default:
		p.operand = l.word(node.Exp.Word, operand)
	}
	return p
}

func (l lowerer) subscript(text string) word { return l.detached().parts(parse.Word(text), unquoted) }

// tests reports whether op is one of - + = ?, with or without a colon.
func tests(op syntax.ParExpOperator) bool {
	return syntax.AlternateUnset <= op && op <= syntax.AssignUnsetOrNull
}

// A value is what a parameter refers to, before any operator.
type value struct {
	ref  reference
	text string
	list []string
	all  string // "@" or "*" if it is a list
	set  bool
}

func (p *parameter) expand(e *expansion) {
	sh := e.sh
	if p.bare && !p.special {
		if v := sh.vars.find(p.name); v != nil && v.set && v.plain() {
			e.addValue(v.text, p.quoted)
			return
		}
	}
	if p.name == parse.BadSubstitution {
		sh.abandon("%s: bad substitution", p.node.Exp.Word.Lit())
	}
	if sh.flow != flowOn {
		return
	}
	v := p.fetch(sh)
	if p.node.Exp != nil && tests(p.node.Exp.Op) {
		if !p.test(e, &v) {
			return
		}
	} else {
		if !v.set && v.all == "" && sh.is(optNounset) {
			sh.fatal("%s: unbound variable", v.ref.display())
		}
		p.operate(sh, &v)
	}
	if v.all != "" {
		e.addList(v.list, v.all == "*" || p.joinsByIFS && !e.fielded, p.quoted)
	} else {
		e.addValue(v.text, p.quoted)
	}
}

func (p *parameter) fetch(sh *Shell) value {
	ref := reference{name: p.name, subscript: p.all, indexed: p.all != ""}
	if p.subscript != nil {
		ref.subscript, ref.indexed, ref.literal = sh.text(p.subscript), true, true
	}
	switch {
	case !p.node.Excl:
		return sh.fetch(ref)
	case p.node.Names != 0:
		names := slices.DeleteFunc(sh.vars.names(), func(name string) bool {
			return !strings.HasPrefix(name, p.name) || !sh.lookup(name).set
		})
		if p.node.Names == syntax.NamesPrefix {
			return value{text: strings.Join(names, sh.ifs().first()), set: true}
		}
		return value{list: names, all: "@", set: true}
	case p.all != "" && p.node.Exp == nil && p.node.Repl == nil && p.node.Slice == nil:
		return value{list: sh.lookup(sh.follow(ref).name).keys(), all: p.all, set: true}
	}
	if v := sh.vars.find(p.name); v != nil && v.has(attrNameref) && !ref.indexed {
		return value{text: sh.follow(ref).String(), set: true}
	}
	pointer := sh.fetch(ref)
	if pointer.all != "" {
		pointer.text = strings.Join(pointer.list, " ")
	}
	target, ok := sh.parseReference(pointer.text)
	switch {
	case !pointer.set && (sh.vars.find(p.name) != nil || !syntax.ValidName(p.name)):
		return value{ref: reference{name: "!" + p.name}}
	case !pointer.set:
		sh.abandon("%s: invalid indirect expansion", p.name)
	case !ok && !isSpecial(pointer.text):
		sh.abandon("%s: invalid variable name", pointer.text)
	}
	return sh.fetch(target)
}

func isSpecial(name string) bool {
	return isNumber(name) || len(name) == 1 && strings.Contains("@*#?-$!", name)
}

func (sh *Shell) fetch(ref reference) value {
	if ref.name == "@" || ref.name == "*" {
		return value{ref: ref, list: sh.params, all: ref.name, set: len(sh.params) > 0}
	}
	v := value{ref: sh.follow(ref)}
	switch {
	case v.ref.wholeArray():
		v.list, v.all = sh.lookup(v.ref.name).values(), v.ref.subscript
		v.set = len(v.list) > 0
	case v.ref.indexed:
		v.ref = sh.pin(v.ref)
		v.text, v.set = sh.element(v.ref)
	default:
		v.text, v.set = sh.scalar(v.ref.name)
	}
	return v
}

// scalar reads a variable or a special parameter.
func (sh *Shell) scalar(name string) (text string, set bool) {
	switch name {
	case "?":
		return strconv.Itoa(sh.status), true
	case "#":
		return strconv.Itoa(len(sh.params)), true
	case "$":
		return strconv.Itoa(sh.proc.shellPID), true
	case "!":
		if sh.lastJob == 0 {
			return "", false
		}
		return strconv.Itoa(sh.lastJob), true
	case "-":
		return sh.optionLetters(), true
	}
	if name == "" || !isDigit(name[0]) {
		return sh.get(name)
	}
	switch n, err := strconv.Atoi(name); {
	case err != nil || n > len(sh.params):
		return "", false
	case n == 0:
		return sh.name, true
	default:
		return sh.params[n-1], true
	}
}

// test applies - + = or ?, and reports whether the value itself is still to be added.
func (p *parameter) test(e *expansion, v *value) bool {
	sh, op := e.sh, p.node.Exp.Op.String()
	present := v.set
	if op[0] == ':' && v.all == "" {
		present = v.text != ""
	} else if op[0] == ':' {
		joinsEmpty := len(v.list) < 2 || v.all == "*" && p.quoted && sh.ifs().set == ""
		present = !joinsEmpty || slices.ContainsFunc(v.list, func(s string) bool { return s != "" })
	}
	switch kind := op[len(op)-1]; {
	case kind == '+' && !present:
		v.text = ""
		v.list = v.list[:min(len(v.list), 1)]
	case kind != '+' && present:
	case kind == '+' || kind == '-':
		if p.quoted {
			e.add("", true)
		}
		e.addWord(p.operand)
		return false
	case kind == '?':
		fallback := "parameter not set"
		if op[0] == ':' {
			fallback = "parameter null or not set"
		}
		sh.fatal("%s: %s", v.ref, cmp.Or(sh.text(p.operand), fallback))
	case isSpecial(v.ref.name):
		sh.abandon("$%s: cannot assign in this way", v.ref.name)
	default:
		if text := sh.text(p.operand); sh.flow == flowOn && !sh.assign(v.ref, text, false) && sh.flow == flowOn {
			sh.flow, sh.status = flowAbandon, 1
		}
		*v = sh.fetch(v.ref)
	}
	return true
}
