package script

import (
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

func negate(v value) value {
	if truth, known := v.truth(); known {
		return boolean(!truth)
	}
	return outcomeOf(v)
}

// outcomeOf is the unknown result of computing with these operands.
func outcomeOf(operands ...value) value {
	if slices.ContainsFunc(operands, func(v value) bool { return v.kind == outcomeValue }) {
		return value{kind: outcomeValue}
	}
	return value{}
}

func (e *evaluator) binary(n *node) value {
	left := e.eval(n.kids[0])
	if n.text == "&&" || n.text == "||" || n.text == "??" {
		return e.shortCircuit(n.text, left, n.kids[1])
	}
	right := e.eval(n.kids[1])
	switch n.text {
	case "+":
		if left.kind == listValue || right.kind == listValue {
			return list(slices.Concat(left.elements(), right.elements()))
		}
		if left.kind == textValue || right.kind == textValue {
			return text(left.String() + right.String())
		}
	case "/":
		if left.kind == pathValue || right.kind == pathValue {
			return path(joinPath(left.String(), right.String()))
		}
	case "%":
		if left.kind == textValue {
			return percentFormat(left.text, right)
		}
	case "==":
		if left.constant() && right.constant() && (left.kind == right.kind || e.language == Python) {
			return boolean(left.kind == right.kind && left.text == right.text)
		}
		if left.kind == symbolValue && right.kind == symbolValue && left.text == right.text {
			return boolean(true) // require.main === module
		}
	case "in":
		return contains(right, left)
	}
	return outcomeOf(left, right)
}

func (e *evaluator) shortCircuit(op string, left value, right *node) value {
	goesOn, known := left.truth()
	switch op {
	case "||":
		goesOn = !goesOn
	case "??":
		goesOn = left.kind == noneValue
	}
	switch {
	case !known:
		e.branch(left, right, nil)
		return outcomeOf(left)
	case goesOn:
		return e.eval(right)
	}
	e.aside(func() { e.eval(right) })
	return left
}

func contains(sequence, wanted value) value {
	items := sequence.elements()
	if !wanted.constant() || slices.ContainsFunc(items, func(v value) bool { return !v.constant() }) {
		return value{}
	}
	return boolean(slices.Contains(words(items), wanted.text))
}

func item(sequence value, index int) value {
	for i, v := range sequence.elements() {
		if v.kind == restValue {
			break
		}
		if i == index {
			return v
		}
	}
	return value{}
}

// member is object.key and object[key].
func (e *evaluator) member(object, key value) value {
	if !key.constant() {
		return value{}
	}
	switch object.kind {
	case symbolValue:
		if isEnvironment(object.text) && pythonFunction(object.text+"."+key.text) == nil {
			return e.getenv(key.text)
		}
		return e.library(object.text + "." + key.text)
	case objectValue, classValue:
		if object.fields[key.text] == nil {
			return value{}
		}
		field := *object.fields[key.text]
		if field.kind == functionValue && object.kind == objectValue {
			field.self = &object
		}
		return field
	case outcomeValue:
		return object
	case pathValue:
		if v := pathProperty(object.text, key.text); v.kind != unknownValue {
			return v
		}
	default:
	}
	if index, err := strconv.Atoi(key.text); err == nil {
		return item(object, index)
	}
	return value{kind: methodValue, text: key.text, self: &object}
}

func pathProperty(p, name string) value {
	switch name {
	case "parent":
		return path(onPath(filepath.Dir, strings.TrimSuffix(p, "/")))
	case "parents":
		var parents []value
		for ; filepath.IsAbs(p) && p != "/" && !hasHole(p) && len(parents) < maxItems; p = filepath.Dir(p) {
			parents = append(parents, path(filepath.Dir(p)))
		}
		return list(append(parents, value{kind: restValue}))
	case "name":
		return text(onPath(filepath.Base, p))
	}
	return value{}
}

// percentFormat is Python's "%s" % operand.
func percentFormat(format string, operand value) value {
	operands := value{kind: listValue, items: &[]value{operand}}
	if operand.kind == listValue {
		operands = operand
	}
	var parts []value
	for n := 0; ; {
		before, after, found := strings.Cut(format, "%")
		parts = append(parts, text(before))
		switch {
		case !found || after == "":
			return concatenate(parts)
		case after[0] == '%':
			parts = append(parts, text("%"))
		case after[0] == 's' || after[0] == 'd':
			parts = append(parts, item(operands, n))
			n++
		default:
			return concatenate(append(parts, value{}))
		}
		format = after[1:]
	}
}

// braceFormat is Python's str.format.
func braceFormat(format string, c *call) value {
	var parts []value
	for n := 0; ; n++ {
		before, after, found := strings.Cut(format, "{")
		parts = append(parts, text(before))
		if !found {
			return concatenate(parts)
		}
		var field string
		field, format, _ = strings.Cut(after, "}")
		index, err := strconv.Atoi(field)
		if field == "" {
			index = n
		} else if err != nil {
			index = -1
		}
		parts = append(parts, c.arg(index, field))
	}
}
