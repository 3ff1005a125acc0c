package main

import (
	"gshell/guard"
	"gshell/interp"
	"gshell/scan"
)

// A brokenGate stands in when the guard cannot be made. Only the commands that
// show what is wrong may run.
type brokenGate struct {
	cause error
	// steers lets through the builtins that touch nothing outside the shell,
	// which a prompt or a harness's wrapper needs to get as far as those commands.
	steers bool
}

func (brokenGate) Line(*interp.Line) (func(int), error) { return nil, nil }
func (brokenGate) Inheritance() string                  { return "" }

func (b brokenGate) Command(c *interp.Command) (interp.Permit, error) {
	action := &guard.Action{Command: commandOf(c)}
	diagnoses := action.Name() == "gshell" && len(c.Argv) > 1 && scan.Words("config doctor rules status log --help --version").Has(c.Argv[1])
	steers := b.steers && c.Kind != interp.External && !scan.Words("echo printf kill").Has(action.Name())
	if (diagnoses || steers) && !touchesFiles(c) {
		return interp.Permit{}, nil
	}
	return interp.Permit{}, &guard.Stop{Action: action, Decision: &guard.Decision{
		Verdict: guard.Deny, Why: b.cause.Error(), Instead: "Ask the user to fix this. No command runs until then.",
	}}
}
