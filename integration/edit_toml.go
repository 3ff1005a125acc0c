package integration

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"github.com/pelletier/go-toml/v2/unstable"
)

// A tomlDocument is TOML that is edited as text, so that comments and layout stay.
type tomlDocument struct {
	text  string
	lines []tomlLine
}

// A tomlLine is a table's header or a key with its value.
type tomlLine struct {
	key        []string // in full
	table      int      // how much of the key its header supplies
	header     bool
	start, end int // in the text; the end is past any comment and the newline
	value      int // where the value starts
	items      []tomlItem
}

// A tomlItem is a string value, or a string in a list.
type tomlItem struct {
	text       string
	start, end int
}

func parseTOML(text string) (*tomlDocument, error) {
	// The parser below checks only syntax, and would miss a key that is given twice.
	if err := toml.Unmarshal([]byte(text), &struct{}{}); err != nil {
		if bad, ok := errors.AsType[*toml.DecodeError](err); ok {
			line, _ := bad.Position()
			return nil, fmt.Errorf("not valid TOML: line %d: %w", line, err)
		}
		return nil, fmt.Errorf("not valid TOML: %w", err)
	}
	d := &tomlDocument{text: text}
	var parser unstable.Parser
	var table []string
	for parser.Reset([]byte(text)); parser.NextExpression(); {
		node := parser.Expression()
		line := tomlLine{header: node.Kind != unstable.KeyValue}
		if !line.header {
			line.key, line.table = slices.Clone(table), len(table)
		}
		for keys := node.Key(); keys.Next(); {
			key := keys.Node()
			line.key = append(line.key, string(key.Data))
			line.start = strings.LastIndex(text[:key.Raw.Offset], "\n") + 1
			line.end = int(key.Raw.Offset + key.Raw.Length)
		}
		if line.header {
			table = line.key
		} else {
			line.value = len(text) - len(strings.TrimLeft(text[line.end:], " \t="))
			line.end, line.items = int(node.Raw.Offset+node.Raw.Length), tomlItems(node.Value())
		}
		rest, _, _ := strings.Cut(text[line.end:], "\n")
		line.end = min(line.end+len(rest)+1, len(text))
		d.lines = append(d.lines, line)
	}
	return d, parser.Error()
}

func tomlItems(value *unstable.Node) (items []tomlItem) {
	if value.Kind == unstable.String {
		return []tomlItem{{string(value.Data), int(value.Raw.Offset), int(value.Raw.Offset + value.Raw.Length)}}
	}
	for children := value.Children(); value.Kind == unstable.Array && children.Next(); {
		items = append(items, tomlItems(children.Node())...)
	}
	return items
}

func (d *tomlDocument) find(key ...string) *tomlLine {
	for i, line := range d.lines {
		if slices.Equal(line.key, key) {
			return &d.lines[i]
		}
	}
	return nil
}

// strings returns a key's string, or those in its list.
func (d *tomlDocument) strings(key ...string) (texts []string) {
	if line := d.find(key...); line != nil {
		for _, item := range line.items {
			texts = append(texts, item.text)
		}
	}
	return texts
}

// splice changes nothing unless the result is valid.
func (d *tomlDocument) splice(start, end int, text string) error {
	edited, err := parseTOML(d.text[:start] + text + d.text[end:])
	if err == nil {
		*d = *edited
	}
	return err
}

func tomlKey(key []string) string {
	parts := slices.Clone(key)
	for i, part := range parts {
		if strings.Trim(part, "abcdefghijklmnopqrstuvwxyz_") != "" {
			parts[i] = toJSON(part)
		}
	}
	return strings.Join(parts, ".")
}

// set gives a key a value, which is TOML text.
func (d *tomlDocument) set(value string, key ...string) error {
	table := key[:len(key)-1]
	assignment := func(from int) string { return tomlKey(key[from:]) + " = " + value + "\n" }
	sibling := slices.IndexFunc(d.lines, func(l tomlLine) bool {
		return !l.header && slices.Equal(l.key[:len(l.key)-1], table)
	})
	var err error
	if line := d.find(key...); line != nil {
		err = d.splice(line.start, line.end, assignment(line.table))
	} else if sibling >= 0 {
		err = d.splice(d.lines[sibling].start, d.lines[sibling].start, assignment(d.lines[sibling].table))
	} else if line := d.find(table...); line != nil && line.header {
		err = d.splice(line.start, line.end, endLine(d.text[line.start:line.end])+assignment(len(table)))
	} else {
		err = d.splice(0, len(d.text), endLine(d.text)+"\n["+tomlKey(table)+"]\n"+assignment(len(table)))
	}
	if err != nil {
		return fmt.Errorf("cannot add %s to an inline table; write it as [%s]", key[len(key)-1], tomlKey(table))
	}
	return nil
}

// unset removes a key, and its table's header if nothing else is under it.
func (d *tomlDocument) unset(key ...string) error {
	line := d.find(key...)
	start := line.start
	header := d.find(key[:len(key)-1]...)
	next := slices.IndexFunc(d.lines, func(l tomlLine) bool { return l.start >= line.end })
	if header != nil && header.end == start && (next < 0 || d.lines[next].header) &&
		strings.HasSuffix(d.text[:header.end], "]\n") {
		start = header.start
		if before := d.text[:start]; before == "\n" || strings.HasSuffix(before, "\n\n") {
			start--
		}
	}
	return d.splice(start, line.end, "")
}

// addItem puts a string in a key's list.
func (d *tomlDocument) addItem(text string, key ...string) error {
	line := d.find(key...)
	switch {
	case line == nil:
		return d.set("["+toJSON(text)+"]", key...)
	case line.header || d.text[line.value] != '[':
		return fmt.Errorf("%s is not a list", tomlKey(key))
	case slices.Contains(d.strings(key...), text):
		return nil
	}
	return d.splice(line.value+1, line.value+1, toJSON(text)+", ")
}

// removeItem undoes addItem.
func (d *tomlDocument) removeItem(text string, key ...string) error {
	i := slices.Index(d.strings(key...), text)
	if i < 0 {
		return nil
	}
	line := d.find(key...)
	item := line.items[i]
	if strings.TrimSpace(d.text[line.value:item.start]+d.text[item.end:line.end]) == "[]" {
		return d.unset(key...)
	}
	rest := d.text[item.end:]
	if after, comma := strings.CutPrefix(strings.TrimLeft(rest, " \t\n"), ","); comma {
		rest = strings.TrimPrefix(after, " ")
	}
	return d.splice(item.start, len(d.text)-len(rest), "")
}
