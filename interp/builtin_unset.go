package interp

func init() { define("unset", unset) }

func unset(sh *Shell, args []string) int {
	flags, args, ok := sh.flags(args, "fnv")
	if !ok {
		return 2
	}
	if flags.has('f') && flags.has('v') {
		return sh.fail(1, "cannot simultaneously unset a function and a variable")
	}
	status := 0
	for _, name := range args {
		ref, valid := sh.parseReference(name)
		switch {
		case flags.has('v') && !valid:
			status = sh.invalidName(name)
		case flags.has('f') || !flags.has('v') && !ref.indexed && sh.vars.find(name) == nil || !valid:
			status = max(status, sh.unsetFunction(name))
		case flags.has('n'):
			if sh.lookup(name).has(attrNameref) {
				status = max(status, sh.unsetVariable(ref))
			}
		default:
			status = max(status, sh.unsetVariable(sh.follow(ref)))
		}
	}
	return status
}

func (sh *Shell) unsetFunction(name string) int {
	f := sh.functions.all[name]
	if f != nil && f.attrs&attrReadonly != 0 {
		return sh.fail(1, "%s: cannot unset: readonly function", name)
	}
	if f != nil {
		delete(sh.functions.own(), name)
	}
	return 0
}

func (sh *Shell) unsetVariable(ref reference) int {
	v, depth := sh.vars.locate(ref.name)
	switch {
	case v == nil:
	case v.has(attrReadonly):
		return sh.fail(1, "%s: cannot unset: readonly variable", ref.name)
	case ref.indexed && v.has(attrAssociative):
		delete(sh.vars.mutable(ref.name).table, ref.subscript)
	case ref.wholeArray() && v.has(attrIndexed):
		sh.setList(ref.name, nil)
	case ref.indexed && v.has(attrIndexed):
		index, ok := sh.index(v, sh.pin(ref))
		if !ok || sh.flow != flowOn {
			return 1
		}
		sh.vars.mutable(ref.name).removeAt(index)
	case ref.indexed && (ref.wholeArray() || sh.pin(ref).subscript != "0"):
		return sh.fail(1, "%s: not an array variable", ref.name)
	case depth > 0 && depth == sh.vars.function():
		// It stays local to the function that declared it.
		sh.vars.scopes[depth].own()[ref.name] = &variable{owner: sh.vars.owner}
	default:
		delete(sh.vars.scopes[depth].own(), ref.name)
	}
	return 0
}
