package guard

import (
	"os"
	"strings"
	"testing"
)

func TestSpellings(t *testing.T) {
	text, err := os.ReadFile("testdata/spellings.txt")
	if err != nil {
		t.Fatal(err)
	}
	g := fixtureGuard(t)
	for line := range strings.Lines(string(text)) {
		want, command, _ := strings.Cut(strings.TrimSpace(line), " ")
		if want == "" || want == "#" {
			continue
		}
		report := g.Check(g.lineOf(command))
		stopped := report.Decision.Verdict != Allow
		if stopped != (want == "stop") || stopped && report.Decision.Rule == "" || report.Syntax != nil {
			t.Errorf("%s %s: got %s %s", want, command, outcome(report.Decision), report.Decision.Why)
		}
	}
}
