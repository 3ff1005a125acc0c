// Package stack grows the main goroutine's stack once, before any work is on it.
//
// To grow a stack, the runtime reads a table for every function on it. Left to
// itself it does so several times, and paging those tables in took a fifteenth
// of start-up. The package imports nothing, so it is among the first to be initialized.
package stack

func init() { grow(false) }

// grow has a large frame, and never touches it.
//
//go:noinline
func grow(use bool) {
	if use {
		var room [40 << 10]byte
		keep(room[:])
	}
}

//go:noinline
func keep([]byte) {}
