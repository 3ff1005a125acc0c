package glob

import (
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"

	"mvdan.cc/sh/v3/pattern"
)

// TestAgreesWithRegexps compares with mvdan.cc/sh's translation, on the patterns that it can express.
func TestAgreesWithRegexps(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	join := func(pieces ...string) (s string) {
		for range random.IntN(5) {
			s += pieces[random.IntN(len(pieces))]
		}
		return s
	}
	for range 5000 {
		source := join("a", "b", "é", "*", "?", "[ab]", "[!a]", "[[:alpha:]]", `\*`, "@(a|bb)", "+(a|b)", "*(ab)", "?(é)")
		subject := join("a", "b", "ab", "é", "*")
		expression, err := pattern.Regexp(source, pattern.EntireString|pattern.ExtendedOperators)
		if err != nil || strings.Contains(source, "alpha") && strings.Contains(subject, "é") {
			continue
		}
		if got, want := Compile(source, Extended).Match(subject), regexp.MustCompile(expression).MatchString(subject); got != want {
			t.Fatalf("%q on %q: got %v", source, subject, got)
		}
	}
}

func TestMatch(t *testing.T) {
	for _, c := range []struct {
		source, subject string
		mode            Mode
		want            bool
	}{
		{"!(*.c).h", "a.h", Extended, true},
		{"a!(b)", "ab", Extended, false},
		{"@(a)", "@(a)", 0, true},
		{"??", "é", Bytes, true},
		{"?", "\xff", 0, true},
		{"[a-c]X", "Bx", Fold, true},
		{"[", "[", 0, true},
		{strings.Repeat("*(*a)", 20) + "b", strings.Repeat("a", 60), Extended, false}, // exponential by backtracking
	} {
		if got := Compile(c.source, c.mode).Match(c.subject); got != c.want {
			t.Errorf("%q on %q: got %v", c.source, c.subject, got)
		}
	}
}
