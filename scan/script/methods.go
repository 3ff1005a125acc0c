package script

import (
	"path/filepath"
	"slices"
	"strings"
)

// method calls a method of something that is not the script's own object.
func (e *evaluator) method(self value, c *call) value {
	switch {
	case self.kind == textValue:
		return textMethod(self.text, c)
	case self.kind == listValue:
		return e.listMethod(self, c)
	case self.kind == pathValue, c.name == "unlink" && e.language == Python:
		return e.pathMethod(self.String(), c)
	case self.kind == contentValue && slices.Contains([]string{"toString", "decode", "strip", "trim"}, c.name):
		return self
	}
	return value{}
}

func textMethod(s string, c *call) value {
	switch c.name {
	case "format":
		return braceFormat(s, c)
	case "join":
		return join(c.arg(0, "").elements(), s)
	case "split":
		if separator := c.arg(0, "sep"); len(c.args) == 0 {
			return texts(strings.Fields(s))
		} else if len(c.args) == 1 && separator.constant() {
			return texts(strings.Split(s, separator.text))
		}
	case "strip", "trim":
		if len(c.args) == 0 {
			return text(strings.TrimSpace(s))
		}
	case "encode", "decode", "toString":
		return text(s)
	}
	return value{}
}

func join(items []value, separator string) value {
	var parts []value
	for i, v := range items {
		if i > 0 {
			parts = append(parts, text(separator))
		}
		parts = append(parts, v)
	}
	return concatenate(parts)
}

func (e *evaluator) listMethod(self value, c *call) value {
	items := self.elements()
	switch c.name {
	case "append", "push":
		e.setItems(self, slices.Concat(items, c.args), true)
	case "extend":
		e.setItems(self, slices.Concat(items, c.arg(0, "").elements()), true)
	case "concat":
		return list(slices.Concat(items, c.arg(0, "").elements()))
	case "join":
		return join(items, c.first())
	case "includes":
		return contains(self, c.arg(0, ""))
	case "forEach", "map":
		e.each(self, func(item value) { e.call(c.arg(0, ""), &call{line: c.line, args: []value{item}}) })
	case "insert", "remove", "pop", "clear", "sort", "reverse", "shift", "unshift", "splice":
		e.setItems(self, nil, false)
	}
	return value{}
}

func (e *evaluator) pathMethod(p string, c *call) value {
	onSelf := &call{name: "Path." + c.name, line: c.line, args: append([]value{path(p)}, c.args...)}
	switch c.name {
	case "unlink", "delete":
		return removeFile(e, onSelf)
	case "rename", "replace":
		return move(e, onSelf)
	case "write_text", "write_bytes":
		return overwrite(e, onSelf)
	case "open":
		return e.open(onSelf, p, c.arg(0, "mode").String())
	case "read", "read_text", "read_bytes", "text":
		return e.content(p)
	case "exists", "is_dir", "is_file":
		return exists(e, onSelf)
	case "iterdir", "glob", "rglob":
		pattern := "*"
		if len(c.args) > 0 {
			pattern = c.first()
		}
		if c.name == "rglob" {
			pattern = "**/" + pattern
		}
		return e.listing(p, pattern, func(name string) value { return path(filepath.Join(p, name)) })
	case "expanduser":
		return path(e.expandUser(p))
	case "resolve", "absolute":
		return path(onPath(filepath.Clean, e.absolute(p)))
	case "joinpath":
		return path(joinPath(words(onSelf.args)...))
	case "as_posix":
		return text(p)
	}
	return value{}
}
