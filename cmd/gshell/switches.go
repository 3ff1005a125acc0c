package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"gshell/audit"
	"gshell/guard/session"
)

// A switcher changes a session and says what it has done.
type switcher func(s *session.Session, args []string) (done string, err error)

// switchCommand completes a subcommand that changes a session's switches. Inside
// an agent's shell all are refused, as even a stricter one is the user's to choose.
func switchCommand(cmd *cobra.Command, change switcher) *cobra.Command {
	find := sessionFlag(cmd)
	cmd.RunE = func(_ *cobra.Command, args []string) error {
		if err := refuseInsideAgent("gshell " + cmd.Name()); err != nil {
			return err
		}
		s, err := find()
		if err != nil {
			return err
		}
		done, err := change(s, args)
		if err != nil {
			return err
		}
		fmt.Printf("%s\nSession %s\n", done, describeSession(s))
		if s.Kind == session.OfShell {
			fmt.Println("For an agent's session, run this in its workspace, or see gshell status --all and --session.")
		}
		return nil
	}
	return cmd
}

func describeSession(s *session.Session) string {
	who := s.Harness
	switch {
	case s.Kind == session.OfRun:
		who += " under gshell run"
	case s.Kind == session.OfShell:
		who = "shells with no harness"
	case who == "":
		who = "an unknown harness"
	}
	if s.Workspace != "" {
		who += ", in " + s.Workspace
	}
	return s.ID + ": " + audit.Printable(who)
}
