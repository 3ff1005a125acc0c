package main

import (
	"fmt"
	"os/exec"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

// TestToughness runs the product in crowds, under kill -9, on broken file systems and on odd input.
// The condition [mounts] holds where a test may mount file systems that only it sees.
func TestToughness(t *testing.T) {
	params := ttyParams(t, "testdata/tough")
	params.Condition = func(name string) (bool, error) {
		if name != "mounts" {
			return false, fmt.Errorf("unknown condition %q", name)
		}
		return exec.Command("unshare", "-rm", "mount", "-t", "tmpfs", "tmpfs", t.TempDir()).Run() == nil, nil
	}
	testscript.Run(t, params)
}
