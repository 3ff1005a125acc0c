// Package e2e drives real harnesses through gshell against the mock model.
// .ci/harnesses installs them and runs these tests, which are otherwise skipped.
package e2e

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

const (
	// installedVariable names the folder that .ci/harnesses fills.
	installedVariable = "GSHELL_HARNESSES"
	// isolatedVariable is set once the tests run inside their namespaces.
	isolatedVariable = "GSHELL_E2E_ISOLATED"
	// scratch holds gshell and the homes. It is not /tmp, which some sandboxes replace.
	scratch = "/var/tmp"
	gshell  = scratch + "/bin/gshell"
)

func TestMain(m *testing.M) {
	if os.Getenv(installedVariable) == "" || os.Getenv(isolatedVariable) != "" {
		os.Exit(m.Run())
	}
	if err := runIsolated(); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

// runIsolated builds gshell, and runs the tests again as an ordinary user who has
// a read-only view of the machine, no network but loopback and no other processes.
func runIsolated() error {
	dir, err := os.MkdirTemp("", "gshell-e2e")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	self, err := os.Executable()
	if err != nil {
		return err
	}
	// Codex takes its shell from this file.
	passwd := filepath.Join(dir, "passwd")
	if err := os.WriteFile(passwd, []byte("user:x:1000:1000::/nonexistent:/bin/bash\n"), 0o644); err != nil {
		return err
	}
	build := exec.Command("go", "build", "-o", dir, "gshell/cmd/gshell")
	build.Env = append(os.Environ(), "CGO_ENABLED=0")
	if out, err := build.CombinedOutput(); err != nil {
		return fmt.Errorf("go build: %w\n%s", err, out)
	}
	installed := os.Getenv(installedVariable)
	// unshare mounts /proc, because a harness's sandbox cannot nest under bwrap's.
	tests := exec.Command("unshare", "--map-root-user", "--pid", "--kill-child", "--mount-proc",
		"bwrap", "--unshare-user", "--uid", "1000", "--gid", "1000", "--unshare-net", "--die-with-parent",
		"--ro-bind", "/", "/", "--dev", "/dev", "--bind", "/proc", "/proc", "--tmpfs", "/tmp", "--tmpfs", scratch,
		"--ro-bind", passwd, "/etc/passwd", "--ro-bind", dir, filepath.Dir(gshell),
		"--ro-bind", self, self, "--ro-bind", installed, installed, "--chdir", scratch,
		"--setenv", isolatedVariable, "1", self)
	tests.Args = append(tests.Args, os.Args[1:]...)
	tests.Stdout, tests.Stderr = os.Stdout, os.Stderr
	return tests.Run()
}
