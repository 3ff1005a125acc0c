package script

import (
	"path/filepath"
	"strings"
)

// A value is what the evaluator knows of a value. The zero value is unknown.
type value struct {
	kind     valueKind
	text     string
	items    *[]value          // of a list, shared as the language shares it
	fields   map[string]*value // of an object or a class
	function *function
	self     *value // the object that a function or method was taken from
}

type valueKind uint8

const (
	unknownValue valueKind = iota
	textValue              // may have holes
	numberValue            // text is its digits
	boolValue              // text is "true" or empty
	noneValue
	pathValue    // a pathlib.Path, an open file or a Bun.file; text is the path
	contentValue // what the file named by text holds
	outcomeValue // the result of a command, or anything computed from it
	symbolValue  // something from a library; text is its dotted name
	listValue
	restValue // in a list, any number of unknown items
	objectValue
	classValue
	functionValue
	methodValue // of a text, path or list; text is its name
)

// Bounds on folded values, past which they are unknown.
const (
	maxText  = 16 << 10
	maxItems = 256
)

func text(s string) value {
	if len(s) > maxText {
		return value{}
	}
	return value{kind: textValue, text: s}
}

func path(s string) value { return value{kind: pathValue, text: text(s).String()} }

func symbol(name string) value {
	if len(name) > maxDepth {
		return value{}
	}
	return value{kind: symbolValue, text: name}
}

func boolean(b bool) value {
	if b {
		return value{kind: boolValue, text: "true"}
	}
	return value{kind: boolValue}
}

func list(items []value) value {
	if len(items) > maxItems {
		items = append(items[:maxItems:maxItems], value{kind: restValue})
	}
	return value{kind: listValue, items: &items}
}

func texts(words []string) value {
	items := make([]value, len(words))
	for i, word := range words {
		items[i] = text(word)
	}
	return list(items)
}

// String is the value as it would appear in a command.
func (v value) String() string {
	if v.kind == textValue || v.kind == pathValue || v.kind == numberValue {
		return v.text
	}
	return hole
}

// elements are the items of a list, or what stands for those of anything else.
func (v value) elements() []value {
	if v.kind == listValue {
		return *v.items
	}
	return []value{{kind: restValue}}
}

func words(values []value) []string {
	list := make([]string, len(values))
	for i, v := range values {
		list[i] = v.String()
	}
	return list
}

// constant reports whether the value is a scalar known in full.
func (v value) constant() bool {
	return v.kind >= textValue && v.kind <= noneValue && !hasHole(v.text)
}

func (v value) truth() (truth, known bool) {
	if v.kind == numberValue {
		return strings.Trim(v.text, "0.") != "", true
	}
	return v.text != "", v.constant()
}

// joinPath is os.path.join, where an absolute part discards those before it.
func joinPath(parts ...string) string {
	joined := ""
	for _, part := range parts {
		if joined == "" || filepath.IsAbs(part) {
			joined = part
		} else {
			joined = strings.TrimSuffix(joined, "/") + "/" + part
		}
	}
	return joined
}

// onPath applies a function of paths, which cannot be trusted with holes.
func onPath(f func(string) string, p string) string {
	if hasHole(p) {
		return hole
	}
	return f(p)
}

// dirname differs from filepath.Dir in leaving ".." alone.
func dirname(p string) string {
	dir, _ := filepath.Split(p)
	if dir == "/" {
		return dir
	}
	return strings.TrimSuffix(dir, "/")
}

// quote makes one shell word of s.
func quote(s string) string {
	quoted := "'" + strings.ReplaceAll(s, "'", `'\''`) + "'"
	return strings.ReplaceAll(quoted, hole, "'"+hole+"'")
}
