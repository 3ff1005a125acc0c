// Command gshell is a bash for AI agents that judges each command as it runs.
package main

import (
	"os"
	"path/filepath"
	"strings"

	"gshell/integration"
	"gshell/interp"
)

func main() { os.Exit(run(os.Args)) }

func run(args []string) int {
	if status, ok := runSupervisor(args); ok {
		return status
	}
	name := strings.TrimPrefix(filepath.Base(args[0]), "-")
	if name != "bash" && name != "sh" && len(args) > 1 && isSubcommand(args[1]) && !interp.IsChild() {
		return runSubcommand(args[1:])
	}
	if harness, ok := integration.HookCall(args); ok && !interp.IsChild() {
		return runSubcommand([]string{"hook", harness})
	}
	return runShell(args)
}
