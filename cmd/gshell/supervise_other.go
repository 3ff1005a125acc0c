//go:build !linux

package main

import (
	"gshell/guard"
	"gshell/interp"
)

func runSupervisor([]string) (status int, ok bool) { return 0, false }

func dismissSupervisor() {}

func (*gate) watches(*guard.Action) bool { return false }

func (*gate) watcher(*interp.Command, *guard.Action, inheritance) (interp.Watcher, error) {
	return nil, nil
}

func outerInheritance() inheritance { return inheritance{} }

func (*gate) passUp(stop error) error { return stop }
