package integration

import (
	"encoding/json"
	"strings"
)

// opencode, pi and Oh My Pi load JavaScript. Their plugins pass events to gshell
// hook in one form of gshell's own, and do as the reply says.

// plugin is a plugin's text. body may call hook(event), which throws if gshell
// fails. These harnesses then refuse the tool call.
func plugin(h Host, a Adapter, body string) string {
	return "// " + generatedMark + `
import { execFile } from "node:child_process";

const hook = (event) => new Promise((resolve, reject) => {
  const done = (error, output) => (error ? reject(error) : resolve(output));
  const child = execFile(` + toJSON(h.program()) + `, ["hook", "` + a.Name() + `"], { maxBuffer: Infinity }, done);
  child.stdin.on("error", reject).end(JSON.stringify(event));
}).then(JSON.parse);

` + strings.TrimLeft(body, "\n")
}

type pluginEvent struct {
	Session, Subagent, Transcript, Cwd string
	Prompt                             string
	Typed                              string // a person's command
	Tool                               string
	Input                              json.RawMessage
	Shell                              string          // the one that opencode will use
	Messages                           json.RawMessage // opencode's transcript
}

func decodePlugin(data []byte) (*Event, pluginEvent, error) {
	var in pluginEvent
	err := json.Unmarshal(data, &in)
	e := &Event{
		Dir: in.Cwd, session: in.Session, subagent: in.Subagent, transcript: in.Transcript,
		request: untagged(in.Prompt), tool: in.Tool, input: in.Input,
	}
	if in.Typed != "" {
		e.tool, e.commands, e.human = "bash", []string{in.Typed}, true
	}
	return e, in, err
}

func encodePlugin(e *Event, r Reply) object {
	out := object{"refusal": r.refusal, "notice": r.notice, "transcript": r.transcript}
	if r.commands != nil {
		out["input"] = e.with(object{"command": r.commands[0]})
	}
	return out
}

func pluginExample(sessionID, dir, command string) object {
	return object{"session": sessionID, "cwd": dir, "tool": "bash", "input": object{"command": command}}
}
