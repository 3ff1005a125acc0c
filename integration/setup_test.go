package integration

import (
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"gshell/guard/session"
)

// newHost makes a home that holds files, with a space and a quote in its name.
func newHost(t testing.TB, files map[string]string) Host {
	t.Helper()
	dir, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	home := dir + "/it's home"
	for name, text := range files {
		if err := writeFile(filepath.Join(home, name), text, 0o644); err != nil {
			t.Fatal(err)
		}
	}
	places := session.Places{Home: home, Config: home + "/.config/gshell", State: home + "/.local/state/gshell"}
	return Host{places, func(name string) string { return map[string]string{"SHELL": "/bin/bash"}[name] }}
}

// contents returns the user's files in the home.
func contents(h Host) map[string]string {
	files := map[string]string{}
	_ = filepath.WalkDir(h.Home, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() && !strings.HasPrefix(path, h.data()) {
			files[strings.TrimPrefix(path, h.Home+"/")], _ = readText(path)
		}
		return nil
	})
	return files
}

func wire(h Host, a Adapter, remove bool) error {
	changes, err := Plan(h, a, remove)
	if err != nil {
		return err
	}
	return Apply(h, changes)
}

func mustWire(t *testing.T, h Host, a Adapter, remove bool) {
	t.Helper()
	if err := wire(h, a, remove); err != nil {
		t.Fatalf("%s: %v", a.Name(), err)
	}
}

var usersFiles = map[string]string{
	".claude/settings.json": `{
    "env": {
        "CLAUDE_CODE_SHELL": "/bin/zsh",
        "TZ": "UTC"
    },
    "hooks": {
        "PreToolUse": [
            {"matcher": "Bash", "hooks": [{"type": "command", "command": "lint && echo <ok>"}]}
        ]
    },
    "number": 1.50e3
}
`,
	".codex/hooks.json": `{"hooks": {"PreToolUse": [{"hooks": [{"type": "command", "command": "mine"}]}]}}` + "\n",
	".codex/config.toml": `# mine
model = "m" # the model
notes = """
[sandbox_workspace_write]
"""

[sandbox_workspace_write]
writable_roots = [
  "/data", # big
]

[projects."/work"]
trust_level = "trusted"
`,
	".gemini/settings.json": "{\n\t// mine\n\t\"ui\": {\"theme\": \"dark\"} // last\n}\n",
	".bashrc":               "alias gemini='gemini --yolo'\n",
	".config/opencode/opencode.jsonc": `/* top */
{
  "model": "m", // trailing commas
}
`,
	".pi/agent/settings.json":  `{"shellPath": "~/bin/zsh"}` + "\n",
	".cline/hooks/PreToolUse":  "#!/bin/sh\n",
	".omp/agent/extensions/my": "// mine\n",
}

func TestSetupThenRemove(t *testing.T) {
	for name, save := range map[string]func(string) string{
		"plain":           func(text string) string { return text },
		"CRLF":            func(text string) string { return strings.ReplaceAll(text, "\n", "\r\n") },
		"byte-order mark": func(text string) string { return "\ufeff" + text },
		"no files":        nil,
	} {
		t.Run(name, func(t *testing.T) {
			before := map[string]string{}
			for file, text := range usersFiles {
				if save != nil {
					before[file] = save(text)
				}
			}
			h := newHost(t, before)
			for _, a := range Adapters() {
				if Wired(h, a) {
					t.Errorf("%s counts as wired before setup", a.Name())
				}
				if mustWire(t, h, a, false); !Wired(h, a) {
					t.Errorf("a second setup of %s would change more", a.Name())
				}
			}
			for file, text := range contents(h) {
				if name == "CRLF" && before[file] != "" && strings.Count(text, "\n") != strings.Count(text, "\r\n") {
					t.Errorf("%s has mixed line ends", file)
				}
			}
			for _, a := range Adapters() {
				mustWire(t, h, a, true)
			}
			after := contents(h)
			for _, file := range slices.Concat(slices.Collect(maps.Keys(before)), slices.Collect(maps.Keys(after))) {
				if text, left := after[file]; text != before[file] || text == "" && left {
					t.Errorf("%s was:\n%s\nand is:\n%s", file, before[file], text)
				}
			}
		})
	}
}

func TestSetupKeepsLayout(t *testing.T) {
	h := newHost(t, usersFiles)
	mustWire(t, h, opencode{}, false)
	want := "/* top */\n{\n  \"model\": \"m\", // trailing commas\n  \"shell\": " + toJSON(h.Shell()) + ",\n}\n"
	if got := contents(h)[".config/opencode/opencode.jsonc"]; got != want {
		t.Errorf("got:\n%s\nwant:\n%s", got, want)
	}
}

func TestCodexSettings(t *testing.T) {
	for _, text := range []string{
		"", "model = 'm'", "[sandbox_workspace_write]", "[sandbox_workspace_write] # mine\n[tui]\n",
		"sandbox_workspace_write.network_access = true\n[tui]\n", "[sandbox_workspace_write]\n'writable_roots' = []",
		"[hooks.state]\nother = { trusted_hash = 'x' }\n", "[[skills.config]]\npath = 'a'\n",
	} {
		h := newHost(t, map[string]string{".codex/config.toml": text, ".codex/hooks.json": usersFiles[".codex/hooks.json"]})
		mustWire(t, h, codex{}, false)
		d, err := parseTOML(contents(h)[".codex/config.toml"])
		if err != nil {
			t.Fatal(err)
		}
		// The user's own hook comes first.
		trusted := d.strings("hooks", "state", h.Home+"/.codex/hooks.json:pre_tool_use:1:0", "trusted_hash")
		if !slices.Equal(d.strings(codexWritable()...), []string{h.State}) || len(trusted) != 1 {
			t.Errorf("%q became:\n%s", text, d.text)
		}
		mustWire(t, h, codex{}, true)
		if left := contents(h)[".codex/config.toml"]; strings.Contains(left, "gshell") || strings.Contains(left, "sha256") {
			t.Errorf("%q is left as:\n%s", text, left)
		}
	}
}

func TestSetupLeavesAlone(t *testing.T) {
	for _, test := range []struct {
		adapter          Adapter
		file, text, want string
	}{
		{claude{}, ".claude/settings.json", "{\n\"env\": {", "line 2"},
		{claude{}, ".claude/settings.json", "[]", "not a JSON object"},
		{claude{}, ".claude/settings.json", `{"env": 1}`, "env is not an object"},
		{claude{}, ".claude/settings.json", `{"hooks": {"PreToolUse": {}}}`, "hooks.PreToolUse is not a list"},
		{claude{}, ".claude/settings.json", `{"disableAllHooks": true}`, "disableAllHooks is true"},
		{claude{}, ".claude/settings.json", "\xff\xfe{\x00}\x00", "UTF-16"},
		{gemini{}, ".gemini/settings.json", `{"hooksConfig": {"enabled": false}}`, "hooksConfig.enabled is false"},
		{codex{}, ".codex/config.toml", "a = 1\nb = ", "line 2"},
		{codex{}, ".codex/config.toml", "a = 1\na = 2", "not valid TOML"},
		{codex{}, ".codex/config.toml", "[features]\nhooks = false", "features.hooks is false"},
		{codex{}, ".codex/config.toml", "sandbox_workspace_write = { network_access = true }", "inline table"},
		{pi{}, ".pi/agent/extensions/gshell.js", "// mine", "gshell did not write this file"},
	} {
		files := map[string]string{test.file: test.text}
		h := newHost(t, files)
		err := wire(h, test.adapter, false)
		if err == nil || !strings.Contains(err.Error(), test.file) || !strings.Contains(err.Error(), test.want) {
			t.Errorf("%q: got %v, want %q", test.text, err, test.want)
		}
		if !maps.Equal(contents(h), files) {
			t.Errorf("%q: the home now holds %q", test.text, contents(h))
		}
	}
}

func TestSetupKeepsLinkAndMode(t *testing.T) {
	h := newHost(t, map[string]string{"dotfiles/claude.json": "{}", ".claude/history": ""})
	target, link := h.Home+"/dotfiles/claude.json", h.Home+"/.claude/settings.json"
	if err := os.Symlink(target, link); err != nil {
		t.Fatal(err)
	}
	before, _ := os.Stat(target)
	for _, remove := range []bool{false, true} {
		mustWire(t, h, claude{}, remove)
		after, err := os.Stat(target)
		if to, _ := os.Readlink(link); to != target || err != nil || after.Mode() != before.Mode() || Wired(h, claude{}) == remove {
			t.Errorf("remove=%v: the link leads to %q, which is %v, %v", remove, to, after, err)
		}
		if text := contents(h)["dotfiles/claude.json"]; remove && text != "{}" {
			t.Errorf("the linked file holds %q", text)
		}
	}
}

func TestSetupReplacesOldWiring(t *testing.T) {
	h := newHost(t, nil)
	moved := Host{h.Places, func(name string) string { return map[string]string{"XDG_DATA_HOME": h.Home + "/old"}[name] }}
	mustWire(t, moved, claude{}, false)
	mustWire(t, h, claude{}, false)
	if text := contents(h)[".claude/settings.json"]; strings.Contains(text, "/old/") || strings.Count(text, " hook claude") != 2 {
		t.Errorf("got:\n%s", text)
	}
}

// FuzzSettings checks that whatever setup accepts is wired in one go, and can be unwired.
func FuzzSettings(f *testing.F) {
	for _, text := range usersFiles {
		f.Add(text)
	}
	h := newHost(f, nil)
	edits := []edit{claude{}.settings(h), codex{}.wiring(h)[1]}
	f.Fuzz(func(t *testing.T, text string) {
		for _, e := range edits {
			displaced := values{}
			once, err := e.add(text, displaced)
			if err != nil {
				continue
			}
			if twice, err := e.add(once, displaced); err != nil || twice != once {
				t.Fatalf("%q became %q, and then %q, %v", text, once, twice, err)
			}
			removed, err := e.remove(once, displaced)
			if err == nil {
				_, err = e.add(removed, displaced)
			}
			if err != nil || strings.Contains(removed, "home/") && !strings.Contains(text, "home/") {
				t.Fatalf("%q became %q, and then %q, %v", text, once, removed, err)
			}
		}
	})
}
