package interp

import (
	"slices"
	"strings"
	"sync/atomic"

	"mvdan.cc/sh/v3/syntax"
)

// variables is a shell's stack of scopes. A subshell shares them until it changes one.
type variables struct {
	scopes []scope // the global scope first
	owner  uint64
}

type scope struct {
	shared[*variable]
	kind scopeKind
}

type scopeKind uint8

const (
	scopeGlobal scopeKind = iota
	scopeFunction
	scopeTemporary // the assignments in front of a command
)

var owners atomic.Uint64

func (vs *variables) disown() {
	vs.owner = owners.Add(1)
	vs.scopes = slices.Clone(vs.scopes)
	for i := range vs.scopes {
		vs.scopes[i].owned = false
	}
}

func (vs *variables) push(kind scopeKind) { vs.scopes = append(vs.scopes, scope{kind: kind}) }

func (vs *variables) pop() { vs.scopes = vs.scopes[:len(vs.scopes)-1] }

// locate finds the innermost variable of that name and its scope, which is the global one if there is none.
func (vs *variables) locate(name string) (v *variable, depth int) {
	for depth = len(vs.scopes) - 1; depth >= 0; depth-- {
		if v = vs.scopes[depth].all[name]; v != nil {
			return v, depth
		}
	}
	return nil, 0
}

func (vs *variables) find(name string) *variable {
	v, _ := vs.locate(name)
	return v
}

// mutable returns the innermost variable of that name, ready to be changed.
func (vs *variables) mutable(name string) *variable {
	v, depth := vs.locate(name)
	if v != nil && v.owner == vs.owner {
		return v
	}
	return vs.mutableAt(name, depth)
}

func (vs *variables) mutableAt(name string, depth int) *variable {
	v := vs.scopes[depth].all[name]
	switch {
	case v == nil:
		v = &variable{owner: vs.owner}
	case v.owner != vs.owner:
		v = v.clone(vs.owner)
	default:
		return v
	}
	vs.scopes[depth].own()[name] = v
	return v
}

// function is the depth of the running function's scope, or 0.
func (vs *variables) function() int {
	depth := len(vs.scopes) - 1
	for depth > 0 && vs.scopes[depth].kind != scopeFunction {
		depth--
	}
	return depth
}

func (vs *variables) names() (names []string) {
	for _, s := range vs.scopes {
		for name := range s.all {
			if syntax.ValidName(name) {
				names = append(names, name)
			}
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// lookup returns a variable for reading. It follows no name reference.
func (sh *Shell) lookup(name string) *variable {
	v := sh.vars.find(name)
	switch {
	case v == nil:
		return missing
	case v.dynamic != nil && v.dynamic.get != nil:
		current := v.dynamic.get(sh)
		current.attrs |= v.attrs
		return current
	}
	return v
}

func (sh *Shell) get(name string) (value string, set bool) {
	v := sh.lookup(name)
	if !v.has(attrNameref) {
		return v.first()
	}
	ref := sh.follow(reference{name: name})
	switch {
	case ref.wholeArray():
		values := sh.lookup(ref.name).values()
		return strings.Join(values, " "), len(values) > 0
	case ref.indexed:
		return sh.element(sh.pin(ref))
	}
	if v = sh.lookup(ref.name); v.has(attrNameref) {
		return "", false
	}
	return v.first()
}

func (sh *Shell) value(name string) string { return sh.getOr(name, "") }

func (sh *Shell) getOr(name, fallback string) string {
	if value, set := sh.get(name); set {
		return value
	}
	return fallback
}

// environment lists what a program inherits.
func (sh *Shell) environment() []string {
	env := make([]string, 0, 64)
	for depth, s := range sh.vars.scopes {
		for name, v := range s.all {
			if !v.has(attrExported) || v.has(attrIndexed|attrAssociative) || sh.vars.hidden(name, depth) {
				continue
			}
			if v.dynamic != nil {
				v = sh.lookup(name)
			}
			if v.set && name != "_" {
				env = append(env, name+"="+v.text)
			}
		}
	}
	for name, f := range sh.functions.all {
		if f.attrs&attrExported != 0 {
			env = append(env, functionPrefix+name+functionSuffix+"=() "+strings.TrimPrefix(f.listing(""), " () \n"))
		}
	}
	slices.Sort(env)
	return env
}

// hidden reports whether an inner exported variable takes the place of the one at depth.
func (vs *variables) hidden(name string, depth int) bool {
	return slices.ContainsFunc(vs.scopes[depth+1:], func(s scope) bool {
		v := s.all[name]
		return v != nil && v.set && v.has(attrExported)
	})
}

// bash exports a function f as the variable BASH_FUNC_f%%.
const functionPrefix, functionSuffix = "BASH_FUNC_", "%%"

func (sh *Shell) importEnvironment(env []string) {
	globals := sh.vars.scopes[0].all
	imported := make([]variable, len(env))
	for i, pair := range env {
		name, value, ok := strings.Cut(pair, "=")
		if function, isFunction := strings.CutPrefix(name, functionPrefix); isFunction && strings.HasPrefix(value, "() {") {
			f := functionFromSource(value[3:], "environment", 0)
			f.attrs = attrExported
			sh.functions.own()[strings.TrimSuffix(function, functionSuffix)] = f
		} else if ok && name != "" {
			imported[i] = variable{attrs: attrExported, set: true, text: value, owner: sh.vars.owner}
			globals[name] = &imported[i]
		}
	}
}
