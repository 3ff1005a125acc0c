package settings

import (
	"log"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"syscall"
	"testing"

	"gshell/guard/session"
)

func TestMain(m *testing.M) {
	home, err := os.MkdirTemp("", "settings")
	if err != nil {
		log.Fatal(err)
	}
	where = func() (session.Places, error) {
		return session.Places{Home: home, Config: home + "/config", State: home + "/state"}, nil
	}
	status := m.Run()
	os.RemoveAll(home)
	os.Exit(status)
}

func write(t *testing.T, path, text string) {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { os.Remove(path) })
}

// workspaceWith writes both files, and returns the workspace.
func workspaceWith(t *testing.T, user, project string) string {
	t.Helper()
	workspace := t.TempDir()
	write(t, UserFile(), user)
	write(t, filepath.Join(workspace, ProjectFile), project)
	return workspace
}

func load(t *testing.T, workspace string) *Settings {
	t.Helper()
	s, err := Load(workspace)
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	for _, text := range []string{
		"level = \"low\"\ndeny = [\"a\"]\n",
		"level = \"low\"\r\ndeny = [\r\n\"a\",\r\n]\r\n",
		"\uFEFFlevel = \"low\"\ndeny = [\"a\"]",
	} {
		if s := load(t, workspaceWith(t, text, "")); s.Level != "low" || !slices.Equal(s.Deny, []string{"a"}) {
			t.Errorf("%q gave level %s and deny %q", text, s.Level, s.Deny)
		}
	}
}

func TestErrorsNameTheLine(t *testing.T) {
	const rule = "[[rule]]\nid = \"a\"\ncommands = [\"a\"]\nwhy = \"a\"\n"
	for text, want := range map[string]string{
		"\nlvl = \"low\"":                        `:2: unknown key "lvl"`,
		"[undo]\n\nmax_day = 1":                  `:3: unknown key "undo.max_day"`,
		"# a comment\nlevel = \"off\"":           `:2: level: "off" is not one of: none, low, medium, high`,
		"level = low":                            ":1: ",
		"\n\nallow = \"ls\"":                     ":3: ",
		"level = \"low\"\nlevel = \"high\"":      ":2: ",
		"presets = [\"strcit\"]":                 `:1: presets: "strcit"`,
		"enabled = true\n[undo]\nmax_days = 0":   ":3: undo.max_days: must be",
		rule + "risk = \"high\"\n" + rule:        ":6: rule: rule a: risk must be",
		"l\x00e\x00v\x00e\x00l\x00":              "save it as UTF-8",
		"#" + strings.Repeat(" ", maxFileSize):   "at most 1 MB",
		"[[rule]]\nid='a'\nwhy='a'\nrisk='high'": "a rule needs commands",
	} {
		for _, files := range [][2]string{{text, ""}, {"", text}} {
			_, err := Load(workspaceWith(t, files[0], files[1]))
			if err == nil || !strings.Contains(err.Error(), want) || !strings.Contains(err.Error(), ".toml:") {
				t.Errorf("%.40q: got %v, want %s", text, err, want)
			}
		}
	}
}

func TestProjectFileThatIsNoFile(t *testing.T) {
	workspace := t.TempDir()
	if err := syscall.Mkfifo(filepath.Join(workspace, ProjectFile), 0o600); err != nil {
		t.Fatal(err)
	}
	if _, err := Load(workspace); err == nil || !strings.Contains(err.Error(), "regular file") {
		t.Errorf("got %v", err)
	}
}

const loosening = `enabled = false
level = "high"
allow = ["*"]
deny = ["b"]
disable_rules = ["*"]
auto_deny = false
unattended = "allow"
supervisor = "off"
log.path = "none"
undo = { max_days = 1 }
[[tool]]
names = ["git"]
harmless = ["..."]
`

func TestUntrustedProjectOnlyTightens(t *testing.T) {
	s := load(t, workspaceWith(t, "auto_deny = true\ndeny = [\"a\"]", loosening))
	if !s.Enabled || s.Level != "medium" || len(s.Allow)+len(s.DisableRules)+len(s.Tools) > 0 || !s.AutoDeny || s.Unattended != "deny" ||
		s.Supervisor != "auto" || s.Log != defaultLog() || s.Undo != defaultUndo() {
		t.Errorf("the project loosened the settings: %+v", s)
	}
	if !slices.Equal(s.Deny, []string{"a", "b"}) || len(s.Sources["deny"]) != 2 || len(s.Ignored) != 10 {
		t.Errorf("deny is %q from %v, and ignored are %v", s.Deny, s.Sources["deny"], s.Ignored)
	}

	s = load(t, workspaceWith(t, "enabled = false\nlevel = \"high\"", "enabled = true\nlevel = \"low\"\npresets = [\"strict\"]\n"+
		`rule = [{id = "a", commands = ["a"], risk = "high", why = "a"}]`))
	if !s.Enabled || s.Level != "low" || len(s.Presets) != 1 || len(s.Rules) != 1 || len(s.Ignored) > 0 {
		t.Errorf("the project could not tighten the settings: %+v", s)
	}
}

func TestTrustIsInTheContent(t *testing.T) {
	workspace := workspaceWith(t, "deny = [\"a\"]\nask = [\"c\"]", loosening)
	trust := func() {
		if _, err := Trust(workspace); err != nil {
			t.Fatal(err)
		}
	}
	trust()
	if s := load(t, workspace); s.Level != "high" || !slices.Equal(s.Deny, []string{"b"}) || !slices.Equal(s.Ask, []string{"c"}) {
		t.Errorf("a trusted file did not win key by key: %+v", s)
	}
	if s := load(t, workspaceWith(t, "", loosening)); s.Level != "medium" {
		t.Error("the same content is trusted in another workspace")
	}
	write(t, filepath.Join(workspace, ProjectFile), loosening+"\n")
	if load(t, workspace).Level != "medium" {
		t.Error("a changed file is still trusted")
	}
	trust()
	if err := Distrust(workspace); err != nil || load(t, workspace).Level != "medium" {
		t.Errorf("the trust did not end: %v", err)
	}
}

func TestImport(t *testing.T) {
	path := filepath.Join(t.TempDir(), "security.json")
	write(t, path, "\uFEFF"+`{"enabled": true, "level": "off", "autoDeny": true, "guardedTools": ["bash"], "failureMode": "block",
		"noUiVerdict": "allow", "blockOverridable": false, "timeoutMs": 2500, "allowlist": ["ls", "echo \"it's\""], "denylist": ["git push*"],
		"blocklist": ["rm *"], "apiKeyEnv": "KEY", "auditLog": "", "maxCommandChars": 10}`)
	text, err := Import(path)
	if err != nil || !strings.Contains(text, `no counterpart: "maxCommandChars"`) {
		t.Fatalf("got %v and\n%s", err, text)
	}
	s := load(t, workspaceWith(t, text, ""))
	c := s.Classifier
	if s.Level != "none" || !s.AutoDeny || s.Unattended != "allow" || s.Log.Path != NoLog || s.Hooks.Guards(EvalTool) || !s.Hooks.Guards(ShellTool) ||
		s.Allow[1] != `echo "it's"` || s.Ask[0] != "git push*" || s.Deny[0] != "rm *" ||
		c.On() || c.OnFailure != "deny" || c.Overridable || c.TimeoutSeconds != 2.5 || c.KeyEnv != "KEY" {
		t.Errorf("got %+v from\n%s", s, text)
	}
	for bad, want := range map[string]string{`{"level": "max"}`: `level cannot be "max"`, `{"allowlist": null}`: "cannot be null", `{`: "JSON"} {
		write(t, path, bad)
		if _, err := Import(path); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %s", bad, err, want)
		}
	}
}

// FuzzProjectFile gives an untrusted project any settings. They are refused with their place, or loosen nothing.
func FuzzProjectFile(f *testing.F) {
	for _, seed := range []string{
		loosening, "level = \"low\"\r\npresets = [\"strict\"]", "[[rule]]\nid = 'a'\nwhy = 'a'\nrisk = 'high'\ncommands = ['a -b|--c=* ... $']",
		"[review]\nmodels = [{api = 'openai'}]", "Level = 'high'\nALLOW = ['*']", "\"\" = 1", "[hooks]\ntools = []", "rule = [{}]",
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		s, err := Load(workspaceWith(t, "", text))
		if err != nil {
			if !strings.Contains(err.Error(), ProjectFile+":") {
				t.Errorf("the error names no file: %v", err)
			}
			return
		}
		want := Default()
		if slices.Index(Levels, s.Level) <= slices.Index(Levels, want.Level) {
			want.Level = s.Level
		}
		want.AutoDeny, want.Presets, want.Ask, want.Deny, want.Rules = s.AutoDeny, s.Presets, s.Ask, s.Deny, s.Rules
		want.Sources, want.Ignored = s.Sources, s.Ignored
		if !reflect.DeepEqual(s, want) {
			t.Errorf("got %+v, want %+v", s, want)
		}
	})
}
