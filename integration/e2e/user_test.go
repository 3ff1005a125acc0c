package e2e

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"gshell/integration/mockmodel"
)

// patience bounds each step. Only a failing test waits that long.
const patience = 2 * time.Minute

// A user has a throwaway home with one harness in it, and a repository to work in.
type user struct {
	t          *testing.T
	driver     driver
	home, work string
	env        []string
	url        string // of the mock model
	model      atomic.Pointer[mockmodel.Model]
}

func newUser(t *testing.T, d driver) *user {
	t.Helper()
	installed := os.Getenv(installedVariable)
	if installed == "" {
		t.Skip("needs the real harnesses: run .ci/harnesses")
	}
	t.Parallel()
	home, err := os.MkdirTemp(scratch, "home")
	if err != nil {
		t.Fatal(err)
	}
	u := &user{t: t, driver: d, home: home, work: filepath.Join(home, "work")}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		u.model.Load().ServeHTTP(w, r)
	}))
	t.Cleanup(func() {
		server.CloseClientConnections()
		server.Close()
		// A harness's own background process may still be writing there.
		_ = os.RemoveAll(home)
	})
	u.url = server.URL
	u.model.Store(mockmodel.New())
	u.env = []string{
		"HOME=" + home, "USER=user", "SHELL=/bin/bash", "LANG=C.UTF-8",
		"PATH=" + filepath.Dir(gshell) + ":" + filepath.Join(installed, "bin") + ":/usr/bin:/bin",
	}
	u.write(".gitconfig", "[user]\nname = Test\nemail = test@example.invalid\n[init]\ndefaultBranch = main\n")
	u.write("work/app.py", "committed\n")
	u.write("work/package-lock.json", "{}\n")
	u.write("work/scripts/tidy", "echo tidying\ngit reset --hard\n")
	u.run("sh", "-c", "git init -q && git add . && git commit -qm first")
	d.configure(u)
	return u
}

// write creates a file under the home.
func (u *user) write(name, text string) {
	u.t.Helper()
	path := filepath.Join(u.home, name)
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		u.t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
		u.t.Fatal(err)
	}
}

// read returns the one file under the home that matches a pattern.
func (u *user) read(pattern string) string {
	u.t.Helper()
	paths, _ := filepath.Glob(filepath.Join(u.home, pattern))
	if len(paths) != 1 {
		u.t.Fatalf("%s matches %q", pattern, paths)
	}
	text, err := os.ReadFile(paths[0])
	if err != nil {
		u.t.Fatal(err)
	}
	return string(text)
}

// command finds the program on the user's PATH.
func (u *user) command(ctx context.Context, argv ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, "/usr/bin/env", argv...)
	cmd.Dir, cmd.Env, cmd.WaitDelay = u.work, u.env, 5*time.Second
	return cmd
}

// run runs a command that must succeed, as from the user's own terminal.
func (u *user) run(argv ...string) string {
	u.t.Helper()
	ctx, cancel := context.WithTimeout(u.t.Context(), patience)
	defer cancel()
	out, err := u.command(ctx, argv...).CombinedOutput()
	if err != nil {
		u.t.Fatalf("%q: %v\n%s", argv, err, out)
	}
	return string(out)
}

// An agent is a running harness whose model the test plays.
type agent struct {
	*user
	model   *mockmodel.Model
	running context.Context // ends when the harness does
}

// start gives the harness a request. The words of prefix go before its command line.
func (u *user) start(request string, prefix ...string) *agent {
	u.t.Helper()
	model := mockmodel.New()
	u.model.Store(model)
	var out strings.Builder
	cmd := u.command(u.t.Context(), slices.Concat(prefix, u.driver.argv, []string{request})...)
	cmd.Stdout, cmd.Stderr = &out, &out
	if err := cmd.Start(); err != nil {
		u.t.Fatal(err)
	}
	running, ended := context.WithCancelCause(context.Background())
	go func() { ended(fmt.Errorf("the harness ended: %w", cmd.Wait())) }()
	u.t.Cleanup(func() {
		<-running.Done()
		if u.t.Failed() {
			u.t.Logf("the harness printed:\n%s", &out)
		}
	})
	return &agent{u, model, running}
}

// A toolUse is a tool's name and its input, which is sent as JSON.
type toolUse struct {
	tool  string
	input any
}

type fields = map[string]any

// use has the model call a tool, and returns what the model is told.
func (a *agent) use(use toolUse) string {
	a.t.Helper()
	input, err := json.Marshal(use.input)
	if err != nil {
		a.t.Fatal(err)
	}
	ctx, cancel := context.WithTimeout(a.running, patience)
	defer cancel()
	result, err := a.model.Call(ctx, mockmodel.Call{Tool: use.tool, Input: input})
	if err != nil {
		a.t.Fatalf("%s %s: %v", use.tool, input, err)
	}
	a.t.Logf("%s %s\n%s", use.tool, input, result)
	return result
}

func (a *agent) shell(command string) string {
	a.t.Helper()
	return a.use(a.driver.shell(command))
}

// finish ends the conversation and waits for the harness to exit.
func (a *agent) finish() {
	a.t.Helper()
	a.model.Finish()
	select {
	case <-a.running.Done():
	case <-time.After(patience):
		a.t.Fatal("the harness did not exit")
	}
}

// expect checks that text holds every part.
func (u *user) expect(text string, parts ...string) {
	u.t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			u.t.Errorf("%q is missing from:\n%s", part, text)
		}
	}
}
