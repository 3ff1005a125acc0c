package main

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"gshell/guard/session"
)

// A bench is a temporary home with a small repository in it.
type bench struct {
	home, project string
	gshell, bash  string
	scale         int
	budget        time.Duration
}

func newBench(program string) (_ *bench, err error) {
	b := &bench{scale: 1}
	if b.bash, err = exec.LookPath("bash"); err != nil {
		return nil, err
	}
	if b.home, err = os.MkdirTemp("", "gshell-bench-"); err != nil {
		return nil, err
	}
	b.project = filepath.Join(b.home, "project")
	if program != "" {
		b.gshell, err = filepath.Abs(program)
	} else {
		b.gshell = filepath.Join(b.home, "gshell")
		build := exec.Command("go", "build", "-trimpath", "-ldflags=-s -w", "-o", b.gshell, "gshell/cmd/gshell")
		build.Env, build.Stderr = append(os.Environ(), "CGO_ENABLED=0"), os.Stderr
		err = build.Run()
	}
	if err == nil {
		err = b.repository(b.project, 200)
	}
	if err != nil {
		return nil, errors.Join(err, os.RemoveAll(b.home))
	}
	return b, nil
}

func write(path, content string) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	return os.WriteFile(path, []byte(content), 0o644)
}

// repository commits so many files, a hundred to a folder under src.
func (b *bench) repository(dir string, files int) error {
	for i := range files {
		if err := write(fmt.Sprintf("%s/src/%d/%d.txt", dir, i/100, i), "text\n"); err != nil {
			return err
		}
	}
	// git rereads files that are no older than its index, so they must be a second older.
	time.Sleep(time.Second)
	_, err := b.timed(job{dir: dir, argv: []string{b.bash, "-ec", `git init -q; git add .
		git -c user.name=bench -c user.email=bench@example.invalid -c gc.auto=0 commit -qm start`}})()
	return err
}

// A job is a program to run in the home.
type job struct {
	argv   []string
	dir    string // the project if empty
	env    []string
	stdin  string
	status int    // that it must end with
	prints string // what its output must contain
}

// command prepares a job. Like an agent's commands, those in one folder share a session.
func (b *bench) command(j job) *exec.Cmd {
	cmd := exec.Command(j.argv[0], j.argv[1:]...)
	if cmd.Dir = j.dir; j.dir == "" {
		cmd.Dir = b.project
	}
	cmd.Env = append([]string{
		"HOME=" + b.home, "PATH=" + os.Getenv("PATH"), "LANG=C.UTF-8", "TERM=xterm", "GIT_CONFIG_NOSYSTEM=1",
		session.IDVariable + "=bench:" + filepath.Base(cmd.Dir),
	}, j.env...)
	return cmd
}

// output runs a job with files for its input and output, as Claude Code does,
// so that no copying by this process is timed.
func (b *bench) output(j job) (output string, milliseconds float64, err error) {
	in, out := filepath.Join(b.home, "stdin"), filepath.Join(b.home, "stdout")
	if err := write(in, j.stdin); err != nil {
		return "", 0, err
	}
	stdin, err := os.Open(in)
	if err != nil {
		return "", 0, err
	}
	defer stdin.Close()
	stdout, err := os.Create(out)
	if err != nil {
		return "", 0, err
	}
	defer stdout.Close()
	cmd := b.command(j)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = stdin, stdout, stdout
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}

	start := time.Now()
	runErr := cmd.Run()
	milliseconds = since(start)

	printed, err := os.ReadFile(out)
	if cmd.ProcessState.ExitCode() != j.status || !bytes.Contains(printed, []byte(j.prints)) {
		err = errors.Join(runErr, fmt.Errorf("%.200s: wanted status %d and %q, got %.500q", strings.Join(j.argv, " "), j.status, j.prints, printed))
	}
	return string(printed), milliseconds, err
}

func (b *bench) timed(j job) trial {
	return func() (float64, error) {
		_, milliseconds, err := b.output(j)
		return milliseconds, err
	}
}

// with returns the job as arguments to a program.
func (j job) with(program ...string) job {
	j.argv = append(program, j.argv...)
	return j
}

// besideBash gives both shells the same arguments. gshell must print what bash does.
func (b *bench) besideBash(j job) (_ figures, err error) {
	if j.prints, _, err = b.output(j.with(b.bash)); err != nil {
		return figures{}, err
	}
	return b.compare(b.timed(j.with(b.gshell)), b.timed(j.with(b.bash)))
}

// alone measures a subcommand that nothing compares with.
func (b *bench) alone(t trial) (figures, error) {
	m, err := b.medians(t)
	if err != nil {
		return figures{}, err
	}
	return figures{gshell: m[0]}, nil
}
