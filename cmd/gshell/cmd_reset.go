package main

import (
	"errors"

	"github.com/spf13/cobra"

	"gshell/guard/review"
	"gshell/guard/session"
)

func init() { register("reset", resetCommand) }

func resetCommand() *cobra.Command {
	return switchCommand(&cobra.Command{
		Use:   "reset",
		Short: "Clear a session's switches, allowed commands and reviews",
		Args:  cobra.NoArgs,
	}, resetSession)
}

func resetSession(s *session.Session, _ []string) (string, error) {
	return "The session follows your settings again.", errors.Join(s.Reset(), review.Reset(s.Dir))
}
