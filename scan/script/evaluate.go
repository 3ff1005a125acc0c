package script

import "strings"

// An evaluator walks a script. It never skips code: a branch not taken, or the rest of
// a function after a return, is walked as code that is not certain to run.
type evaluator struct {
	Context
	language Language
	findings []Finding

	scope       *scope
	dir         value
	environment map[string]*value // what the script changed
	importedAll []string
	mocked      bool
	functions   []*function
	frame       *frame
	flow
	depth, steps int
}

// maxSteps bounds the work spent on following calls and unrolling loops. Past it, each
// piece of code is still walked once, until lastStep.
const (
	maxSteps = 300_000
	lastStep = 10 * maxSteps
)

type scope struct {
	variables map[string]*value
	parent    *scope
}

func newScope(parent *scope) *scope { return &scope{map[string]*value{}, parent} }

func (s *scope) find(name string) *value {
	for ; s != nil; s = s.parent {
		if slot := s.variables[name]; slot != nil {
			return slot
		}
	}
	return nil
}

func slotIn(variables map[string]*value, name string) *value {
	if variables[name] == nil {
		variables[name] = &value{}
	}
	return variables[name]
}

func newEvaluator(language Language, c Context) *evaluator {
	return &evaluator{
		Context: c, language: language, dir: text(c.Dir),
		scope: newScope(nil), environment: map[string]*value{}, frame: &frame{},
	}
}

func (e *evaluator) eval(n *node) value {
	if n == nil || e.depth > 5*maxDepth || e.steps > lastStep {
		return value{}
	}
	e.depth++
	v := e.walk(n)
	e.depth--
	e.steps += 1 + len(v.text)/16
	return v
}

func (e *evaluator) walk(n *node) value {
	switch n.kind {
	case nameNode:
		return e.lookUp(n.text)
	case moduleNode:
		return e.library(n.text)
	case stringNode:
		return text(n.text)
	case numberNode:
		return value{kind: numberValue, text: n.text}
	case templateNode:
		return concatenate(e.values(n.kids))
	case listNode:
		return list(e.values(n.kids))
	case objectNode:
		return e.object(n)
	case memberNode:
		return e.member(e.eval(n.kids[0]), e.eval(n.kids[1]))
	case callNode:
		return e.call(e.eval(n.kids[0]), e.arguments(n))
	case taggedNode:
		return e.tagged(n)
	case binaryNode:
		return e.binary(n)
	case notNode:
		return negate(e.eval(n.kids[0]))
	case functionNode:
		return e.define(n)
	case classNode:
		members := newScope(e.scope)
		e.inScope(members, n.kids)
		return value{kind: classValue, fields: members.variables}
	case assignNode, declareNode:
		v := e.eval(n.kids[1])
		e.assign(n.kids[0], v, n.kind == declareNode)
		return v
	case outerNode:
		if slot := e.scope.parent.find(n.text); slot != nil {
			e.scope.variables[n.text] = slot
		}
	case importAllNode:
		e.importAll(n.text)
	case blockNode:
		return e.block(n.kids)
	case scopeNode:
		e.inScope(newScope(e.scope), n.kids)
	case ifNode:
		return e.branch(e.eval(n.kids[0]), n.kids[1], n.kids[2])
	case eachNode:
		e.each(e.eval(n.kids[1]), func(item value) {
			e.assign(n.kids[0], item, true)
			e.eval(n.kids[2])
		})
	case whileNode:
		e.while(e.eval(n.kids[0]), n.kids[1])
	case maybeNode:
		e.maybe(func() { e.block(n.kids) })
	case handlerNode:
		e.aside(func() { e.block(n.kids) })
	case escapeNode:
		e.escape(n.text, e.eval(n.kids[0]))
	default:
		e.block(n.kids)
	}
	return value{}
}

func (e *evaluator) block(nodes []*node) (last value) {
	for _, n := range nodes {
		last = e.eval(n)
	}
	return last
}

func (e *evaluator) inScope(s *scope, nodes []*node) {
	outer := e.scope
	e.scope = s
	e.block(nodes)
	e.scope = outer
}

// lookUp takes a name that the script never bound for one of the language's own.
func (e *evaluator) lookUp(name string) value {
	if slot := e.scope.find(name); slot != nil {
		return *slot
	}
	for _, module := range e.importedAll {
		if pythonFunction(module+"."+name) != nil {
			return symbol(module + "." + name)
		}
	}
	return e.library(name)
}

func (e *evaluator) importAll(module string) {
	if len(e.importedAll) < maxItems {
		e.importedAll = append(e.importedAll, module)
	}
}

func (e *evaluator) values(nodes []*node) []value {
	var values []value
	for _, n := range nodes {
		if n == nil || n.kind != spreadNode {
			values = append(values, e.eval(n))
		} else if spread := e.eval(n.kids[0]); len(values) <= maxItems {
			values = append(values, spread.elements()...)
		}
	}
	return values
}

// unknownFields is a key that marks an object which may have any other field too.
const unknownFields = hole

func (e *evaluator) object(n *node) value {
	fields := map[string]*value{}
	for _, kid := range n.kids {
		if kid != nil && kid.kind == pairNode {
			*slotIn(fields, kid.text) = e.eval(kid.kids[0])
		} else {
			e.eval(kid)
			fields = map[string]*value{unknownFields: {}}
		}
	}
	return value{kind: objectValue, fields: fields}
}

// assign binds a target, which may be a pattern, to a value.
func (e *evaluator) assign(target *node, v value, declare bool) {
	if target == nil {
		return
	}
	switch target.kind {
	case nameNode:
		slot := e.scope.find(target.text)
		if declare || slot == nil {
			slot = slotIn(e.scope.variables, target.text)
		}
		e.set(slot, v)
	case memberNode:
		e.setMember(e.eval(target.kids[0]), e.eval(target.kids[1]), v)
	case listNode:
		for i, kid := range target.kids {
			if kid != nil && kid.kind == spreadNode {
				v = value{}
			}
			e.assign(kid, item(v, i), declare)
		}
	case objectNode:
		for _, kid := range target.kids {
			if kid != nil && kid.kind == pairNode {
				e.assign(kid.kids[0], e.member(v, text(kid.text)), declare)
			}
		}
	case assignNode, blockNode:
		if len(target.kids) > 0 {
			e.assign(target.kids[0], v, declare)
		}
	case spreadNode, pairNode:
		e.assign(target.kids[0], value{}, declare)
	default:
	}
}

func (e *evaluator) setMember(object, key, v value) {
	fields := object.fields
	switch {
	case object.kind == listValue:
		e.setItems(object, nil, false)
		return
	case object.kind == symbolValue && isEnvironment(object.text):
		fields = e.environment
	case object.kind == symbolValue && e.builtin(object.text+"."+key.text) != nil:
		mock(e, nil)
		return
	case fields == nil:
		return
	}
	if key.constant() {
		e.set(slotIn(fields, key.text), v)
		return
	}
	e.steps += len(fields)
	for _, slot := range fields {
		e.set(slot, value{})
	}
	slotIn(fields, unknownFields)
}

func isEnvironment(name string) bool {
	return name == "os.environ" || name == "process.env" || name == "Bun.env"
}

// getenv gives noneValue for a variable that is known to be unset.
func (e *evaluator) getenv(name string) value {
	if slot := e.environment[name]; slot != nil {
		return *slot
	}
	if e.Getenv == nil || hasHole(name) || e.environment[unknownFields] != nil {
		return value{}
	}
	if s, set := e.Getenv(name); set {
		return text(s)
	}
	return value{kind: noneValue}
}

func concatenate(values []value) value {
	var b strings.Builder
	for _, v := range values {
		if b.WriteString(v.String()); b.Len() > maxText {
			break
		}
	}
	return text(b.String())
}
