package e2e

import (
	"slices"
	"strings"
	"testing"
)

// TestClaudeShell gives Claude Code nothing but the link named bash.
func TestClaudeShell(t *testing.T) {
	u := newUser(t, claude)
	u.write(".bashrc", bashrc+"shopt -s globstar\nset -o pipefail\n")
	// describe prints what a shell is like after it has read the snapshot.
	const describe = `source ~/.claude/shell-snapshots/*.sh; declare -F; declare -f greet; alias; shopt -p; set +o; echo "$PATH"`
	snapshot := func(a *agent) string {
		a.shell("true")
		return a.run("/bin/bash", "-c", describe)
	}
	a := u.start("look around")
	want := snapshot(a)
	a.finish()
	u.expect(want, "declare -f greet", "declare -f grep", "alias ll=", "shopt -s globstar", "set -o pipefail")

	u.run("sh", "-c", "rm -rf ~/.claude/shell-snapshots; mkdir ~/bin; ln -s "+gshell+" ~/bin/bash")
	a = u.start("tidy the project", "CLAUDE_CODE_SHELL="+u.home+"/bin/bash")
	got, wanted := strings.Split(snapshot(a), "\n"), strings.Split(want, "\n")
	for _, line := range slices.Concat(got, wanted) {
		if slices.Contains(got, line) != slices.Contains(wanted, line) {
			t.Errorf("only one of the snapshots gives %q (bash's: %v)", line, slices.Contains(wanted, line))
		}
	}

	if told := a.shell("greet model; echo trouble >&2; exit 3"); told != "Exit code 3\nhello, model\ntrouble" {
		t.Errorf("the model is told %q", told)
	}
	a.shell("cd scripts")
	u.expect(a.shell("pwd; ll; grep -c . tidy"), u.work+"/scripts\n", " tidy\n2")

	u.write("work/app.py", "unsaved\n")
	u.expect(a.shell("git reset --hard"), "Exit code 126", "gshell: approval needed: git reset --hard", "app.py")
	u.expect(u.read("work/app.py"), "unsaved")
	a.finish()
}
