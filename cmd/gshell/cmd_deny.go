package main

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"gshell/audit"
)

func init() { register("deny", denyCommand) }

func denyCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "deny ID [MESSAGE...]",
		Short: "Refuse a request, or take back an approval",
		Long: `Refuse a request, or take back an approval that has not been used. If the command
is still waiting, the agent is given the message.`,
		Args: cobra.MinimumNArgs(1),
		RunE: func(_ *cobra.Command, args []string) error {
			if err := refuseInsideAgent("gshell deny"); err != nil {
				return err
			}
			r, err := approvals().Deny(args[0], strings.Join(args[1:], " "))
			if err != nil {
				return err
			}
			fmt.Printf("%s denied: %s\n", r.ID, audit.Printable(r.Command))
			return nil
		},
	}
}
