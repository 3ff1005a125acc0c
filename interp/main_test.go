package interp

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"
)

// The test binary is the shell when it runs under one of these names, in shellDir.
var shellNames = []string{"bash", "sh"}

var shellDir string

func TestMain(m *testing.M) {
	name := strings.TrimPrefix(filepath.Base(os.Args[0]), "-")
	if IsChild() || slices.Contains(shellNames, name) || len(os.Args) > 1 && os.Args[1] == innerMark {
		os.Exit(Main(Config{Args: os.Args, Version: "test", Mask: identity, NewGate: newTestGate}))
	}
	os.Exit(runTests(m))
}

func runTests(m *testing.M) int {
	self, err := os.Executable()
	if err == nil {
		shellDir, err = os.MkdirTemp("", "shell")
	}
	defer os.RemoveAll(shellDir)
	for _, name := range shellNames {
		err = errors.Join(err, os.Symlink(self, filepath.Join(shellDir, name)))
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		return 1
	}
	return m.Run()
}

// A testGate refuses programs and files that have "refused" in their name, and
// appends what it admits to the file that GATE_LOG names.
type testGate struct{ log string }

func newTestGate(start Start) Gate {
	if start.Inheritance != "" {
		return testGate{start.Inheritance[1:]}
	}
	return testGate{os.Getenv("GATE_LOG")}
}

func (g testGate) Inheritance() string { return "+" + g.log }

func (g testGate) Line(l *Line) (func(int), error) {
	if strings.Contains(l.Text, "refuse-"+"ahead") {
		return nil, errors.New("gate: refused ahead")
	}
	return nil, nil
}

func (g testGate) Command(c *Command) (Permit, error) {
	var facts []string
	var permit Permit
	if c.Kind == External {
		facts = append(facts, "run "+strings.Join(c.Argv, " "))
	}
	for _, w := range c.Writes {
		facts = append(facts, "write "+filepath.Base(w.Path))
	}
	switch name := append(slices.Clip(c.Argv), "")[0]; name {
	case "xargs", "env":
		facts, permit.Inner = facts[1:], []int{1}
	case "bash", "sh":
		facts = facts[1:]
	case "show-input":
		facts = append(facts, fmt.Sprintf("input %q %q", c.Input().Text, c.Input().Writers))
	case "show-origin":
		facts = append(facts, fmt.Sprint("origin ", c.Origin()))
	case "show-load":
		open, _ := os.ReadDir("/dev/fd")
		facts = append(facts, fmt.Sprint("load ", len(open), runtime.NumGoroutine()))
	}
	for _, fact := range facts {
		if strings.Contains(fact, "refused") || g.log == "none" {
			return Permit{}, errors.New("gate: " + fact)
		}
	}
	if g.log == "" || len(facts) == 0 {
		return permit, nil
	}
	f, err := os.OpenFile(g.log, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
	if err != nil {
		return Permit{}, err
	}
	defer f.Close()
	_, err = f.WriteString(joinLines(facts))
	return permit, err
}

type outcome struct {
	stdout, stderr string
	status         int
}

// shellCommand prepares a shell in a folder of its own, with that shell first on PATH as bash.
func shellCommand(t *testing.T, program, dir string, args ...string) *exec.Cmd {
	t.Helper()
	ctx, cancel := context.WithTimeout(context.Background(), 2*time.Minute)
	t.Cleanup(cancel)
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Args[0], cmd.Dir, cmd.WaitDelay = "bash", dir, 10*time.Second
	cmd.Env = []string{"PATH=" + filepath.Dir(program) + ":/usr/bin:/bin", "LC_ALL=C.UTF-8", "GORACE=atexit_sleep_ms=0 halt_on_error=1"}
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	return cmd
}

func finish(t *testing.T, cmd *exec.Cmd) outcome {
	t.Helper()
	var stdout, stderr bytes.Buffer
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	if err := cmd.Run(); cmd.ProcessState == nil {
		t.Fatal(err)
	}
	status := cmd.ProcessState.ExitCode()
	if wait := cmd.ProcessState.Sys().(syscall.WaitStatus); wait.Signaled() {
		status = -int(wait.Signal())
	}
	if text := stderr.String(); strings.Contains(text, "goroutine ") || strings.Contains(text, "DATA RACE") {
		t.Errorf("%q crashed:\n%s", cmd.Args, text)
	}
	return outcome{stdout.String(), strings.ReplaceAll(stderr.String(), cmd.Dir, "DIR"), status}
}

func gshell() string { return filepath.Join(shellDir, "bash") }

func runScript(t *testing.T, program, script string) outcome {
	t.Helper()
	return finish(t, shellCommand(t, program, t.TempDir(), "-c", script))
}

// runLogged runs a script in dir, and also returns what the gate admitted.
func runLogged(t *testing.T, dir, script string) (outcome, string) {
	t.Helper()
	log := filepath.Join(t.TempDir(), "log")
	cmd := shellCommand(t, gshell(), dir, "-c", script)
	cmd.Env = append(cmd.Env, "GATE_LOG="+log)
	got := finish(t, cmd)
	admitted, _ := os.ReadFile(log)
	return got, string(admitted)
}

// oracle is the real bash. Tests that need it are skipped where it is not the release that gshell follows.
func oracle(t *testing.T) string {
	t.Helper()
	version, err := exec.Command("/bin/bash", "-c", "echo $BASH_VERSION").Output()
	if err != nil || !strings.HasPrefix(string(version), "5.2.") {
		t.Skip("/bin/bash is not bash 5.2")
	}
	return "/bin/bash"
}
