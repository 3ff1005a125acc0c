package interp

import (
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
)

// cases reads a file of scripts that are separated by lines of four dashes.
func cases(t *testing.T, path string) []string {
	t.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return strings.Split(strings.TrimSuffix(string(text), "\n"), "\n----\n")
}

// TestLikeBash runs testdata/*.txt in both shells. Output and status must be equal.
// Cases that compare messages send them to standard output.
func TestLikeBash(t *testing.T) {
	bash := oracle(t)
	files, _ := filepath.Glob("testdata/*.txt")
	for _, file := range files {
		for i, script := range cases(t, file) {
			t.Run(filepath.Base(file)+"/"+strconv.Itoa(i), func(t *testing.T) {
				t.Parallel()
				want, got := runScript(t, bash, script), runScript(t, gshell(), script)
				if got.stdout != want.stdout || got.status != want.status {
					t.Errorf("%s\nbash:   %q, status %d\ngshell: %q, status %d\n%s", script, want.stdout, want.status, got.stdout, got.status, got.stderr)
				}
			})
		}
	}
}
