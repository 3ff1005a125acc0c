// Command gshell is a bash for AI agents that judges each command as it runs.
package main

import (
	"os"

	_ "gshell/cmd/gshell/stack"
	"gshell/guard/session"
	"gshell/integration"
	"gshell/interp"
)

func main() { os.Exit(run(os.Args)) }

func run(args []string) int {
	if status, ok := runSupervisor(args); ok {
		return status
	}
	if !session.IsAgentName(args[0]) && len(args) > 1 && isSubcommand(args[1]) && !interp.IsChild() {
		return runSubcommand(args[1:])
	}
	if harness, ok := integration.HookCall(args); ok && !interp.IsChild() {
		return runSubcommand([]string{"hook", harness})
	}
	return runShell(args)
}
