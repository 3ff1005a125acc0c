package main

import (
	"gshell/audit"
	"gshell/interp"
)

func runShell(args []string) int {
	defer dismissSupervisor()
	return interp.Main(interp.Config{
		Args:    args,
		Version: version,
		Mask:    audit.Mask,
		NewGate: func(start interp.Start) interp.Gate { return newGate(gateOptions(start)) },
	})
}
