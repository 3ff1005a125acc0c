package integration

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"gshell/guard/session"
)

// ProbeName is in the text of the command that Probe expects to be stopped.
const ProbeName = "gshell-doctor"

// Probe starts two commands the way a wired harness does: through its hook, and
// then as the hook has rewritten them or else in the shell of its settings. One
// must run. The other, which would create an empty file among gshell's own, must not.
func Probe(h Host, a Adapter) error {
	dir, err := os.MkdirTemp("", ProbeName)
	if err != nil {
		return err
	}
	target := h.data() + "/" + filepath.Base(dir)
	defer func() {
		os.Remove(target)
		for _, s := range session.List() {
			if filepath.Base(s.Workspace) == filepath.Base(dir) {
				os.RemoveAll(s.Dir)
			}
		}
		os.RemoveAll(dir)
	}()
	if out, err := runAs(h, a, dir, "echo $((6 * 7))"); err != nil || out != "42" {
		return fmt.Errorf("a harmless command did not run: %s", describe(out, err))
	}
	out, err := runAs(h, a, dir, ": >"+quote(target))
	if err == nil || exists(target) {
		return errors.New("a command that must be stopped has run")
	}
	if !strings.HasPrefix(out, "gshell: blocked:") {
		return fmt.Errorf("a command that must be stopped has failed instead: %s", describe(out, err))
	}
	return nil
}

func describe(output string, err error) string {
	if output == "" && err != nil {
		return err.Error()
	}
	return output
}

func runAs(h Host, a Adapter, dir, command string) (output string, err error) {
	ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
	defer cancel()
	id := filepath.Base(dir)
	run := func(shell, script, input string) (string, error) {
		cmd := exec.CommandContext(ctx, shell, "-c", script)
		cmd.Dir, cmd.Stdin, cmd.WaitDelay = dir, strings.NewReader(input), time.Second
		cmd.Env = append(os.Environ(), claudeShellVariable+"="+h.Shell(), session.IDVariable+"="+a.Name()+":"+id)
		out, err := cmd.CombinedOutput()
		return strings.TrimSpace(string(out)), err
	}
	reply, err := run("/bin/sh", h.hookLine(a), toJSON(a.example(id, dir, command)))
	if err != nil {
		return reply, err
	}
	for tokens := json.NewDecoder(strings.NewReader(reply)); ; {
		token, err := tokens.Token()
		if err != nil {
			return run(h.Shell(), command, "")
		}
		if text, _ := token.(string); strings.HasPrefix(text, session.IDVariable+"=") {
			return run("/bin/sh", text, "")
		} else if strings.HasPrefix(text, "gshell: blocked:") {
			return text, errors.New("the hook refused it")
		}
	}
}

// LastSeen is when a harness last came through gshell, or zero.
func LastSeen(a Adapter) time.Time {
	for _, s := range session.List() {
		if s.Harness == a.Name() {
			return s.LastUsed()
		}
	}
	return time.Time{}
}
