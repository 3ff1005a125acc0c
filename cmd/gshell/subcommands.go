package main

import (
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"
)

// A subcommand is built only when one is named, so the shell never pays for cobra.
type subcommand struct {
	name  string
	build func() *cobra.Command
}

var subcommands []subcommand

// register adds a subcommand. Each cmd_NAME.go calls it from init.
func register(name string, build func() *cobra.Command) {
	subcommands = append(subcommands, subcommand{name, build})
}

func isSubcommand(word string) bool {
	switch word {
	case "--help", "help", "completion", cobra.ShellCompRequestCmd, cobra.ShellCompNoDescRequestCmd:
		return true
	}
	for _, s := range subcommands {
		if s.name == word {
			return true
		}
	}
	return false
}

// An exitStatus ends a subcommand with that status and no message.
type exitStatus int

func (s exitStatus) Error() string { return fmt.Sprintf("exit status %d", int(s)) }

func rootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:   "gshell [bash's options] [-c COMMAND | SCRIPT] [ARGUMENT...]",
		Short: "A bash for AI agents that judges each command as it runs",
		Long: `gshell is a bash for AI agents. It judges each command at the moment it runs, by
what would be lost, and allows it, asks you, or blocks it.

It takes bash's options. With --human it serves a person and asks on its own
terminal. Under the names bash and sh it has no subcommands.`,
		SilenceUsage:          true,
		SilenceErrors:         true,
		DisableFlagsInUseLine: true,
	}
	for _, s := range subcommands {
		root.AddCommand(s.build())
	}
	return root
}

func runSubcommand(args []string) int {
	root := rootCommand()
	root.SetArgs(args)
	err := root.Execute()
	if err == nil {
		return 0
	}
	if status, ok := errors.AsType[exitStatus](err); ok {
		return int(status)
	}
	fmt.Fprintln(os.Stderr, "gshell:", err)
	return 2
}
