package facts

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"
	"time"
)

// patience bounds one question to a program. Without an answer the worst is assumed.
const patience = 20 * time.Second

func output(dir string, env []string, program string, args ...string) (string, error) {
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	out, err := command(ctx, dir, env, program, args).Output()
	if ctx.Err() != nil {
		return "", fmt.Errorf("%s: %w", program, ctx.Err())
	}
	return string(out), err
}

// command is one of the system's programs, never a namesake that a command put first on PATH.
func command(ctx context.Context, dir string, env []string, program string, args []string) *exec.Cmd {
	for _, folder := range []string{"/opt/homebrew/bin/", "/usr/local/bin/", "/usr/bin/"} {
		if Exists(folder + program) {
			program = folder + program
			break
		}
	}
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Dir, cmd.WaitDelay = dir, time.Second
	cmd.Env = slices.DeleteFunc(os.Environ(), func(variable string) bool { return strings.HasPrefix(variable, "GIT_") })
	cmd.Env = append(append(cmd.Env, "LANGUAGE=C"), env...)
	return cmd
}

func splitNUL(text string) []string {
	return strings.FieldsFunc(text, func(r rune) bool { return r == 0 })
}

// Filter returns what a program that only reads would print, up to 1 MB, and whether that is all.
func Filter(dir, program string, args []string) (text string, whole bool) {
	const limit = 1 << 20
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	cmd := command(ctx, dir, nil, program, args)
	pipe, err := cmd.StdoutPipe()
	if err != nil || cmd.Start() != nil {
		return "", false
	}
	out, err := io.ReadAll(io.LimitReader(pipe, limit))
	if err != nil || len(out) == limit {
		cancel()
	}
	_ = cmd.Wait()
	status := cmd.ProcessState.ExitCode() // grep's is 1 when it finds nothing
	return string(out), ctx.Err() == nil && (status == 0 || status == 1)
}

// Find runs a search that only prints, with -print0, and returns what it found.
func Find(dir string, args []string) ([]string, error) {
	out, err := output(dir, nil, "find", args...)
	if exit, ok := errors.AsType[*exec.ExitError](err); ok && (out != "" || !usageError(string(exit.Stderr))) {
		err = nil // find goes on past what it cannot read, and so will the real one
	}
	return splitNUL(out), err
}

// usageError tells a search that was not understood, and that another find
// might understand, from one that met unreadable or missing folders.
func usageError(stderr string) bool {
	return !strings.Contains(stderr, "Permission denied") && !strings.Contains(stderr, "No such file")
}
