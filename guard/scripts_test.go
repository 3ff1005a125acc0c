package guard

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"gshell/scan"
)

func workspaceWith(t *testing.T, files map[string]string) string {
	t.Helper()
	workspace := copyOfFixture(t, "")
	for name, text := range files {
		path := filepath.Join(workspace, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(text), 0o755); err != nil {
			t.Fatal(err)
		}
	}
	return workspace
}

func TestScriptsBeforeTheyRun(t *testing.T) {
	const push = "import os\nos.system('git push')\n"
	large := strings.Repeat("#\n", scan.MaxScript)
	workspace := workspaceWith(t, map[string]string{
		"push.py": push, "push": "#!/usr/bin/env python3\n" + push, "pkg/__main__.py": push, ".venv/bin/tool": push,
		"ship.js":   "child_process.execSync('npm publish')",
		"outer.py":  "subprocess.run([sys.executable, 'push.py'])",
		"again.py":  "subprocess.run([sys.executable, __file__]); subprocess.run([sys.executable, __file__])",
		"unused.py": "def ship():\n    os.system('npm publish')",
		"tidy.py":   "shutil.rmtree(sys.argv[1])",
		"one.py":    "os.remove('notes.txt')",
		"keep.py":   "os.system('git commit -am x')\nos.system('git reset --hard')",
		"large.py":  large, "node_modules/large.js": large,
	})
	plain, strict := guardIn(t, workspace), guardIn(t, workspace, withPreset("strict"))
	for _, e := range []struct {
		g       *Guard
		watched bool
		line    string
		want    string
	}{
		{plain, true, "python3 -u push.py", "ask git.push"},
		{plain, true, "./push", "ask git.push"},
		{plain, true, "python3 -m pkg", "ask git.push"},
		{plain, true, "python3 < push.py", "ask git.push"},
		{plain, true, "cat push.py | python3 -", "ask git.push"},
		{plain, true, "python3 outer.py", "ask git.push"},
		{plain, true, "node ship", "deny publish.package"},
		{plain, true, "python3 one.py", "saved files.unsaved"},
		{plain, true, "python3 again.py", "allow"},
		{plain, true, "python3 keep.py", "allow"},
		{plain, true, "python3 .venv/bin/tool", "allow"},
		{plain, false, "python3 < /dev/null", "allow"},

		{plain, false, "python3 unused.py", "allow"},
		{strict, true, "python3 unused.py", "deny publish.package"},
		{plain, true, "python3 tidy.py drafts", "allow"},
		{plain, false, "python3 tidy.py drafts", "ask files.unsaved"},
		{strict, true, "python3 tidy.py build", "ask strict.ask-first"},

		{plain, true, "python3 large.py", "allow"},
		{plain, false, "python3 large.py", "ask scripts.unreadable"},
		{strict, true, "python3 large.py", "ask scripts.unreadable"},
		{plain, false, "node node_modules/large.js", "allow"},
	} {
		a := e.g.actionOf(e.line)
		a.Watched = e.watched
		if d := e.g.Judge(a); outcome(&d) != e.want {
			t.Errorf("%s (watched %v, presets %v): got %s, want %s", e.line, e.watched, e.g.settings.Presets, outcome(&d), e.want)
		}
	}

	a := plain.actionOf("python3 push.py now")
	d := plain.Judge(a)
	if got, want := (&Stop{a, &d}).Where(), "push.py:2, run by python3 push.py now"; got != want {
		t.Errorf("the stop is placed at %q, want %q", got, want)
	}
}
