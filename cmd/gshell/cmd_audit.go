package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"gshell/audit"
	"gshell/guard/session"
)

func init() { register("audit", auditCommand) }

func auditCommand() *cobra.Command {
	var asJSON, observe, isText bool
	var output string
	cmd := &cobra.Command{
		Use:   "audit [flags] SCRIPT [ARGUMENT...]",
		Short: "Run a script and show what it really did",
		Long: `Runs a script under the guard, then prints a summary and a tree of every command
with its expanded arguments, place, files, verdict, status and time.

The account goes to standard error, so the script's output and status are its own.`,
		Example: "  gshell audit ./deploy.sh staging\n  gshell audit --json -o audit.json -c 'make install'",
		Args:    cobra.MinimumNArgs(1),
	}
	flags := cmd.Flags()
	flags.SetInterspersed(false) // what follows the script is the script's
	flags.BoolVarP(&isText, "command", "c", false, "SCRIPT is a command line, as with bash -c")
	flags.BoolVar(&asJSON, "json", false, "give the account as one line of JSON")
	flags.BoolVar(&observe, "observe", false, "record stops but let them run, short of catastrophes (for a person only)")
	flags.StringVarP(&output, "output", "o", "", "write the account to `FILE`")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if observe {
			if err := refuseInsideAgent("gshell audit --observe"); err != nil {
				return err
			}
		}
		out := cmd.ErrOrStderr()
		if output != "" {
			file, err := createOutput(cmd, output)
			if err != nil {
				return err
			}
			defer file.Close()
			out = file
		}
		run, end, err := beginAudit(observe)
		if err != nil {
			return err
		}
		defer end()
		args = append([]string{"--"}, args...)
		if isText {
			args = append([]string{"-c"}, args...)
		}
		status, err := runAudited(run, args)
		if err != nil {
			return err
		}
		if err := printAccount(out, run, status, asJSON); err != nil {
			fmt.Fprintln(cmd.ErrOrStderr(), "gshell: the script ran, but its account is lost:", err)
		}
		return exitStatus(status)
	}
	return cmd
}

// beginAudit keeps the run in the state folder, or else only until its account is printed.
func beginAudit(observe bool) (run audit.Run, end func(), err error) {
	state := session.StateDir()
	run, err = audit.NewRun(state)
	switch {
	case observe && err != nil:
		return "", nil, fmt.Errorf("--observe needs a state folder that can be written: %w", err)
	case observe:
		end, err = run.Observe(state)
		return run, end, err
	case err == nil:
		return run, func() {}, nil
	}
	temp, err := os.MkdirTemp("", "gshell-audit-")
	if err != nil {
		return "", nil, fmt.Errorf("nothing ran, because there is nowhere to record it: %w", err)
	}
	run, err = audit.NewRun(temp)
	return run, func() { _ = os.RemoveAll(temp) }, err
}

// runAudited starts a shell of its own, so that there is an account even of a
// script that is killed or replaces its shell with exec.
func runAudited(run audit.Run, args []string) (status int, err error) {
	self, err := os.Executable()
	if err != nil {
		return 0, err
	}
	shell := exec.Command(self, args...)
	shell.Args[0] = os.Args[0]
	shell.Env = append(os.Environ(), audit.RunVariable+"="+string(run))
	shell.Stdin, shell.Stdout, shell.Stderr = os.Stdin, os.Stdout, os.Stderr

	signals := make(chan os.Signal, 4)
	for _, s := range []os.Signal{syscall.SIGINT, syscall.SIGQUIT, syscall.SIGTERM, syscall.SIGHUP} {
		if !signal.Ignored(s) { // as under nohup, which the script must inherit
			signal.Notify(signals, s)
		}
	}
	defer signal.Stop(signals)
	if err := shell.Start(); err != nil {
		return 0, err
	}
	go func() {
		for s := range signals {
			// The terminal sends the other two to the script itself.
			if s == syscall.SIGTERM || s == syscall.SIGHUP {
				_ = shell.Process.Signal(s) // it may have ended
			}
		}
	}()
	err = shell.Wait()
	exit, ok := errors.AsType[*exec.ExitError](err)
	if !ok {
		return 0, err
	}
	if wait, ok := exit.Sys().(syscall.WaitStatus); ok && wait.Signaled() {
		return 128 + int(wait.Signal()), nil
	}
	return exit.ExitCode(), nil
}

func printAccount(out io.Writer, run audit.Run, status int, asJSON bool) error {
	account, err := run.Account()
	if err != nil {
		return err
	}
	account.Summary.Status = &status
	if asJSON {
		return json.NewEncoder(out).Encode(account)
	}
	_, err = fmt.Fprint(out, "gshell: ", account)
	return err
}
