package integration

import (
	"cmp"
	"encoding/json"
	"io"
	"strings"

	"gshell/guard/review"
	"gshell/scan"
)

// cline is the Cline CLI. It always runs /bin/bash, so the hook rewrites each
// command. Its prompt hook is given notes of its own, so the user's request is
// taken from the transcript.
type cline struct{}

func (cline) Name() string { return "cline" }

func (cline) dir(h Host) string { return h.folder("CLINE_DIR", ".cline") }

func (c cline) protected(h Host) []string {
	return []string{c.dir(h) + "/hooks", h.Home + "/Documents/Cline/Hooks", ".cline/hooks", ".clinerules/hooks"}
}

// wiring takes a name with a suffix, so that the user's own PreToolUse runs too.
// Cline goes ahead when a hook fails, unless it is told to cancel.
func (c cline) wiring(h Host) []edit {
	script := "#!/bin/sh\n# " + generatedMark + "\n" + quote(h.program()) + " hook cline ||\n" +
		`  echo '{"cancel": true, "errorMessage": "The gshell hook failed. Run: gshell doctor"}'` + "\n"
	return []edit{ownFile(c.dir(h)+"/hooks/PreToolUse.bash", script, 0o755)}
}

func (c cline) launch(Host, *Launch) error {
	return needsSetup(c, "it reads hooks only from its own folder")
}

func (c cline) decode(h Host, data []byte) (*Event, error) {
	var in struct {
		TaskID         string
		SessionContext struct{ RootSessionID string }
		WorkspaceRoots []string
		Agent          string `json:"agent_id"`
		Parent         string `json:"parent_agent_id"`
		Call           struct {
			Name  string
			Input json.RawMessage
		} `json:"tool_call"`
	}
	err := json.Unmarshal(data, &in)
	e := &Event{session: cmp.Or(in.SessionContext.RootSessionID, in.TaskID), tool: in.Call.Name, input: in.Call.Input}
	if len(in.WorkspaceRoots) > 0 {
		e.Dir = in.WorkspaceRoots[0]
	}
	if in.Parent != "" {
		e.subagent = in.Agent
	}
	sessions := cmp.Or(h.Getenv("CLINE_SESSION_DATA_DIR"), cmp.Or(h.Getenv("CLINE_DATA_DIR"), c.dir(h)+"/data")+"/sessions")
	e.transcript = sessions + "/" + e.session + "/" + e.session + ".messages.json"

	switch e.tool {
	case "run_commands":
		for _, item := range c.items(e.input, "commands") {
			m := membersOf(item)
			if args := stringsOf(m["args"]); len(args) > 0 {
				e.commands = append(e.commands, quoteAll(append([]string{m.text("command")}, args...)))
			} else {
				e.commands = append(e.commands, c.text(item, "command", "cmd"))
			}
		}
	case "editor":
		e.touch(h, scan.Overwrite, c.text(e.input, "path"))
	case "apply_patch":
		e.patch(h, c.text(e.input, "input"))
	case "read_files":
		for _, item := range c.items(e.input, "files", "file_paths", "paths") {
			e.touch(h, scan.Read, c.text(item, "path", "file_path", "filePath"))
		}
	}
	return e, err
}

// items is as lenient as Cline, whose tools take one item or a list, bare or under several names.
func (cline) items(input json.RawMessage, names ...string) (items []json.RawMessage) {
	m := membersOf(input)
	for _, name := range names {
		items = append(items, listOf(m[name])...)
	}
	if items == nil {
		return listOf(input)
	}
	return items
}

// text returns an item that is a string, or else one of its members.
func (cline) text(item json.RawMessage, names ...string) string {
	return cmp.Or(membersOf(item).text(names...), strings.Join(stringsOf(item), ""))
}

// encode refuses a tool by spoiling its input, because "cancel" ends the whole run.
func (cline) encode(_ *Event, r Reply) object {
	switch {
	case r.refusal != "":
		return object{"overrideInput": object{}, "context": r.refusal}
	case r.commands != nil:
		return object{"overrideInput": object{"commands": r.commands}}
	}
	return object{}
}

func (cline) example(sessionID, dir, command string) object {
	call := object{"name": "run_commands", "input": object{"commands": []string{command}}}
	return object{"taskId": sessionID, "workspaceRoots": []string{dir}, "tool_call": call}
}

func (cline) transcript(r io.Reader) ([]review.Entry, error) {
	var file struct{ Messages []json.RawMessage }
	err := json.NewDecoder(r).Decode(&file)
	var t entries
	for _, data := range file.Messages {
		var m message
		if json.Unmarshal(data, &m) == nil {
			t.addMessage(m, func(text string) string {
				tag, typed, _ := strings.Cut(text, ">")
				if !strings.HasPrefix(tag, "<user_input") {
					return ""
				}
				typed, _, _ = strings.Cut(typed, "</user_input>")
				return typed
			})
		}
	}
	return t, err
}
