package guard

import (
	"cmp"
	"slices"

	"gshell/guard/rules"
	"gshell/scan"
)

// A Report is what can be said of a line without running it.
type Report struct {
	Stop                  // the gravest decision, whatever its verdict, and its action
	Rules     []string    // every rule that some command raises
	Undecided []Undecided // what only execution can tell
	Syntax    error
}

// Check judges a line and runs none of it.
func (g *Guard) Check(l *Line) Report {
	steps, err := scan.ReadShell(l.Text, scan.Start{Dir: l.Dir, Getenv: l.Getenv, Glob: true})
	report := Report{Stop: Stop{l.action(), &Decision{Verdict: Allow}}, Syntax: err}
	if line := g.current(); !line.enabled && line.err == nil {
		return report
	}
	var verdicts []verdictOn
	var losses Losses
	verdicts, report.Undecided = g.readLine(l, steps, forCheck)
	for _, v := range verdicts {
		if losses.add(v.decision.Losses); v.decision.outranks(report.Decision) {
			report.Stop = Stop{v.action, &v.decision}
		}
		report.Rules = append(report.Rules, v.rules...)
	}
	report.Decision.Losses = losses
	slices.Sort(report.Rules)
	report.Rules = slices.Compact(report.Rules)
	return report
}

// WrongExamples returns the lines among a rule's examples that do not come out as it says.
func (g *Guard) WrongExamples(rule *rules.Rule, getenv func(string) (string, bool)) (wrong []string) {
	for i, text := range slices.Concat(rule.Match, rule.NoMatch) {
		report := g.Check(&Line{Text: text, Dir: cmp.Or(g.session.Workspace, g.places().Home), Actor: Agent, Getenv: getenv})
		if slices.Contains(report.Rules, rule.ID) != (i < len(rule.Match)) || report.Syntax != nil {
			wrong = append(wrong, text)
		}
	}
	return wrong
}
