package main

import (
	"github.com/spf13/cobra"

	"gshell/guard/session"
)

func init() { register("disable", disableCommand) }

func disableCommand() *cobra.Command {
	return switchCommand(&cobra.Command{
		Use:   "disable",
		Short: "Turn the guard off for a session",
		Args:  cobra.NoArgs,
	}, disableGuard)
}

func disableGuard(s *session.Session, _ []string) (string, error) {
	return "The guard is off. Nothing is judged until gshell enable.", s.Switch(func(w *session.Switches) { w.Enabled = new(false) })
}
