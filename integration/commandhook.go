package integration

import (
	"encoding/json"
	"fmt"
	"strings"
)

// Claude Code, Codex and Gemini CLI run hooks as commands, and share the form of
// their settings and of their input.

// hookSeconds is how long a hook may take: it may wait for a reviewer and a person.
const hookSeconds = 600

// hookGroup is the entry that runs gshell's hook for the tools that match.
func hookGroup(h Host, a Adapter, matcher string, timeout int) object {
	group := object{"hooks": []object{{"type": "command", "command": h.hookLine(a), "timeout": timeout}}}
	if matcher != "" {
		group["matcher"] = matcher
	}
	return group
}

func hookEntry(a Adapter, event string, group object) jsonEntry {
	return jsonEntry{kind: item, key: "hooks." + event, value: toJSON(group), stale: func(value string) bool {
		var old struct{ Hooks []struct{ Command string } }
		return json.Unmarshal([]byte(value), &old) == nil && len(old.Hooks) == 1 &&
			strings.Contains(strings.ReplaceAll(old.Hooks[0].Command, "'", ""), "/gshell hook "+a.Name())
	}}
}

func errHooksOff(key, value string) error {
	return fmt.Errorf("%s is %s, which keeps gshell's hooks from running; take that setting out", key, value)
}

// shellEntry is a setting that names the shell.
func shellEntry(h Host, key string) jsonEntry {
	return jsonEntry{kind: member, key: key, value: toJSON(h.Shell()), stale: func(value string) bool {
		return strings.HasSuffix(value, `/gshell/bin/bash"`)
	}}
}

// decodeCommandHook reads what the three have in common.
func decodeCommandHook(data []byte) (*Event, members, error) {
	var in struct {
		Session    string          `json:"session_id"`
		Subagent   string          `json:"agent_id"`
		Transcript string          `json:"transcript_path"`
		Dir        string          `json:"cwd"`
		Prompt     string          `json:"prompt"`
		Tool       string          `json:"tool_name"`
		Input      json.RawMessage `json:"tool_input"`
	}
	err := json.Unmarshal(data, &in)
	return &Event{
		Dir: in.Dir, session: in.Session, subagent: in.Subagent, transcript: in.Transcript,
		request: untagged(in.Prompt), tool: in.Tool, input: in.Input,
	}, membersOf(in.Input), err
}

func commandHookExample(sessionID, dir, tool, command string) object {
	return object{"session_id": sessionID, "cwd": dir, "tool_name": tool, "tool_input": object{"command": command}}
}

// commandHookOutput is an output that shows the reply's notice, and decides nothing.
func commandHookOutput(r Reply) object {
	if r.notice == "" {
		return object{}
	}
	return object{"systemMessage": r.notice}
}

// preToolUseOutput is the output of Claude Code and Codex. rewrite holds the
// members that run another command.
func preToolUseOutput(r Reply, rewrite func() object) object {
	out := commandHookOutput(r)
	var specific object
	switch {
	case r.refusal != "":
		specific = object{"permissionDecision": "deny", "permissionDecisionReason": r.refusal}
	case r.commands != nil:
		specific = rewrite()
	default:
		return out
	}
	specific["hookEventName"], out["hookSpecificOutput"] = "PreToolUse", specific
	return out
}
