package main

import "gshell/interp"

func runShell([]string) int { return interp.StopStatus }
