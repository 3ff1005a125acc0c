package main

import (
	"fmt"
	"io"
	"os"

	"github.com/spf13/cobra"

	"gshell/guard/session"
	"gshell/integration"
)

func init() { register("hook", hookCommand) }

func hookCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "hook HARNESS",
		Short: "Answer a harness's hook (gshell setup installs it)",
		Long: `Hook reads one event of a harness's hook protocol on standard input, and prints
the answer. It judges file tools, and sends commands to gshell where no setting can.`,
		Args:      cobra.ExactArgs(1),
		ValidArgs: harnessNames(),
		RunE: func(cmd *cobra.Command, args []string) error {
			a, err := integration.Named(args[0])
			if err != nil {
				return err
			}
			host, err := integration.ThisHost()
			if err != nil {
				return err
			}
			input, err := io.ReadAll(io.LimitReader(cmd.InOrStdin(), integration.MaxEvent+1))
			if err != nil {
				return err
			}
			event, err := integration.Decode(host, a, input)
			reply := integration.Refuse(err)
			if err == nil {
				reply = answerHook(event)
			}
			_, err = fmt.Fprintln(cmd.OutOrStdout(), event.Output(reply))
			return err
		},
	}
}

// answerHook first puts this process where the agent's shells are.
func answerHook(event *integration.Event) integration.Reply {
	if err := os.Setenv(session.IDVariable, event.SessionID()); err != nil {
		return event.WithoutGuard(err)
	}
	// If the folder is gone, paths are still judged, as they are absolute.
	_ = os.Chdir(event.Dir)
	g, err := openGuard()
	if err != nil {
		return event.WithoutGuard(err)
	}
	return integration.Handle(g, event)
}
