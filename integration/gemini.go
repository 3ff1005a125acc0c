package integration

import (
	"encoding/json"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"gshell/guard/review"
	"gshell/scan"
)

// gemini is the Gemini CLI. It takes bash from PATH, so a function in the user's
// shell puts the link first. Where it is started some other way, the hook
// rewrites each command, which hides the command from Gemini's own allow lists.
type gemini struct{}

func (gemini) Name() string { return "gemini" }

func (gemini) dir(h Host) string { return h.folder("GEMINI_CLI_HOME", "") + "/.gemini" }

func (g gemini) protected(h Host) []string {
	return []string{g.dir(h) + "/settings.json", ".gemini/settings.json"}
}

func (g gemini) settings(h Host) edit {
	const tools = "^(run_shell_command|write_file|replace|read_file|read_many_files|grep_search)$"
	const milliseconds = hookSeconds * 1000
	return jsonFile(g.dir(h)+"/settings.json",
		jsonEntry{kind: obstacle, key: "hooksConfig.enabled", value: "false"},
		hookEntry(g, "BeforeTool", hookGroup(h, g, tools, milliseconds)),
		hookEntry(g, "BeforeAgent", hookGroup(h, g, "", milliseconds)),
		jsonEntry{kind: item, key: "tools.sandboxAllowedPaths", value: toJSON(h.State)},
	)
}

func (g gemini) wiring(h Host) []edit {
	edits := []edit{g.settings(h)}
	start := "PATH=" + quote(h.bin()) + `:"$PATH" command gemini `
	for shell, line := range map[string]edit{
		"bash": ownLine(h.Home+"/.bashrc", "function gemini { "+start+`"$@"; }`),
		"zsh":  ownLine(h.folder("ZDOTDIR", "")+"/.zshrc", "function gemini { "+start+`"$@"; }`),
		"fish": ownLine(h.folder("XDG_CONFIG_HOME", ".config")+"/fish/config.fish", "function gemini; "+start+"$argv; end"),
	} {
		if filepath.Base(h.Getenv("SHELL")) != shell {
			// Another shell's file is left alone, but for taking the line out again.
			line.add = func(text string, _ values) (string, error) { return text, nil }
		}
		edits = append(edits, line)
	}
	return edits
}

// launch has only PATH to work with: Gemini CLI takes hooks from no other file
// that an ordinary user may write.
func (gemini) launch(_ Host, l *Launch) error {
	l.Notice = "gemini's commands are guarded, but its file tools are not until you run: gshell setup gemini"
	return nil
}

func (g gemini) decode(h Host, data []byte) (*Event, error) {
	e, input, err := decodeCommandHook(data)
	for _, dir := range filepath.SplitList(h.Getenv("PATH")) {
		if exists(dir + "/bash") {
			e.routed = h.isShell(dir + "/bash")
			break
		}
	}
	if e.routed {
		e.session = "" // its commands get no id, so they and its hooks meet by its process
	}
	switch e.tool {
	case "run_shell_command":
		e.commands = []string{input.text("command")}
	case "write_file", "replace":
		e.edit(h, input.text("file_path"), g.dir(h), "tmp/*/plans", "tmp/*/*/plans", "tmp/*/memory")
	case "read_file", "grep_search":
		e.touch(h, scan.Read, input.text("file_path", "dir_path"))
	case "read_many_files":
		for _, path := range stringsOf(input["include"]) {
			e.touch(h, scan.Read, path)
		}
	}
	return e, err
}

func (gemini) encode(e *Event, r Reply) object {
	out := commandHookOutput(r)
	if r.refusal != "" {
		out["decision"], out["reason"] = "deny", r.refusal
	} else if r.commands != nil {
		out["hookSpecificOutput"] = object{"hookEventName": "BeforeTool", "tool_input": e.with(object{"command": r.commands[0]})}
	}
	return out
}

func (gemini) example(sessionID, dir, command string) object {
	return commandHookExample(sessionID, dir, "run_shell_command", command)
}

func (gemini) transcript(r io.Reader) ([]review.Entry, error) {
	type line struct {
		ID, Type  string
		Content   blocks
		ToolCalls []struct {
			Name   string
			Args   json.RawMessage
			Result []struct {
				FunctionResponse struct {
					Response struct{ Output, Error string }
				}
			}
		}
	}
	// A message is written again each time it grows.
	var messages []line
	places := map[string]int{}
	err := eachLine(r, func(l line) {
		if i, seen := places[l.ID]; seen {
			messages[i] = l
		} else if l.ID != "" {
			places[l.ID] = len(messages)
			messages = append(messages, l)
		}
	})
	var t entries
	for _, m := range messages {
		// After a user's own text come the files that it mentions.
		if m.Type == "user" && len(m.Content) > 0 && !strings.HasPrefix(m.Content[0].Text, "I ran the following shell command") {
			t.add(review.User, untagged(m.Content[0].Text))
		} else if m.Type == "gemini" {
			t.add(review.Assistant, m.Content.text())
		}
		for _, call := range m.ToolCalls {
			t.add(review.ToolCall, call.Name+" "+string(call.Args))
			for _, result := range call.Result {
				t.add(review.ToolResult, result.FunctionResponse.Response.Output+result.FunctionResponse.Response.Error)
			}
		}
	}
	return t, err
}

// unwrapGemini knows the wrappers by their brackets. The agent's text is always
// in a subshell, and a person's in braces.
func unwrapGemini(script string) Wrapper {
	lines := strings.Split(script, "\n")
	n := len(lines)
	w := Wrapper{Wrapped: true}
	switch {
	case n > 6 && lines[1] == "(" && strings.HasPrefix(lines[2], "  trap ") && slices.Equal(lines[n-3:], []string{")", "__code=$?", "exit $__code"}):
		w.first, w.last = 4, n-3
	case n > 3 && strings.HasSuffix(lines[0], "; {") && lines[n-2] == "}" && strings.HasPrefix(lines[n-1], "__code=$?; pwd > "):
		w.first, w.last, w.Human = 2, n-2, true
	default:
		return Wrapper{Text: script}
	}
	w.Text = strings.Join(lines[w.first-1:w.last], "\n")
	return w
}
