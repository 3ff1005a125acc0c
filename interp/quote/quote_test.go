package quote

import (
	"math/rand/v2"
	"strings"
	"testing"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"
)

// TestQuotedTextReadsBack has another implementation read each form.
func TestQuotedTextReadsBack(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	pieces := []string{"a", " ", "'", `"`, `\`, "$x", "`", "\n", "\x1b", "\xff", "é", "~", "#", "{a,b}", "*"}
	for range 2000 {
		var text string
		for range random.IntN(5) {
			text += pieces[random.IntN(len(pieces))]
		}
		for _, form := range []func(string) string{Always, Word, Double, Backslash} {
			file, err := syntax.NewParser().Parse(strings.NewReader(": "+form(text)), "")
			if err != nil {
				t.Fatalf("%q as %s: %v", text, form(text), err)
			}
			fields, err := expand.Fields(nil, file.Stmts[0].Cmd.(*syntax.CallExpr).Args[1:]...)
			if err != nil || len(fields) != 1 || fields[0] != text {
				t.Fatalf("%q as %s reads back as %q, %v", text, form(text), fields, err)
			}
		}
	}
}
