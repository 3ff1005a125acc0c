package integration

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/tailscale/hujson"
)

// A jsonEntry is one thing that wiring needs in a JSON file.
type jsonEntry struct {
	kind  entryKind
	key   string // names of nested members, joined by dots
	value string // compact JSON
	// stale recognises an item that an earlier setup wrote. It may be nil.
	stale func(value string) bool
}

type entryKind uint8

const (
	member   entryKind = iota // the key has the value
	item                      // the key is a list with the value in it
	obstacle                  // the key must not have the value
)

// jsonFile edits JSON in place, keeping comments, order and layout.
func jsonFile(path string, entries ...jsonEntry) edit {
	return edit{
		path: path,
		add: func(text string, displaced values) (string, error) {
			return editJSON(text, entries, func(d *jsonDocument, e jsonEntry) error { return d.add(e, displaced) })
		},
		remove: func(text string, displaced values) (string, error) {
			edited, err := editJSON(text, entries, func(d *jsonDocument, e jsonEntry) error { return d.remove(e, displaced) })
			if edited != text && strings.TrimSpace(edited) == "{}" {
				return "", nil
			}
			return edited, err
		},
	}
}

type jsonDocument struct {
	root    hujson.Value
	indent  string // one level
	changed bool
}

func parseJSON(text string) (*jsonDocument, error) {
	if strings.TrimSpace(text) == "" {
		text = "{}\n"
	}
	root, err := hujson.Parse([]byte(text))
	if err != nil {
		return nil, fmt.Errorf("not valid JSON: %s", strings.TrimPrefix(err.Error(), "hujson: "))
	}
	top, ok := root.Value.(*hujson.Object)
	if !ok {
		return nil, errors.New("not a JSON object")
	}
	d := &jsonDocument{root: root, indent: "  "}
	if len(top.Members) > 0 {
		before := string(top.Members[0].Name.BeforeExtra)
		if i := strings.LastIndex(before, "\n"); i >= 0 && strings.TrimSpace(before[i:]) == "" {
			d.indent = cmp.Or(before[i+1:], d.indent)
		}
	}
	return d, nil
}

func editJSON(text string, entries []jsonEntry, step func(*jsonDocument, jsonEntry) error) (string, error) {
	d, err := parseJSON(text)
	if err != nil {
		return "", err
	}
	for _, e := range entries {
		if err := step(d, e); err != nil {
			return "", err
		}
	}
	if !d.changed {
		return text, nil
	}
	return d.root.String(), nil
}

// jsonString returns a string setting of a file, or "" if that cannot be read.
func jsonString(path, key string) (value string) {
	text, _ := readText(path)
	text, _ = plainText(text)
	if d, err := parseJSON(text); err == nil {
		_ = json.Unmarshal([]byte(canonical(d.find(strings.Split(key, ".")))), &value)
	}
	return value
}

// canonical gives equal values equal text. It is empty for nil.
func canonical(v *hujson.Value) string {
	if v == nil {
		return ""
	}
	plain := v.Clone()
	plain.Standardize()
	var value any
	_ = json.Unmarshal(plain.Pack(), &value)
	return toJSON(value)
}

// find returns nil for a missing value. Of members with one name the last counts, as in the harnesses.
func (d *jsonDocument) find(names []string) *hujson.Value {
	v := &d.root
	for _, name := range names {
		parent, ok := v.Value.(*hujson.Object)
		if !ok {
			return nil
		}
		v = nil
		for i := range parent.Members {
			if literal, _ := parent.Members[i].Name.Value.(hujson.Literal); literal.String() == name {
				v = &parent.Members[i].Value
			}
		}
		if v == nil {
			return nil
		}
	}
	return v
}

// make returns the value of a key, which it creates from initial if need be.
func (d *jsonDocument) make(names []string, initial string) (*hujson.Value, error) {
	if v := d.find(names); v != nil {
		return v, nil
	}
	depth := len(names)
	v, err := d.make(names[:depth-1], "{}")
	if err != nil {
		return nil, err
	}
	parent, ok := v.Value.(*hujson.Object)
	if !ok {
		return nil, fmt.Errorf("%s is not an object", strings.Join(names[:depth-1], "."))
	}
	added := hujson.ObjectMember{Name: hujson.Value{Value: hujson.String(names[depth-1])}, Value: d.layOut(initial, depth)}
	added.Name.BeforeExtra, added.Value.BeforeExtra = d.makeRoom(&parent.AfterExtra, len(parent.Members), depth), []byte(" ")
	if n := len(parent.Members); n > 0 && parent.Members[n-1].Value.AfterExtra != nil {
		added.Value.AfterExtra = []byte{} // the file has trailing commas
	}
	parent.Members = append(parent.Members, added)
	return d.find(names), nil
}

// layOut indents JSON that gshell has written, for its place in the document.
func (d *jsonDocument) layOut(value string, depth int) hujson.Value {
	d.changed = true
	var text bytes.Buffer
	_ = json.Indent(&text, []byte(value), strings.Repeat(d.indent, depth), d.indent)
	v, _ := hujson.Parse(text.Bytes())
	return v
}

// makeRoom returns what goes before a new last entry of a container that has
// that many. A comment at the container's end stays with the entry before it.
func (d *jsonDocument) makeRoom(end *hujson.Extra, entries, depth int) hujson.Extra {
	comments := strings.TrimRight(string(*end), " \t\n")
	*end = (*end)[len(comments):]
	if entries == 0 {
		*end = []byte("\n" + strings.Repeat(d.indent, depth-1))
	}
	return []byte(comments + "\n" + strings.Repeat(d.indent, depth))
}

func (e jsonEntry) owns(v *hujson.Value) bool {
	value := canonical(v)
	return value == e.value || e.stale != nil && e.stale(value)
}

func (d *jsonDocument) add(e jsonEntry, displaced values) error {
	names := strings.Split(e.key, ".")
	switch e.kind {
	case obstacle:
		if canonical(d.find(names)) == e.value {
			return errHooksOff(e.key, e.value)
		}
	case member:
		v, err := d.make(names, e.value)
		if err != nil {
			return err
		}
		if old := canonical(v); old != e.value {
			if !e.owns(v) {
				displaced[e.key] = old
			}
			v.Value = d.layOut(e.value, len(names)).Value
		}
	case item:
		v, err := d.make(names, "[]")
		if err != nil {
			return err
		}
		list, ok := v.Value.(*hujson.Array)
		if !ok {
			return fmt.Errorf("%s is not a list", e.key)
		}
		d.addItem(list, e, len(names)+1)
	}
	return nil
}

func (d *jsonDocument) addItem(list *hujson.Array, e jsonEntry, depth int) {
	for i := range list.Elements {
		if v := &list.Elements[i]; e.owns(v) {
			if canonical(v) != e.value {
				v.Value = d.layOut(e.value, depth).Value
			}
			return
		}
	}
	added := d.layOut(e.value, depth)
	added.BeforeExtra = d.makeRoom(&list.AfterExtra, len(list.Elements), depth)
	if n := len(list.Elements); n > 0 && list.Elements[n-1].AfterExtra != nil {
		added.AfterExtra = []byte{}
	}
	list.Elements = append(list.Elements, added)
}

func (d *jsonDocument) remove(e jsonEntry, displaced values) error {
	names := strings.Split(e.key, ".")
	v := d.find(names)
	old, replaced := displaced[e.key]
	delete(displaced, e.key)
	switch {
	case v == nil:
	case e.kind == member && e.owns(v) && replaced:
		v.Value = d.layOut(old, len(names)).Value
	case e.kind == member && e.owns(v):
		d.drop(names)
	case e.kind == item:
		list, ok := v.Value.(*hujson.Array)
		if !ok {
			break
		}
		for i := len(list.Elements) - 1; i >= 0; i-- {
			if !e.owns(&list.Elements[i]) {
				continue
			}
			d.changed = true
			list.Elements = without(list.Elements, i, &list.AfterExtra, aroundItem)
			if len(list.Elements) == 0 && len(list.AfterExtra) == 0 {
				d.drop(names)
			}
		}
	}
	return nil
}

// drop removes a member, and the objects around it that this leaves empty.
func (d *jsonDocument) drop(names []string) {
	d.changed = true
	v, outer := d.find(names), names[:len(names)-1]
	parent := d.find(outer).Value.(*hujson.Object)
	for i := range parent.Members {
		if v == &parent.Members[i].Value {
			parent.Members = without(parent.Members, i, &parent.AfterExtra, aroundMember)
			break
		}
	}
	if len(outer) > 0 && len(parent.Members) == 0 && len(parent.AfterExtra) == 0 {
		d.drop(outer)
	}
}

func aroundItem(v *hujson.Value) (before, after *hujson.Extra) { return &v.BeforeExtra, &v.AfterExtra }

func aroundMember(m *hujson.ObjectMember) (before, after *hujson.Extra) {
	return &m.Name.BeforeExtra, &m.Value.AfterExtra
}

// without removes a container's entry, and hands the comments before it to what follows.
func without[Entry any](entries []Entry, i int, end *hujson.Extra, around func(*Entry) (before, after *hujson.Extra)) []Entry {
	before, after := around(&entries[i])
	next := end
	if i+1 < len(entries) {
		next, _ = around(&entries[i+1])
	} else if i > 0 && *after != nil {
		_, previous := around(&entries[i-1])
		*previous = append(hujson.Extra{}, *previous...) // keeps the trailing comma
	}
	if comments := bytes.TrimRight(*before, " \t\n"); len(comments) > 0 {
		if !bytes.HasPrefix(*next, []byte("\n")) {
			comments = slices.Concat(comments, []byte("\n"))
		}
		*next = slices.Concat(comments, *next)
	}
	if len(entries) == 1 && len(bytes.TrimSpace(*end)) == 0 {
		*end = nil
	}
	return slices.Delete(entries, i, i+1)
}
