package interp

import (
	"strings"

	"gshell/interp/parse"

	"mvdan.cc/sh/v3/syntax"
)

func init() {
	for _, name := range []string{"declare", "typeset", "local", "export", "readonly"} {
		define(name, declare)
	}
}

// A declaring is what the options of declare or one of its kin ask for.
type declaring struct {
	flags   flagSet
	on, off attributes
	local   bool
	modest  bool // export and readonly change a variable where it is, and take no element
}

func declare(sh *Shell, args []string) int {
	d := declaring{modest: sh.builtin == "export" || sh.builtin == "readonly"}
	spec := "+aAfFgiIlnprtux"
	if d.modest {
		spec = "aAfnp"
	}
	compounds, all := sh.compounds, len(args)
	var ok bool
	if d.flags, args, ok = sh.flags(args, spec); !ok {
		return 2
	}
	for _, f := range d.flags {
		if i := strings.IndexByte(attributeLetters, f.letter); i >= 0 && f.plus {
			d.off |= 1 << i
		} else if i >= 0 {
			d.on |= 1 << i
		}
	}
	switch {
	case sh.builtin == "export" && d.flags.has('n'):
		d.on, d.off = d.on&^attrNameref, attrExported
	case sh.builtin == "export":
		d.on |= attrExported
	case sh.builtin == "readonly":
		d.on = d.on&^attrNameref | attrReadonly
	case sh.builtin == "local" && sh.vars.function() == 0:
		return sh.fail(1, "can only be used in a function")
	default:
		d.local = sh.vars.function() > 0 && !d.flags.has('g')
	}
	switch {
	case d.flags.has('f') || d.flags.has('F'):
		return sh.declareFunctions(&d, args)
	case len(args) == 0:
		return sh.listDeclarations(&d)
	case d.flags.has('p') && !d.modest:
		return sh.printDeclarations(args)
	}
	status := 0
	for i, arg := range args {
		if !sh.declareOne(&d, arg, compounds[1+all-len(args)+i]) {
			status = 1
		}
	}
	return status
}

// splitAssignment cuts name[subscript]+=value. operator is empty if there is no value.
func splitAssignment(arg string) (target, operator, value string) {
	from := 0
	if open := strings.IndexByte(arg, '['); open >= 0 && !strings.Contains(arg[:open], "=") {
		from = open + max(subscriptEnd(arg[open:]), 0)
	}
	equals := strings.IndexByte(arg[from:], '=')
	if equals < 0 {
		return arg, "", ""
	}
	target, value = arg[:from+equals], arg[from+equals+1:]
	if name, appends := strings.CutSuffix(target, "+"); appends {
		return name, "+=", value
	}
	return target, "=", value
}

func (sh *Shell) declareOne(d *declaring, arg string, elements []element) bool {
	if arg == "-" && sh.builtin == "local" {
		sh.saveOptions()
		return true
	}
	target, operator, value := splitAssignment(arg)
	ref, ok := sh.parseReference(target)
	if !ok || ref.indexed && d.modest {
		sh.invalidName(arg)
		return false
	}
	if d.modest && operator == "" && d.on&(attrIndexed|attrAssociative) != 0 {
		d = &declaring{modest: true, on: d.on &^ (attrIndexed | attrAssociative)}
	}
	if d.on&attrNameref != 0 && !sh.checkReference(ref, operator != "", value, d.local) {
		return false
	}
	if d.modest && operator != "" && elements == nil {
		sh.traceAssignment(ref, operator, value)
	}
	v, ref := sh.declared(d, ref, operator != "")
	if v == nil || !sh.changeAttributes(d, v, ref, elements != nil) {
		return false
	}
	if elements == nil && v.has(attrIndexed|attrAssociative) && !ref.indexed && (!d.modest || d.on&(attrIndexed|attrAssociative) != 0) {
		elements = sh.parseElements(value)
	}
	switch {
	case operator == "" && ref.indexed:
		v.makeArray(attrIndexed)
	case operator == "":
	case elements != nil:
		ok = sh.storeArray(v, ref.name, elements, operator == "+=")
	default:
		if ref.indexed && !v.has(attrAssociative) {
			ref = sh.pin(ref)
		}
		ok = sh.store(v, ref, value, operator == "+=")
	}
	v.attrs |= d.on & attrReadonly
	if operator != "" && sh.is(optAllexport) && d.off&attrExported == 0 {
		v.attrs |= attrExported
	}
	if _, depth := sh.vars.locate(ref.name); d.modest && sh.vars.scopes[depth].kind == scopeTemporary && depth == len(sh.vars.scopes)-1 {
		// x=1 export x outlasts the command.
		below := variables{sh.vars.scopes[:depth], sh.vars.owner}
		*below.mutable(ref.name) = *v.clone(sh.vars.owner)
	}
	return ok
}

func (sh *Shell) saveOptions() {
	for i := len(sh.frames) - 1; i >= 0; i-- {
		if f := &sh.frames[i]; f.kind == FrameFunction {
			if saved := sh.options; f.options == nil && f.level == sh.level {
				f.options = &saved
			}
			return
		}
	}
}

func (sh *Shell) checkReference(ref reference, assigns bool, value string, local bool) bool {
	if !assigns {
		if value = sh.lookup(ref.name).text; value == "" || local {
			return true
		}
	}
	name, _, _ := strings.Cut(value, "[")
	switch {
	case ref.indexed || !local && sh.lookup(ref.name).has(attrIndexed|attrAssociative):
		sh.fail(1, "%s: reference variable cannot be an array", ref)
	case !syntax.ValidName(name) || name != value && !strings.HasSuffix(value, "]"):
		sh.fail(1, "`%s': invalid variable name for name reference", value)
	case name == ref.name && !local:
		sh.fail(1, "%s: nameref variable self references not allowed", name)
	default:
		return true
	}
	return false
}

// declared finds or creates the variable that a declaration is about.
func (sh *Shell) declared(d *declaring, ref reference, assigns bool) (*variable, reference) {
	outer, depth := sh.vars.locate(ref.name)
	function := sh.vars.function()
	fresh := d.local && (outer == nil || depth != function)
	if !fresh && (d.on|d.off)&attrNameref == 0 {
		ref = sh.follow(ref)
		outer, depth = sh.vars.locate(ref.name)
	}
	if d.flags.has('g') {
		outer, depth = sh.vars.scopes[0].all[ref.name], 0
	}
	if outer != nil && outer.has(attrReadonly) && (fresh && depth == 0 || !fresh && (assigns || d.off&attrReadonly != 0)) {
		if d.modest {
			sh.warn("%s: readonly variable", ref.name)
		} else {
			sh.fail(1, "%s: readonly variable", ref.name)
		}
		return nil, ref
	}
	if !fresh {
		return sh.vars.mutableAt(ref.name, depth), ref
	}
	v := sh.vars.mutableAt(ref.name, function)
	if depth == function-1 && sh.vars.scopes[depth].kind == scopeTemporary {
		defer delete(sh.vars.scopes[depth].own(), ref.name) // the local takes its place
	}
	switch {
	case outer == nil:
	case d.flags.has('I') || sh.is(optLocalvarInherit) || sh.vars.scopes[depth].kind == scopeTemporary:
		*v = *outer.clone(sh.vars.owner)
	case ref.name == "OPTIND":
		v.dynamic = outer.dynamic
	default:
		v.attrs = outer.attrs & attrExported
	}
	return v, ref
}

func (sh *Shell) changeAttributes(d *declaring, v *variable, ref reference, compound bool) bool {
	const arrays = attrIndexed | attrAssociative
	switch {
	case d.on&attrAssociative != 0 && v.has(attrIndexed):
		sh.fail(1, "%s: cannot convert indexed to associative array", ref.name)
	case d.on&arrays == attrIndexed && v.has(attrAssociative):
		sh.fail(1, "%s: cannot convert associative to indexed array", ref.name)
	case v.has(d.off & arrays):
		sh.fail(1, "%s: cannot destroy array variables in this way", ref.name)
	default:
		if d.on&attrAssociative != 0 {
			v.makeArray(attrAssociative)
		} else if d.on&attrIndexed != 0 || compound {
			v.makeArray(attrIndexed)
		}
		if d.on&(attrLower|attrUpper) != 0 {
			v.attrs &^= attrLower | attrUpper
		}
		v.attrs = (v.attrs | d.on&^(arrays|attrReadonly)) &^ d.off
		return true
	}
	return false
}

// parseElements reads a value such as "(a b)" that reached a declaration as text. It returns nil for any other.
func (sh *Shell) parseElements(value string) []element {
	if !strings.HasPrefix(value, "(") || !strings.HasSuffix(value, ")") {
		return nil
	}
	chunk, err := parse.All("_=" + value)
	if err != nil || len(chunk.Stmts) != 1 {
		return nil
	}
	call, ok := chunk.Stmts[0].Cmd.(*syntax.CallExpr)
	if !ok || len(call.Assigns) != 1 || len(call.Args) > 0 {
		return nil
	}
	return sh.expandElements(sh.lowerer().assignment(call.Assigns[0]))
}
