package main

import (
	"os/exec"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"gshell/interp/supervisor"
)

// TestSupervisor has make and perl stand for the programs that nobody reads in advance.
func TestSupervisor(t *testing.T) {
	if err := supervisor.Available(); err != nil {
		t.Skip("no supervisor here:", err)
	}
	for _, program := range []string{"make", "perl"} {
		if _, err := exec.LookPath(program); err != nil {
			t.Skip(err)
		}
	}
	testscript.Run(t, ttyParams(t, "testdata/supervisor"))
}
