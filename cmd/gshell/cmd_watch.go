package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"gshell/guard/approval"
	"gshell/guard/session"
	"gshell/interp/terminal"
)

func init() { register("watch", watchCommand) }

func watchCommand() *cobra.Command {
	var only string
	cmd := &cobra.Command{
		Use:   "watch",
		Short: "Answer agents' questions on this terminal",
		Long: `Answer agents' questions on this terminal, until Ctrl-C. While it runs, a command
that needs approval waits for your answer instead of being refused.`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if err := refuseInsideAgent("gshell watch"); err != nil {
				return err
			}
			heard := approval.AllSessions
			if only != "" {
				s, err := session.ByID(only)
				if err != nil {
					return err
				}
				heard = s.ID
			}
			tty, err := terminal.Open()
			if err != nil {
				return fmt.Errorf("%w to ask on; use gshell approve instead", err)
			}
			defer tty.Close()
			listener, err := approvals().Listen(heard, "watch")
			if err != nil {
				return err
			}
			defer listener.Close()
			fmt.Println("Waiting for questions. Ctrl-C ends this.")
			return listener.Serve(cmd.Context(), promptOn(tty.Converse))
		},
	}
	cmd.Flags().StringVar(&only, "session", "", "hear only the session with this `ID`")
	return cmd
}
