package main

import (
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"gshell/guard/approval"
	"gshell/guard/session"
	"gshell/guard/settings"
)

func init() { register("approve", approveCommand) }

func approvals() approval.Store { return approval.Open(session.StateDir()) }

func approveCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "approve [ID]",
		Short: "Approve a request, or list the open ones",
		Long: `Approve a request. A command that is still waiting goes on. One that was refused
may run once, unchanged and in the same folder, within ten minutes by default.

With no ID, list the open requests.`,
		Args: cobra.MaximumNArgs(1),
		RunE: func(_ *cobra.Command, args []string) error {
			if len(args) == 0 {
				return listRequests()
			}
			return approve(args[0])
		},
	}
}

func listRequests() error {
	requests, err := approvals().List()
	if err != nil {
		return err
	}
	if len(requests) == 0 {
		fmt.Println("Nothing is pending.")
	}
	for _, r := range requests {
		fmt.Print(approval.Describe(r))
	}
	return nil
}

func approve(id string) error {
	if err := refuseInsideAgent("gshell approve"); err != nil {
		return err
	}
	user, err := settings.Load("")
	if err != nil {
		return err
	}
	r, err := approvals().Approve(id, user.Approval.Grant())
	if err != nil {
		return err
	}
	fmt.Print(approval.Describe(r))
	if r.State == approval.Granted {
		fmt.Printf("It may run once until %s. Tell the agent to try again.\n", r.Expires.Format(time.TimeOnly))
	} else {
		fmt.Println("Approved. The command goes on.")
	}
	return nil
}
