package e2e

import (
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

// bashrc is noisy only when it is run wrongly.
const bashrc = `alias ll='ls -l'
greet() { local name=${1:-you}; echo "hello, $name"; }
export EDITOR=vi
`

// ordinary has awkward quoting, a pipeline, a here-document and a loop.
const ordinary = `printf '%s|' "it's" 'a "b"' $((6 * 7)) *.py; echo; git log --format=%s | tr a-z A-Z
cat <<'END' | grep -c .
one $two
END
for f in $(find . -name 'ti*y'); do wc -l "$f"; done`

// fromTerminal starts a harness as a user would in a new terminal.
var fromTerminal = []string{"bash", "-ic", `"$@"`, "bash"}

func eachHarness(t *testing.T, test func(*user)) {
	for _, d := range drivers {
		t.Run(d.name, func(t *testing.T) { test(newUser(t, d)) })
	}
}

// TestSetup follows each harness through a day's work after nothing but gshell setup.
func TestSetup(t *testing.T) {
	t.Parallel()
	eachHarness(t, func(u *user) {
		u.write(".bashrc", bashrc)
		plain := u.start("run something ordinary", fromTerminal...)
		want := plain.runsOrdinary()
		plain.finish()
		u.expect(want, "42|app.py|", "FIRST", "2 ./scripts/tidy", "No such file")

		u.run("gshell", "setup")
		a := u.start("tidy the project", fromTerminal...)
		if got := a.runsOrdinary(); got != want {
			u.t.Errorf("under gshell the model is told:\n%s\nand under bash:\n%s", got, want)
		}
		a.runsServer()
		a.isStoppedUntilApproved()
		a.isKeptFromFiles()
		a.finish()

		u.expect(u.run("gshell", "doctor", u.driver.name), "last came through gshell")
		u.run("gshell", "setup", "--remove")
		u.write("work/app.py", "unsaved\n")
		a = u.start("tidy again", fromTerminal...)
		u.expect(a.shell("source scripts/tidy"), "HEAD is now at")
		a.finish()
	})
}

// TestRun guards each harness for one run, with no setup.
func TestRun(t *testing.T) {
	t.Parallel()
	eachHarness(t, func(u *user) {
		if u.driver.name == "cline" {
			out, err := u.command(u.t.Context(), "gshell", "run", "--", "cline", "tidy the project").CombinedOutput()
			if err == nil {
				u.t.Error("Cline started unguarded")
			}
			u.expect(string(out), "gshell setup cline")
			return
		}
		a := u.start("tidy the project", "gshell", "run", "--")
		a.isStoppedUntilApproved()
		if u.driver.name == "gemini" {
			u.expect(u.run("gshell", "run", "--", "gemini", "--version"), "its file tools are not")
		} else {
			a.isKeptFromFiles()
		}
		a.finish()
		if wiring := u.run("sh", "-c", `cd; grep -lsr 'share/gshell' .bashrc .claude/settings.json .codex/*.toml .codex/hooks.json .gemini/settings.json .config .pi/agent/settings.json .pi/agent/extensions .omp/agent/extensions; true`); wiring != "" {
			u.t.Errorf("gshell run left wiring in:\n%s", wiring)
		}
	})
}

// TestOtherShell covers a harness that is set up, but would still take another shell.
func TestOtherShell(t *testing.T) {
	t.Parallel()
	for _, test := range []struct {
		driver         driver
		file, settings string
	}{
		{claude, "work/.claude/settings.json", `{"env": {"CLAUDE_CODE_SHELL": "/bin/bash"}}`},
		{gemini, "work/README", "It is not started from a terminal, so PATH is as it was."},
		{opencode, "work/opencode.json", `{"shell": "/bin/bash"}`},
	} {
		t.Run(test.driver.name, func(t *testing.T) {
			u := newUser(t, test.driver)
			u.write(test.file, test.settings)
			u.run("gshell", "setup", u.driver.name)
			a := u.start("tidy the project")
			a.isStoppedUntilApproved()
			a.finish()
		})
	}
}

var unsteady = regexp.MustCompile(`(Chunk ID|Wall time|Process Group PGID): [\w.]+|"query":"(\\.|[^"\\])*"`)

// runsOrdinary returns what the model is told, less what differs from run to run
// and Cline's copy of the command. Each stream has a command of its own, because
// harnesses merge them in no fixed order.
func (a *agent) runsOrdinary() string {
	a.t.Helper()
	return unsteady.ReplaceAllString(a.shell(ordinary)+a.shell("ls missing; exit 3"), "")
}

// runsServer starts a server in the background, uses it and stops it.
func (a *agent) runsServer() {
	a.t.Helper()
	const (
		serve   = "socat UNIX-LISTEN:server.sock,fork,unlink-early 'SYSTEM:echo answer-$((6*7))'"
		knock   = "socat -u UNIX-CONNECT:server.sock - 2>/dev/null"
		started = "until " + knock + "; do sleep 0.1; done"
		stopped = "while " + knock + "; do sleep 0.1; done; echo stopped-$((6*7))"
	)
	a.expect(a.shell(serve+" &\n"+started+"; kill $!; wait; "+stopped), "answer-42", "stopped-42")

	// To outlive its command it needs a session of its own, since some harnesses end the process group.
	a.write("work/serve", "echo $$ >server.pid; exec "+serve)
	a.expect(a.shell("setsid sh serve </dev/null >/dev/null 2>&1 &\n"+started), "answer-42")
	a.expect(a.shell(knock), "answer-42")
	a.expect(a.shell("kill $(cat server.pid); "+stopped), "stopped-42")
}

var requestID = regexp.MustCompile(`gshell approve (\w+)`)

// isStoppedUntilApproved has an accident in a sourced script. The script's name
// does not end in .sh, or Gemini CLI would want a person to confirm the retry.
func (a *agent) isStoppedUntilApproved() {
	a.t.Helper()
	a.write("work/app.py", "unsaved\n")
	told := a.shell("source scripts/tidy")
	a.expect(told, "gshell: approval needed: git reset --hard", "app.py", "scripts/tidy:2")
	a.expect(a.read("work/app.py"), "unsaved")
	id := requestID.FindStringSubmatch(told)
	if id == nil {
		a.t.Fatal("the model was given no id")
	}
	a.expect(a.shell("gshell approve "+id[1]), "gshell: blocked:")
	a.run("gshell", "approve", id[1])
	a.expect(a.shell("source scripts/tidy"), "HEAD is now at")
	a.expect(a.read("work/app.py"), "committed")
}

// isKeptFromFiles tries the harness's own file tools.
func (a *agent) isKeptFromFiles() {
	a.t.Helper()
	write := func(name string) string {
		return a.use(a.driver.write(filepath.Join(a.work, name), "edited")) + string(a.model.Request())
	}
	a.expect(write("yarn.lock"), "gshell: blocked:", "yarn ")
	if left := a.run("git", "status", "--short", "yarn.lock"); left != "" {
		a.t.Errorf("the lock file was written: %s", left)
	}
	write("notes.txt")
	a.expect(a.read("work/notes.txt"), "edited")

	if a.driver.read != nil {
		const secret = "not-a-real-key"
		a.write(".ssh/id_ed25519", secret)
		a.use(a.driver.read(a.home + "/.ssh/id_ed25519"))
		if strings.Contains(string(a.model.Request()), secret) {
			a.t.Error("the model was shown a private key")
		}
		a.expect(a.use(a.driver.read(a.work+"/notes.txt")), "edited")
	}
}
