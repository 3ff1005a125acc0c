package guard

import (
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"gshell/guard/session"
	"gshell/guard/settings"
	"gshell/scan"
)

// TestMain gives the tests a home of their own.
func TestMain(m *testing.M) {
	top, err := os.MkdirTemp("", "guard")
	if err == nil {
		top, err = filepath.EvalSymlinks(top)
	}
	if err != nil {
		log.Fatal(err)
	}
	path := os.Getenv("PATH")
	os.Clearenv()
	for name, value := range map[string]string{"HOME": top + "/home", "PATH": path, "GIT_CONFIG_NOSYSTEM": "1"} {
		os.Setenv(name, value)
	}
	status := m.Run()
	os.RemoveAll(top)
	os.Exit(status)
}

// A developer's home. The workspace holds one of each kind of file: committed,
// modified, untracked, ignored but precious, and disposable.
const homeScript = `
put() { for f; do mkdir -p "$(dirname "$f")"; echo "content of $f" >"$f"; done; }
mkdir -p ~ && cd
put .ssh/id_ed25519 .ssh/authorized_keys .aws/credentials .bashrc Documents/thesis.md code/other/main.py
git config --global user.name Test
git config --global user.email test@example.invalid
git init -qb main code/app && cd code/app
put README.md src/app.py src/util.py docs/guide.md Cargo.toml Cargo.lock package.json package-lock.json
printf '%s\n' node_modules/ build/ __pycache__/ .env data/ >.gitignore
git add . && git commit -qm first
git branch merged
git commit -qm second --allow-empty
git switch -qc wip && put wip.py && git add . && git commit -qm unmerged && git switch -q main
git switch -qc with-data && put data/app.sqlite && git add -f data && git commit -qm data && git switch -q main
echo stashed >>src/util.py && git stash -q
echo work >>src/app.py
put notes.txt drafts/a.md drafts/b.md data/app.sqlite node_modules/left/index.js build/out.o __pycache__/app.pyc
printf '%s\n' '# local' DATABASE=kept-private PORT=3000 API_KEY=abcdef123456 >.env
mkdir data/site && echo TOKEN=abcdef123456 >data/site/.env
`

var buildHome = sync.OnceValues(func() ([]byte, error) { return exec.Command("sh", "-ec", homeScript).CombinedOutput() })

// fixtureGuard returns a guard for the fixture's workspace, which tests share and must not change.
func fixtureGuard(t testing.TB, change ...func(*settings.Settings)) *Guard {
	t.Helper()
	if out, err := buildHome(); err != nil {
		t.Fatalf("building the fixture: %v\n%s", err, out)
	}
	return guardIn(t, filepath.Join(os.Getenv("HOME"), "code", "app"), change...)
}

// guardIn returns a guard whose session begins now.
func guardIn(t testing.TB, workspace string, change ...func(*settings.Settings)) *Guard {
	t.Helper()
	s := settings.Default()
	s.Log.Path = settings.NoLog
	for _, apply := range change {
		apply(s)
	}
	home := os.Getenv("HOME")
	places := session.Places{Home: home, Config: home + "/.config/gshell", State: home + "/.local/state/gshell"}
	g, err := newAt(places, func() (none time.Time) { return none }, Options{Session: &session.Session{ID: "test", Workspace: workspace, Started: time.Now()}, Settings: s})
	if err != nil {
		t.Fatal(err)
	}
	return g
}

// copyOfFixture returns a workspace like the fixture's, after running a script in it.
func copyOfFixture(t testing.TB, script string) string {
	t.Helper()
	original := fixtureGuard(t).session.Workspace
	workspace, err := os.MkdirTemp(filepath.Dir(original), "copy")
	if err != nil {
		t.Fatal(err)
	}
	runScript(t, workspace, "cp -a "+scan.Quote([]string{original + "/."})+" .\n"+script)
	return workspace
}

func runScript(t testing.TB, dir, script string) {
	t.Helper()
	cmd := exec.Command("sh", "-ec", script)
	cmd.Dir = dir
	if out, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("%s: %v\n%s", script, err, out)
	}
}

func (g *Guard) lineOf(text string) *Line {
	return &Line{Text: text, Dir: g.session.Workspace, Actor: Agent, Getenv: os.LookupEnv}
}

func (g *Guard) actionOf(text string) *Action {
	steps, _ := scan.ReadShell(text, scan.Start{Dir: g.session.Workspace, Getenv: os.LookupEnv, Glob: true})
	return &Action{Command: steps[len(steps)-1].Command, Actor: Agent}
}

// outcome sums up a decision as its verdict or "saved", and its rule.
func outcome(d *Decision) string {
	verdict := string(d.Verdict)
	if d.Verdict == Allow && !d.Losses.Empty() {
		verdict = "saved"
	}
	return strings.TrimSpace(verdict + " " + d.Rule)
}

func withPreset(name string) func(*settings.Settings) {
	return func(s *settings.Settings) { s.Presets = slices.Concat(s.Presets, []string{name}) }
}
