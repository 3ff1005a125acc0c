package main

import (
	"context"
	"fmt"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"
	"golang.org/x/sys/unix"

	"gshell/guard"
	"gshell/guard/approval"
	"gshell/guard/session"
	"gshell/interp"
	"gshell/interp/terminal"
)

// personAtTerminal is set by shellActor when questions may go to this process's own terminal.
var personAtTerminal bool

// shellActor says whom a shell serves, and marks it if that is an agent. It must
// be called before the shell starts any process.
func shellActor(name string, human, interactive bool) guard.Actor {
	if human && (session.IsAgentName(name) || session.InsideAgent()) {
		fmt.Fprintln(os.Stderr, "gshell: --human has no effect in an agent's shell")
		human = false
	}
	nested := session.Inherited() == session.Attended
	personAtTerminal = human || (nested || !session.IsAgentName(name)) && session.StartedByPerson()
	if personAtTerminal && interactive && !nested {
		session.BeginInteractive()
		return guard.Human
	}
	if human {
		return guard.Human
	}
	role := session.Agent
	if personAtTerminal {
		role = session.Attended
	}
	// Without a mark the gate still refuses gshell's own switches, and status tells of it.
	_ = session.Enter(role, physicalDir())
	return guard.Agent
}

// askOn asks on the terminal that open returns, unless this job is in the background.
func askOn(open func() (*terminal.Terminal, error)) approval.Asker {
	return func(ctx context.Context, r *approval.Request) (approval.Answer, error) {
		tty, err := open()
		if err != nil {
			return approval.Answer{}, approval.ErrNobody
		}
		defer tty.Close()
		if tty.InBackground() {
			return approval.Answer{}, approval.ErrNobody
		}
		return promptOn(tty.Converse)(ctx, r)
	}
}

// physicalDir is the working folder with links resolved, or empty if it is gone.
func physicalDir() string {
	dir, err := unix.Getwd()
	if err != nil || !filepath.IsAbs(dir) {
		return ""
	}
	return dir
}

// refuseInsideAgent stops a subcommand that loosens the guard or answers a
// question, such as "gshell trust", unless a person runs it.
func refuseInsideAgent(what string) error {
	if !session.InsideAgent() {
		return nil
	}
	fmt.Fprintf(os.Stderr, `gshell: blocked: %s
  why:     only the user may do this, and this process descends from an agent's shell
  Do not work around this. Ask the user, who can run it in another terminal.
`, what)
	return exitStatus(interp.StopStatus)
}

// sessionFlag adds --session to a subcommand, and returns what finds the session it is about.
func sessionFlag(cmd *cobra.Command) func() (*session.Session, error) {
	id := cmd.PersistentFlags().String("session", "", "the session's `ID` (default: the latest in this workspace)")
	return func() (*session.Session, error) {
		if *id != "" {
			return session.ByID(*id)
		}
		return session.Meant(physicalDir())
	}
}
