package main

import (
	"github.com/spf13/cobra"

	"gshell/guard/session"
)

func init() { register("auto-deny", autoDenyCommand) }

func autoDenyCommand() *cobra.Command {
	return switchCommand(&cobra.Command{
		Use:       "auto-deny on|off",
		Short:     "Turn a session's questions into refusals",
		ValidArgs: []string{"on", "off"},
		Args:      cobra.MatchAll(cobra.ExactArgs(1), cobra.OnlyValidArgs),
	}, setAutoDeny)
}

func setAutoDeny(s *session.Session, args []string) (string, error) {
	return "Auto-deny is " + args[0] + ".", s.Switch(func(w *session.Switches) { w.AutoDeny = new(args[0] == "on") })
}
