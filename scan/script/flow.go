package script

import (
	"maps"
	"slices"
)

// flow is what the evaluator knows about whether the current place is reached.
type flow struct {
	doubts  int      // enclosing constructs that may not run
	escaped reach    // how far a jump that may have been taken goes
	changes []change // assignments made in doubt
}

type reach uint8

const (
	noEscape reach = iota
	leavesLoop
	leavesFunction
	leavesProgram
)

type change struct {
	slot  *value
	old   value
	items *[]value // set instead of slot when a list changed
	were  []value
}

func (f *flow) certain() bool { return f.doubts == 0 && f.escaped == noEscape }

func (f *flow) set(slot *value, v value) {
	if !f.certain() {
		f.changes = append(f.changes, change{slot: slot, old: *slot})
	}
	*slot = v
}

// setItems changes a list in place.
func (f *flow) setItems(l value, items []value, known bool) {
	if !f.certain() {
		f.changes = append(f.changes, change{items: l.items, were: *l.items})
	}
	if !known {
		items = value{}.elements()
	}
	*l.items = *list(items).items
}

// settle ends a stretch of doubt: what it assigned is put back if it did not run, and is otherwise unknown.
func (f *flow) settle(mark int, undo bool) {
	for _, c := range slices.Backward(f.changes[mark:]) {
		switch {
		case c.items != nil && undo:
			*c.items = c.were
		case c.items != nil:
			*c.items = value{}.elements()
		case c.old.kind == unknownValue && c.slot.kind == symbolValue:
			// A conditional import: whatever uses it would fail without it.
		case undo:
			*c.slot = c.old
		default:
			*c.slot = value{}
		}
	}
	f.changes = f.changes[:mark]
}

// maybe walks code that may or may not run.
func (f *flow) maybe(walk func()) {
	mark := len(f.changes)
	f.doubts++
	walk()
	f.doubts--
	f.settle(mark, false)
}

// aside walks code that is off the path: it is dead, or runs only after a failure.
func (f *flow) aside(walk func()) {
	mark, escaped := len(f.changes), f.escaped
	f.doubts++
	walk()
	f.doubts--
	f.settle(mark, true)
	f.escaped = escaped
}

// catching walks a loop or a function, where jumps up to that reach end.
func (f *flow) catching(r reach, walk func()) {
	mark, escaped := len(f.changes), f.escaped
	walk()
	if f.escaped <= r && f.escaped != escaped {
		f.escaped = escaped
		f.settle(mark, false)
	}
}

func (e *evaluator) branch(condition value, then, otherwise *node) value {
	if truth, known := condition.truth(); known {
		if !truth {
			then, otherwise = otherwise, then
		}
		e.aside(func() { e.eval(otherwise) })
		return e.eval(then)
	}
	escaped := e.escaped
	e.maybe(func() { e.eval(then) })
	e.maybe(func() { e.eval(otherwise) })
	if condition.kind == outcomeValue && e.escaped == leavesProgram {
		// Giving up when a command fails is the shell's &&, which leaves the rest on the path.
		e.escaped = escaped
	}
	return value{}
}

func (e *evaluator) each(sequence value, body func(item value)) {
	items := sequence.elements()
	e.catching(leavesLoop, func() {
		if len(items) == 0 {
			e.aside(func() { body(value{}) })
		}
		for _, item := range items {
			if item.kind == restValue || e.steps > maxSteps {
				e.maybe(func() { body(value{}) })
				return
			}
			body(item)
		}
	})
}

func (e *evaluator) while(condition value, body *node) {
	e.catching(leavesLoop, func() {
		if truth, known := condition.truth(); known && truth && e.steps < maxSteps {
			e.eval(body)
		}
		e.maybe(func() { e.eval(body) })
	})
}

func (e *evaluator) escape(keyword string, v value) {
	r := leavesLoop
	switch keyword {
	case "throw":
		r = leavesProgram
	case "return":
		r = leavesFunction
		if e.doubts == e.frame.doubts && e.escaped == e.frame.escaped && !e.frame.returned {
			e.frame.result = v
		}
		e.frame.returned = true
	}
	e.escaped = max(e.escaped, r)
}

// A function is one of the script's own.
type function struct {
	node            *node
	scope           *scope
	called, running bool
}

// A frame is one call of a function, with the flow at its start.
type frame struct {
	doubts   int
	escaped  reach
	returned bool
	result   value
}

func (e *evaluator) define(n *node) value {
	f := &function{node: n, scope: e.scope}
	e.functions = append(e.functions, f)
	return value{kind: functionValue, function: f}
}

func (e *evaluator) invoke(f *function, self *value, c *call) value {
	if f.running || f.called && e.steps > maxSteps {
		return value{}
	}
	f.called, f.running = true, true
	outerScope, outerFrame := e.scope, e.frame
	e.scope, e.frame = newScope(f.scope), &frame{doubts: e.doubts, escaped: e.escaped}
	defer func() { f.running, e.scope, e.frame = false, outerScope, outerFrame }()

	args := c.args
	if self != nil && e.language == Python {
		args = append([]value{*self}, args...)
	} else if self != nil {
		e.scope.variables["this"] = self
	}
	e.bind(f.node.kids[0].kids, args, c.keywords)
	e.catching(leavesFunction, func() { e.eval(f.node.kids[1]) })
	return e.frame.result
}

func (e *evaluator) bind(parameters []*node, args []value, keywords map[string]*value) {
	for _, target := range parameters {
		var fallback *node
		if target != nil && target.kind == assignNode {
			target, fallback = target.kids[0], target.kids[1]
		}
		var v value
		switch {
		case target == nil:
		case target.kind == spreadNode:
			target, v, args = target.kids[0], list(args), nil
		case target.kind == pairNode:
			target, v, args = target.kids[0], value{kind: objectValue, fields: maps.Clone(keywords)}, nil
		case keywords[target.text] != nil:
			v = *keywords[target.text]
		case len(args) > 0 && args[0].kind != restValue:
			v, args = args[0], args[1:]
		case len(args) == 0 && keywords[unknownFields] == nil:
			v = e.eval(fallback)
		}
		e.assign(target, v, true)
	}
}

// visitUncalled walks callbacks and unused functions, with unknown arguments.
func (e *evaluator) visitUncalled() {
	e.steps = max(e.steps, maxSteps-maxSteps/10)
	walked := map[*node]bool{}
	for _, f := range e.functions {
		walked[f.node] = walked[f.node] || f.called
	}
	e.dir = text(e.Dir)
	for i := 0; i < len(e.functions); i++ {
		if f := e.functions[i]; !walked[f.node] && !f.called {
			walked[f.node] = true
			e.aside(func() { e.invoke(f, nil, &call{args: value{}.elements()}) })
		}
	}
}
