package guard

import (
	"os"
	"strings"
	"testing"
	"unicode"

	"gshell/guard/rules"
)

// TestExamples runs the examples that every rule carries.
func TestExamples(t *testing.T) {
	for _, set := range rules.Families() {
		t.Run(set.Name, func(t *testing.T) { testExamples(t, fixtureGuard(t), set) })
	}
	for _, name := range rules.PresetNames() {
		t.Run(name, func(t *testing.T) { testExamples(t, fixtureGuard(t, withPreset(name)), rules.Preset(name)) })
	}
}

func testExamples(t *testing.T, g *Guard, set *rules.Set) {
	for _, rule := range set.Rules {
		if rule.When != "" && conditionNamed(rule.When) == nil {
			t.Fatalf("%s: there is no condition %q", rule.ID, rule.When)
		}
		if len(rule.Commands) > 0 && (len(rule.Match) == 0 || len(rule.NoMatch) == 0) {
			t.Errorf("%s needs examples in both match and no_match", rule.ID)
		}
		for _, line := range g.WrongExamples(&rule, os.LookupEnv) {
			report := g.Check(g.lineOf(line))
			t.Errorf("%s: %q raises %v (%s, syntax error: %v)", rule.ID, line, report.Rules, report.Decision.Why, report.Syntax)
		}
		if rule.Instead != "" && !unicode.IsUpper(rune(rule.Instead[0])) {
			if d := g.Check(g.lineOf(rule.Instead)).Decision; d.Verdict != Allow {
				t.Errorf("%s suggests %q, which meets %s", rule.ID, rule.Instead, d.Rule)
			}
		}
	}
}

func TestLockFileAdviceIsAllowed(t *testing.T) {
	g := fixtureGuard(t)
	names := "package-lock.json bun.lockb bun.lock yarn.lock pnpm-lock.yaml poetry.lock uv.lock Cargo.lock Gemfile.lock flake.lock go.sum"
	for name := range strings.FieldsSeq(names) {
		d := g.Check(g.lineOf("echo x > src/" + name)).Decision
		if d.Rule != "files.lock-file" || d.Instead == "" {
			t.Errorf("%s: got %s, with the advice %q", name, outcome(d), d.Instead)
		}
		if advice := g.Check(g.lineOf(d.Instead)).Decision; advice.Verdict != Allow {
			t.Errorf("%s: the advice %q meets %s", name, d.Instead, advice.Rule)
		}
	}
}
