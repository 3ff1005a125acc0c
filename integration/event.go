package integration

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"net/url"
	"path/filepath"
	"strings"

	"gshell/guard/review"
	"gshell/guard/session"
	"gshell/scan"
)

// MaxEvent is the size of the largest hook input.
const MaxEvent = 64 << 20

// An Event is one call of a hook, in terms that all harnesses share.
type Event struct {
	Dir string // where relative paths start

	host       Host
	adapter    Adapter
	session    string // the harness's id for the main agent's conversation
	subagent   string
	transcript string         // path of the main agent's
	childLog   string         // path of the subagent's transcript
	entries    []review.Entry // the transcript, from a harness that keeps no file of it
	request    string         // what the user has just asked for

	tool  string
	input json.RawMessage
	// What the tool would do.
	commands []string
	routed   bool // the harness's shell is gshell, so commands need no rewriting
	human    bool // a person typed the commands
	effects  []scan.Effect
	cell     *cell
}

// A Reply is gshell's answer to an Event. The zero value changes nothing.
type Reply struct {
	refusal    string
	commands   []string // to run in place of the event's
	notice     string   // for the user
	transcript bool     // later events should carry the transcript
}

// Decode reads the input of a harness's hook. After an error, the event still
// serves to send a refusal.
func Decode(h Host, a Adapter, input []byte) (*Event, error) {
	e, err := a.decode(h, input)
	if len(input) > MaxEvent {
		err = errors.New("it is over 64 MB")
	}
	if e == nil {
		e = &Event{}
	}
	e.host, e.adapter = h, a
	if dir, err := filepath.EvalSymlinks(e.resolve(h, ".")); err == nil {
		e.Dir = dir
	}
	return e, err
}

// SessionID is the value of session.IDVariable that puts a process in the event's session.
func (e *Event) SessionID() string { return e.adapter.Name() + ":" + e.session }

// Output is the hook's output for a reply.
func (e *Event) Output(r Reply) string { return toJSON(e.adapter.encode(e, r)) }

// viaShell returns shell text that runs a command in gshell.
func (e *Event) viaShell(command string) string {
	words := []string{session.IDVariable + "=" + quote(e.SessionID())}
	if e.human {
		words = append(words, typedVariable+"=1")
	}
	return strings.Join(append(words, quote(e.host.Shell()), "-c", quote(command)), " ")
}

// with returns the tool's input with some members replaced.
func (e *Event) with(changes object) object {
	var input object
	decoder := json.NewDecoder(bytes.NewReader(e.input))
	decoder.UseNumber()
	if decoder.Decode(&input) != nil || input == nil {
		return changes
	}
	for name, value := range changes {
		if input[name] = value; value == nil {
			delete(input, name)
		}
	}
	return input
}

// members is a JSON object. Unlike a struct it tells "path" from "Path", as the
// harnesses do, so that gshell cannot be shown one file while the tool takes another.
type members map[string]json.RawMessage

func membersOf(data json.RawMessage) (m members) {
	_ = json.Unmarshal(data, &m) // anything but an object has no members
	return m
}

// text returns the first of these members that is a string other than "".
func (m members) text(names ...string) string {
	for _, name := range names {
		var text string
		if json.Unmarshal(m[name], &text) == nil && text != "" {
			return text
		}
	}
	return ""
}

// listOf returns a list's items, or any other value alone.
func listOf(data json.RawMessage) (items []json.RawMessage) {
	if len(data) > 0 && json.Unmarshal(data, &items) != nil {
		return []json.RawMessage{data}
	}
	return items
}

// stringsOf returns a string, or the strings in a list.
func stringsOf(data json.RawMessage) (texts []string) {
	for _, item := range listOf(data) {
		var text string
		if json.Unmarshal(item, &text) == nil {
			texts = append(texts, text)
		}
	}
	return texts
}

// touch notes that the tool would do something to a file.
func (e *Event) touch(h Host, op scan.Op, path string) {
	if path != "" {
		e.effects = append(e.effects, scan.Effect{Op: op, Path: e.resolve(h, path)})
	}
}

func (e *Event) move(h Host, from, to string) {
	e.effects = append(e.effects, scan.Effect{Op: scan.Move, Path: e.resolve(h, from), To: e.resolve(h, to)})
}

// resolve reads a path as file tools do: they understand ~ and file URLs, and
// take out ".." before they follow links.
func (e *Event) resolve(h Host, path string) string {
	if address, err := url.Parse(path); err == nil && address.Scheme == "file" {
		path = cmp.Or(address.Path, path)
	}
	if path == "~" || strings.HasPrefix(path, "~/") {
		path = h.Home + path[1:]
	}
	if !filepath.IsAbs(path) {
		path = filepath.Join(e.Dir, path)
	}
	if absolute, err := filepath.Abs(path); err == nil {
		return absolute
	}
	return path
}

// edit notes a write, unless it is to the notes that a harness keeps for its
// agent. patterns match those notes' folders, below root.
func (e *Event) edit(h Host, path, root string, patterns ...string) {
	real, errPath := filepath.EvalSymlinks(e.resolve(h, path))
	realRoot, errRoot := filepath.EvalSymlinks(root)
	if below, ok := strings.CutPrefix(real, realRoot+"/"); ok && errPath == nil && errRoot == nil {
		for dir := filepath.Dir(below); dir != "."; dir = filepath.Dir(dir) {
			for _, pattern := range patterns {
				if match, _ := filepath.Match(pattern, dir); match {
					return
				}
			}
		}
	}
	e.touch(h, scan.Overwrite, path)
}

// patch notes what a patch in the format of apply_patch would do.
func (e *Event) patch(h Host, text string) {
	var updated string
	for line := range strings.Lines(text) {
		header, path, _ := strings.Cut(strings.TrimSpace(line), ":")
		switch path = strings.TrimSpace(path); header {
		case "*** Add File", "*** Update File":
			e.touch(h, scan.Overwrite, path)
			updated = path
		case "*** Delete File":
			e.touch(h, scan.Delete, path)
		case "*** Move to":
			e.move(h, updated, path)
		}
	}
}
