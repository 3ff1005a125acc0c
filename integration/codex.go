package integration

import (
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tailscale/hujson"
	"mvdan.cc/sh/v3/syntax"

	"gshell/guard/review"
	"gshell/guard/session"
	"gshell/scan"
)

// codex is the Codex CLI. It has no setting for its shell, so the hook rewrites
// each command. It runs only hooks whose hash its settings list as trusted.
type codex struct{}

// A codexHook has one name in hooks.json, and another where it is trusted.
type codexHook struct{ event, label, matcher string }

func codexHooks() []codexHook {
	return []codexHook{
		{"PreToolUse", "pre_tool_use", "^(Bash|apply_patch|view_image)$"},
		{"UserPromptSubmit", "user_prompt_submit", ""},
	}
}

func (k codexHook) group(h Host) object { return hookGroup(h, codex{}, k.matcher, hookSeconds) }

// hash is taken as Codex takes it: of the group's JSON, with defaults filled in and keys sorted.
func (k codexHook) hash(h Host) string {
	identity := k.group(h)
	identity["event_name"] = k.label
	identity["hooks"].([]object)[0]["async"] = false
	return fmt.Sprintf("sha256:%x", sha256.Sum256([]byte(toJSON(identity))))
}

func (codex) Name() string { return "codex" }

func (codex) dir(h Host) string {
	if dir, err := filepath.EvalSymlinks(h.Getenv("CODEX_HOME")); err == nil && filepath.IsAbs(dir) {
		return dir
	}
	return h.folder("CODEX_HOME", ".codex")
}

func (c codex) protected(h Host) []string {
	return []string{c.dir(h) + "/hooks.json", c.dir(h) + "/config.toml", ".codex/hooks.json", ".codex/config.toml"}
}

func codexWritable() []string { return []string{"sandbox_workspace_write", "writable_roots"} }

func (c codex) wiring(h Host) []edit {
	var entries []jsonEntry
	for _, k := range codexHooks() {
		entries = append(entries, hookEntry(c, k.event, k.group(h)))
	}
	hooks := jsonFile(c.dir(h)+"/hooks.json", entries...)
	config := func(change func(*tomlDocument) error) func(string, values) (string, error) {
		return func(text string, _ values) (string, error) {
			d, err := parseTOML(text)
			if err != nil {
				return "", err
			}
			err = change(d)
			return d.text, err
		}
	}
	return []edit{hooks, {
		path: c.dir(h) + "/config.toml",
		add: config(func(d *tomlDocument) error {
			return errors.Join(c.trust(h, d, hooks.path, entries), d.addItem(h.State, codexWritable()...))
		}),
		remove: config(func(d *tomlDocument) error {
			return errors.Join(d.removeItem(h.State, codexWritable()...), c.distrust(h, d))
		}),
	}}
}

// trust lists gshell's hooks as trusted, under their places in hooks.json.
func (codex) trust(h Host, config *tomlDocument, path string, entries []jsonEntry) error {
	text, err := readText(path)
	if err != nil {
		return err
	}
	text, _ = plainText(text)
	hooks, err := parseJSON(text)
	if err != nil {
		return err
	}
	switches := [][]string{{"features", "hooks"}, {"features", "codex_hooks"}}
	for i, k := range codexHooks() {
		if err := hooks.add(entries[i], nil); err != nil {
			return err
		}
		groups := hooks.find([]string{"hooks", k.event}).Value.(*hujson.Array).Elements
		place := slices.IndexFunc(groups, func(v hujson.Value) bool { return entries[i].owns(&v) })
		name := fmt.Sprintf("%s:%s:%d:0", path, k.label, place)
		switches = append(switches, []string{"hooks", "state", name, "enabled"})
		if key := []string{"hooks", "state", name, "trusted_hash"}; !slices.Contains(config.strings(key...), k.hash(h)) {
			if err := config.set(toJSON(k.hash(h)), key...); err != nil {
				return err
			}
		}
	}
	for _, key := range switches {
		if line := config.find(key...); line != nil && strings.HasPrefix(config.text[line.value:], "false") {
			return errHooksOff(tomlKey(key), "false")
		}
	}
	return nil
}

func (codex) distrust(h Host, config *tomlDocument) error {
	for _, line := range config.lines {
		if len(line.items) == 1 && slices.ContainsFunc(codexHooks(), func(k codexHook) bool { return k.hash(h) == line.items[0].text }) {
			if err := config.unset(line.key...); err != nil {
				return err
			}
		}
	}
	return nil
}

func (c codex) launch(h Host, l *Launch) error {
	text, err := readText(c.dir(h) + "/config.toml")
	if err != nil {
		return err
	}
	text, _ = plainText(text)
	config, err := parseTOML(text)
	if err != nil {
		return fmt.Errorf("%s/config.toml: %w", c.dir(h), err)
	}
	overrides := []string{
		"features.hooks=true",
		tomlKey(codexWritable()) + "=" + toJSON(append(config.strings(codexWritable()...), h.State)),
	}
	var trusted []string
	for _, k := range codexHooks() {
		group := fmt.Sprintf(`hooks=[{type="command",command=%s,timeout=%d}]`, toJSON(h.hookLine(c)), hookSeconds)
		if k.matcher != "" {
			group += ",matcher=" + toJSON(k.matcher)
		}
		overrides = append(overrides, fmt.Sprintf("hooks.%s=[{%s}]", k.event, group))
		trusted = append(trusted, fmt.Sprintf(`"/<session-flags>/config.toml:%s:0:0"={trusted_hash=%q}`, k.label, k.hash(h)))
	}
	for _, override := range append(overrides, "hooks.state={"+strings.Join(trusted, ",")+"}") {
		l.options("-c", override)
	}
	return nil
}

func (codex) decode(h Host, data []byte) (*Event, error) {
	e, input, err := decodeCommandHook(data)
	switch command := input.text("command"); e.tool {
	case "Bash":
		if isLonePatch(command) {
			break // it comes again, as apply_patch
		}
		if e.commands = []string{command}; strings.Contains(command, "apply_patch") {
			e.patch(h, command)
		}
	case "apply_patch":
		e.patch(h, command)
	case "view_image":
		e.touch(h, scan.Read, input.text("path"))
	}
	if e.subagent != "" {
		e.transcript, e.childLog = "", e.transcript
	}
	return e, err
}

// isLonePatch is true of a command that Codex carries out itself, as a file edit.
// Should it reach a shell after all, nothing in it expands.
func isLonePatch(command string) bool {
	list := statements(command)
	if len(list) != 1 {
		return false
	}
	patch := list[0]
	if both, ok := patch.Cmd.(*syntax.BinaryCmd); ok && both.Op == syntax.AndStmt {
		if cd := literalWords(both.X); len(cd) != 2 || cd[0] != "cd" || len(both.X.Redirs) > 0 {
			return false
		}
		patch = both.Y
	}
	if len(patch.Redirs) != 1 || !slices.Equal(literalWords(patch), []string{"apply_patch"}) {
		return false
	}
	input := patch.Redirs[0]
	return input.Op == syntax.Hdoc && input.Hdoc != nil && input.Hdoc.Lit() != ""
}

// encode has to say "allow" for Codex to take new input. Its own approvals still follow.
func (codex) encode(e *Event, r Reply) object {
	return preToolUseOutput(r, func() object {
		return object{"permissionDecision": "allow", "updatedInput": e.with(object{"command": r.commands[0]})}
	})
}

func (codex) example(sessionID, dir, command string) object {
	return commandHookExample(sessionID, dir, "Bash", command)
}

func (codex) transcript(r io.Reader) ([]review.Entry, error) {
	type line struct {
		Payload struct {
			Type, Role, Name, Input string
			Arguments               json.RawMessage
			Content, Output         blocks
			Item                    struct {
				Type    string
				Content blocks
			}
		}
	}
	var t entries
	err := eachLine(r, func(l line) {
		switch p := l.Payload; {
		case p.Item.Type == "UserMessage":
			t.add(review.User, p.Item.Content.text())
		case p.Type == "message" && p.Role == "assistant":
			t.add(review.Assistant, p.Content.text())
		case p.Type == "function_call" || p.Type == "custom_tool_call":
			t.add(review.ToolCall, p.Name+" "+p.Input+strings.Join(stringsOf(p.Arguments), ""))
		case strings.HasSuffix(p.Type, "_call_output"):
			t.add(review.ToolResult, p.Output.text())
		}
	})
	return t, err
}

// unwrapCodex is for where gshell is Codex's own shell too, as it is under gshell
// run for a user of fish. The wrapper ends by handing the rewritten command to a new shell.
func unwrapCodex(script string) Wrapper {
	if _, end, ok := strings.Cut(script, "\nexec "); ok {
		if list := statements(end); len(list) == 1 && len(list[0].Redirs) == 0 {
			if words := literalWords(list[0]); len(words) == 3 && strings.HasPrefix(words[2], session.IDVariable+"=") {
				return Wrapper{Text: words[2], Wrapped: true}
			}
		}
	}
	return Wrapper{Text: script}
}
