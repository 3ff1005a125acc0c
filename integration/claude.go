package integration

import (
	"io"
	"os"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"gshell/guard/review"
	"gshell/guard/session"
	"gshell/scan"
)

// claude is Claude Code. It takes its shell from a variable, which its settings can set.
type claude struct{}

const claudeShellVariable = "CLAUDE_CODE_SHELL"

func (claude) Name() string { return "claude" }

func (claude) dir(h Host) string { return h.folder("CLAUDE_CONFIG_DIR", ".claude") }

func (c claude) protected(h Host) []string {
	return []string{c.dir(h) + "/settings.json", ".claude/settings.json", ".claude/settings.local.json"}
}

func (c claude) settings(h Host) edit {
	const tools = "Bash|Monitor|Write|Edit|MultiEdit|NotebookEdit|Read|Grep"
	return jsonFile(c.dir(h)+"/settings.json",
		jsonEntry{kind: obstacle, key: "disableAllHooks", value: "true"},
		shellEntry(h, "env."+claudeShellVariable),
		hookEntry(c, "PreToolUse", hookGroup(h, c, tools, hookSeconds)),
		hookEntry(c, "UserPromptSubmit", hookGroup(h, c, "", hookSeconds)),
		jsonEntry{kind: item, key: "sandbox.filesystem.allowWrite", value: toJSON(h.State)},
	)
}

func (c claude) wiring(h Host) []edit { return []edit{c.settings(h)} }

func (c claude) launch(h Host, l *Launch) error {
	if slices.ContainsFunc(l.Argv, func(word string) bool { return word == "--settings" || strings.HasPrefix(word, "--settings=") }) {
		return needsSetup(c, "that takes --settings, which is already given")
	}
	settings, err := c.settings(h).add(`{"disableAllHooks": false}`, values{})
	if err != nil {
		return err
	}
	path, err := h.runFile("claude.json", settings)
	l.options("--settings", path)
	return err
}

func (c claude) decode(h Host, data []byte) (*Event, error) {
	e, input, err := decodeCommandHook(data)
	switch e.tool {
	case "Bash", "Monitor":
		if command := input.text("command"); command != "" {
			// A project's settings can name another shell.
			e.commands, e.routed = []string{command}, h.isShell(h.Getenv(claudeShellVariable))
		}
	case "Write", "Edit", "MultiEdit", "NotebookEdit":
		e.edit(h, input.text("file_path", "notebook_path"), c.dir(h), "plans", "projects/*/memory", "agent-memory")
	case "Read":
		e.touch(h, scan.Read, input.text("file_path"))
	case "Grep":
		e.touch(h, scan.Read, input.text("path"))
	}
	if e.subagent != "" && e.transcript != "" {
		e.childLog = strings.TrimSuffix(e.transcript, ".jsonl") + "/subagents/agent-" + e.subagent + ".jsonl"
	}
	return e, err
}

// encode never says "allow", which would skip Claude Code's own permission check.
func (claude) encode(e *Event, r Reply) object {
	return preToolUseOutput(r, func() object {
		return object{"updatedInput": e.with(object{"command": r.commands[0]})}
	})
}

func (claude) example(sessionID, dir, command string) object {
	return commandHookExample(sessionID, dir, "Bash", command)
}

func (claude) transcript(r io.Reader) ([]review.Entry, error) {
	type line struct {
		Type                     string
		Message                  message
		IsMeta, IsCompactSummary bool
		Origin                   *struct{ Kind string }
	}
	var t entries
	err := eachLine(r, func(l line) {
		injected := l.IsMeta || l.IsCompactSummary || l.Origin != nil && l.Origin.Kind != "human"
		if l.Type == "assistant" || l.Type == "user" && !injected {
			t.addMessage(l.Message, untagged)
		}
	})
	return t, err
}

func unwrapClaude(script string, s *session.Session) Wrapper {
	makesSnapshot := strings.HasSuffix(os.Getenv("AI_AGENT"), "_harness")
	listsVariables := strings.HasSuffix(script, "} && env")
	if outermost() && (makesSnapshot || listsVariables) {
		return Wrapper{Wrapped: true}
	}
	innermost, text, ok := claudeWrapper(script)
	switch pass := passFor(innermost); {
	case !ok:
	case innermost == script:
		if outermost() || s.Dir != "" && os.Remove(passFile(s, pass)) == nil {
			return Wrapper{Text: text, Wrapped: true}
		}
	default:
		if outermost() && s.Dir != "" {
			// Without a pass, all of it counts as the agent's.
			_ = os.WriteFile(passFile(s, pass), nil, 0o600)
		}
		if w := Rejoin(pass, s); w.Wrapped {
			return w
		}
	}
	return Wrapper{Text: script}
}

// claudeWrapper knows a command's wrapper by its end: "&& eval TEXT && pwd …". The
// sandbox puts others around it, each of which ends in "-c WRAPPER".
func claudeWrapper(script string) (innermost, text string, ok bool) {
	if !strings.Contains(script, "&& pwd") {
		return "", "", false
	}
	list := statements(script)
	if len(list) == 0 {
		return "", "", false
	}
	switch last := list[len(list)-1].Cmd.(type) {
	case *syntax.BinaryCmd:
		if before, chained := last.X.Cmd.(*syntax.BinaryCmd); chained && slices.Contains(literalWords(last.Y), "pwd") {
			text, ok = evaluated(before.Y)
		}
	case *syntax.CallExpr:
		if words := literals(last.Args); len(words) > 2 && words[len(words)-2] == "-c" {
			return claudeWrapper(words[len(words)-1])
		}
	}
	return script, text, ok
}
