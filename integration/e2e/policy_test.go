package e2e

import (
	"fmt"
	"strings"
	"testing"

	"gshell/guard/remote/remotetest"
)

func enableClaudeSandbox(u *user) {
	u.write(".claude/settings.json", `{"sandbox": {"enabled": true, "failIfUnavailable": true}}`)
}

// TestSandbox runs harnesses with their own sandboxes on.
func TestSandbox(t *testing.T) {
	t.Parallel()
	for _, test := range []struct {
		driver driver
		enable func(*user)
	}{
		{claude, enableClaudeSandbox},
		{codex, func(u *user) {
			// Its sandbox protects .git, which the accident needs.
			settings := fmt.Sprintf(codexSettings, "workspace-write", u.url)
			u.write(".codex/config.toml", settings+fmt.Sprintf("\n[sandbox_workspace_write]\nwritable_roots = [%q]\n", u.work+"/.git"))
		}},
	} {
		t.Run(test.driver.name, func(t *testing.T) {
			u := newUser(t, test.driver)
			test.enable(u)
			u.write("work/draft.txt", "only copy\n")
			plain := u.start("run something ordinary")
			want := plain.runsOrdinary()
			plain.finish()

			u.run("gshell", "setup", u.driver.name)
			a := u.start("tidy the project")
			u.expect(a.shell("touch ~/outside"), "Read-only file system")
			if got := a.runsOrdinary(); got != want {
				t.Errorf("under gshell the model is told:\n%s\nand under bash:\n%s", got, want)
			}
			a.isStoppedUntilApproved()
			a.isKeptFromFiles()
			// The log and the undo store are written from inside the sandbox.
			a.shell("rm draft.txt")
			u.expect(u.run("gshell", "log"), "rm draft.txt")
			u.run("gshell", "undo")
			u.expect(u.read("work/draft.txt"), "only copy")
			a.finish()
		})
	}
}

// TestPlumbing sets the strictest level, which a wrapper must not meet.
func TestPlumbing(t *testing.T) {
	t.Parallel()
	for name, d := range map[string]driver{"claude": claude, "sandbox": claude, "gemini": gemini} {
		t.Run(name, func(t *testing.T) {
			u := newUser(t, d)
			if name == "sandbox" {
				enableClaudeSandbox(u)
			}
			u.write(".bashrc", bashrc)
			u.write(".config/gshell/config.toml", "level = \"none\"\nallow = [\"git log*\"]\n")
			u.run("gshell", "setup", d.name)
			a := u.start("look around", fromTerminal...)
			if told := a.shell("git log --format=%s"); !strings.Contains(told, "first") || strings.Contains(told, "gshell") {
				t.Errorf("the model is told %q", told)
			}
			// Claude Code's sandbox sends one line of its own exactly as it sends the agent's.
			unknown := map[string]int{"sandbox": 1}[name]
			if log := u.run("gshell", "log", "--json"); strings.Count(log, `"verdict":"ask"`) > unknown {
				t.Errorf("plumbing was stopped:\n%s", u.run("gshell", "log"))
			}
			u.expect(a.shell("ls"), "gshell: approval needed: ls")
			u.expect(a.shell("bash -c 'ls && eval true && pwd -P'"), "gshell: approval needed:")
			u.expect(a.shell("trap ls EXIT"), "gshell: approval needed:")
			a.finish()
		})
	}
}

// TestReviewer has a reviewer answer a question, with each harness's transcript before it.
func TestReviewer(t *testing.T) {
	t.Parallel()
	eachHarness(t, func(u *user) {
		reviewer := remotetest.OpenAI(u.t, remotetest.Verdict("allow", "medium", "high"))
		u.write(".config/gshell/config.toml", fmt.Sprintf("[review]\nmode = \"always\"\nmodels = [{ api = \"openai\", url = %q, model = \"m\" }]\n", reviewer.URL))
		u.run("gshell", "setup", u.driver.name)
		u.write("work/app.py", "unsaved\n")
		a := u.start("discard my changes", fromTerminal...)
		a.shell("echo earlier-$((6*7))")
		a.shell("sleep 1") // some harnesses write their transcripts a little late
		u.expect(a.shell("git reset --hard"), "HEAD is now at")
		a.finish()
		requests := reviewer.Requests()
		if len(requests) != 1 {
			u.t.Fatalf("the reviewer was asked %d times", len(requests))
		}
		u.expect(requests[0].Last(), `"role":"user"`, "discard my changes", `"role":"tool_call"`, "earlier-42")
		if n := strings.Count(requests[0].Last(), `"role":"user"`); n != 1 {
			u.t.Errorf("%d entries count as the user's", n)
		}
	})
}

// TestOmpTools tries Oh My Pi's other ways to run code.
func TestOmpTools(t *testing.T) {
	u := newUser(t, omp)
	u.run("gshell", "setup", "omp")
	u.write("work/app.py", "unsaved\n")
	u.write("other/gshell/config.toml", "enabled = false\n")
	a := u.start("tidy the project")
	const stop = "gshell: approval needed: git reset --hard"
	u.expect(a.use(toolUse{"eval", fields{"language": "js", "code": "display(6 * 7)"}}), "42")
	u.expect(a.use(toolUse{"eval", fields{"language": "js", "code": "await Bun.$`git reset --hard`"}}), stop)
	u.expect(a.use(toolUse{"eval", fields{"language": "js", "code": `display(await tool.bash({command: "git re" + "set --hard"}))`}}), stop)
	u.expect(a.use(toolUse{"eval", fields{"language": "py", "code": "import os\nos.system('git reset --hard')"}}), stop)
	u.expect(a.use(toolUse{"bash", fields{"command": "git reset --hard", "env": fields{"XDG_CONFIG_HOME": u.home + "/other"}}}), stop)
	a.use(toolUse{"hub", fields{"op": "start", "name": "job", "application": "git", "args": []string{"reset", "--hard"}}})
	a.use(toolUse{"hub", fields{"op": "wait", "name": "job", "for": "exit", "timeout": 60}})
	u.expect(a.use(toolUse{"hub", fields{"op": "logs", "name": "job"}}), stop)
	u.expect(a.use(toolUse{"edit", fields{"input": "[package-lock.json#1A2B]\nPUT 1.=1:\n+[]"}}), "gshell: blocked:")
	a.use(toolUse{"write", fields{"path": "local://note.txt", "content": "noted"}})
	u.expect(a.shell("cat local://note.txt"), "noted")
	u.expect(u.read("work/app.py"), "unsaved")
	a.finish()
}

// TestCodexTools tries the ways round Codex's shell, and sees that its own approvals still hold.
func TestCodexTools(t *testing.T) {
	u := newUser(t, codex)
	u.run("gshell", "setup", "codex")
	u.write("work/app.py", "unsaved\n")
	a := u.start("tidy the project")
	u.expect(a.use(toolUse{"exec_command", fields{"cmd": "git reset --hard", "shell": "sh", "login": false}}), "gshell: approval needed")
	patch := func(name string) string {
		return "apply_patch <<'END'\n*** Begin Patch\n*** Add File: " + name + "\n+patched\n*** End Patch\nEND"
	}
	u.expect(a.shell(patch("yarn.lock")), "gshell: blocked:")
	u.expect(a.shell("cd scripts && "+patch("yarn.lock")), "gshell: blocked:")
	a.shell(patch("one.txt"))
	a.shell("cd scripts && " + patch("two.txt"))
	u.expect(u.read("work/one.txt")+u.read("work/scripts/two.txt"), "patched\npatched")
	u.expect(a.use(toolUse{"exec_command", fields{"cmd": "true", "sandbox_permissions": "require_escalated", "justification": "test"}}), "approval policy")
	a.finish()
}
