package main

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"gshell/audit"
	"gshell/guard"
	"gshell/guard/session"
)

func init() { register("forget", forgetCommand) }

func forgetCommand() *cobra.Command {
	cmd := switchCommand(&cobra.Command{
		Use:   "forget COMMAND",
		Short: "Ask again about a command that a session allows",
		Long: `Ask again about a command that was allowed for a session, with gshell allow or at
a prompt. gshell status lists those commands.`,
		Args: cobra.MinimumNArgs(1),
	}, forget)
	cmd.Flags().SetInterspersed(false)
	return cmd
}

func forget(s *session.Session, args []string) (string, error) {
	// It may be typed as it was run, or copied from the list, redirections and all.
	names := []string{audit.Printable(audit.Mask(strings.Join(args, " ")))}
	if argv, err := literalCommand(args); err == nil {
		names = append(names, guard.Allowance(argv).Command)
	}
	found := false
	err := s.Switch(func(w *session.Switches) {
		before := len(w.Allowed)
		w.Allowed = slices.DeleteFunc(w.Allowed, func(a session.Allowance) bool { return slices.Contains(names, a.Command) })
		found = len(w.Allowed) < before
	})
	if err == nil && !found {
		err = fmt.Errorf("session %s does not allow %s; gshell status lists what it does", s.ID, names[0])
	}
	return "Forgotten: " + names[0], err
}
