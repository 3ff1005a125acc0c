package main

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"syscall"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"gshell/guard/approval"
	"gshell/guard/session"
	"gshell/guard/settings"
	"gshell/interp/terminal"
)

func init() { register("run", runCommand) }

func runCommand() *cobra.Command {
	var pty string
	cmd := &cobra.Command{
		Use:   "run [--] PROGRAM [ARGUMENT...]",
		Short: "Start an agent with gshell as its shell, and ask you its questions",
		Long: `Start an agent's harness with gshell as its shell. The harness gets a terminal of
its own. When a command needs your approval, the question appears on yours, where
the agent can neither see nor answer it.

With no terminal the program runs unattended. Its exit status is passed on.`,
		Example: "  gshell run -- claude",
		Args:    cobra.MinimumNArgs(1),
		RunE: func(_ *cobra.Command, argv []string) error {
			if pty != "" && session.Inherited() == session.Run {
				return leadProgram(pty, argv)
			}
			return runProgram(argv)
		},
	}
	cmd.Flags().SetInterspersed(false)
	cmd.Flags().StringVar(&pty, "lead", "", "")
	cmd.Flags().Lookup("lead").Hidden = true
	return cmd
}

func runProgram(argv []string) error {
	if err := refuseInsideAgent("gshell run"); err != nil {
		return err
	}
	// A mistake in the settings is easier to read here than in the agent's first answer.
	if _, err := settings.Load(session.WorkspaceAround(physicalDir())); err != nil {
		return err
	}
	launch, err := prepareLaunch(argv)
	if err != nil {
		return err
	}
	path, err := exec.LookPath(launch.Argv[0])
	if err != nil {
		return cannotStart(err)
	}
	s, err := session.BeginRun(argv[0], physicalDir())
	if err != nil {
		return err
	}
	if launch.Notice != "" {
		fmt.Fprintln(os.Stderr, launch.Notice)
	}

	tty, err := terminal.Open()
	if err != nil || tty.InBackground() && !term.IsTerminal(syscall.Stdin) {
		return cannotStart(&fs.PathError{Op: "exec", Path: path, Err: syscall.Exec(path, launch.Argv, launch.Env)})
	}
	defer tty.Close()
	return relayProgram(tty, s, append([]string{path}, launch.Argv...), launch.Env)
}

// relayProgram runs a path with its arguments on a PTY, and puts the session's questions to the person.
func relayProgram(tty *terminal.Terminal, s *session.Session, command, env []string) error {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	listener, err := approvals().Listen(s.ID, "run")
	if err != nil {
		return err
	}
	defer listener.Close()
	relay, err := tty.Relay(func(pty string) *exec.Cmd {
		return &exec.Cmd{Path: self, Args: append([]string{"gshell", "run", "--lead", pty, "--"}, command...), Env: env}
	})
	if err != nil {
		return err
	}
	ctx, stop := context.WithCancel(context.Background())
	defer stop()
	go func() {
		// After an error nobody listens, so questions are refused with an id.
		defer listener.Close()
		_ = listener.Serve(ctx, promptOn(relay.Converse))
	}()
	status, err := relay.Wait()
	if err != nil {
		return err
	}
	return exitStatus(status)
}

// leadProgram is the process between relayProgram and the program.
func leadProgram(pty string, command []string) error {
	status, err := terminal.Lead(pty, &exec.Cmd{Path: command[0], Args: command[1:]})
	if err != nil {
		return cannotStart(err)
	}
	return exitStatus(status)
}

// cannotStart reports a program that did not start, with the status that a shell would give.
func cannotStart(err error) error {
	fmt.Fprintln(os.Stderr, "gshell:", err)
	if errors.Is(err, exec.ErrNotFound) || errors.Is(err, fs.ErrNotExist) {
		return exitStatus(127)
	}
	return exitStatus(126)
}

// promptOn returns what asks a question in a dialog of its own.
func promptOn(converse func(context.Context, func(*terminal.Dialog)) error) approval.Asker {
	return func(ctx context.Context, r *approval.Request) (answer approval.Answer, err error) {
		err = converse(ctx, func(d *terminal.Dialog) { answer = approval.Prompt(d, r) })
		return answer, err
	}
}
