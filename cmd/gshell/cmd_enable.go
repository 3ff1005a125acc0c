package main

import (
	"github.com/spf13/cobra"

	"gshell/guard/session"
)

func init() { register("enable", enableCommand) }

func enableCommand() *cobra.Command {
	return switchCommand(&cobra.Command{
		Use:   "enable",
		Short: "Turn the guard on for a session",
		Args:  cobra.NoArgs,
	}, enableGuard)
}

func enableGuard(s *session.Session, _ []string) (string, error) {
	return "The guard is on.", s.Switch(func(w *session.Switches) { w.Enabled = new(true) })
}
