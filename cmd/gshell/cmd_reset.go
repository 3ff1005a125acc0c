package main

import (
	"github.com/spf13/cobra"

	"gshell/guard/session"
)

func init() { register("reset", resetCommand) }

func resetCommand() *cobra.Command {
	return switchCommand(&cobra.Command{
		Use:   "reset",
		Short: "Clear a session's switches and allowed commands",
		Args:  cobra.NoArgs,
	}, resetSession)
}

func resetSession(s *session.Session, _ []string) (string, error) {
	return "The session follows your settings again.", s.Reset()
}
