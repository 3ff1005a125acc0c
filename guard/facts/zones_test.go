package facts

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"gshell/scan"
)

func TestWithinAnyIsWithinOneOfThem(t *testing.T) {
	const folders scan.Words = "/a /b/a\n\ta/b ab"
	random, pieces := rand.New(rand.NewPCG(1, 2)), []string{"/", "/", "a", "b", " ", "\n\t"}
	for range 20_000 {
		path := ""
		for range random.IntN(8) {
			path += pieces[random.IntN(len(pieces))]
		}
		want := slices.ContainsFunc(strings.Fields(string(folders)), func(folder string) bool { return Within(path, folder) })
		if got := withinAny(path, folders); got != want {
			t.Fatalf("%q: got %v", path, got)
		}
	}
}
