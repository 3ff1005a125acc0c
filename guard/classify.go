package guard

import (
	"fmt"

	"gshell/audit"
	"gshell/guard/classifier"
	"gshell/guard/session"
	"gshell/scan"
)

// Classify adds the classifier's opinion to what the rules make of a line.
func (g *Guard) Classify(l *Line, s *Stop) {
	if g.settings.Classifier.On() && g.Enabled() && s.Decision.Verdict != Deny && !g.exempt(l) && g.raise(s.Decision, g.classify(l), false) {
		s.Action = wholeLine(l)
	}
}

// classify returns nil if the classifier is off.
func (g *Guard) classify(l *Line) *audit.Classification {
	c := classifier.Classifier{Settings: g.settings.Classifier}
	if !c.Settings.On() {
		return nil
	}
	line := classifier.Line{Command: l.Text, Dir: l.Dir, Workspace: g.session.Workspace}
	if l.Script != "" {
		var err error
		if line.Command, err = scan.ReadScript(wholeLine(l).Abs(l.Script)); err != nil || l.Script == "-" {
			return &audit.Classification{Error: "the script cannot be read before it runs"}
		}
	}
	if request := g.models.harness.Request; request != nil {
		line.Request = request(g.session)
	}
	g.maskKeys()
	c.Service = classifier.FindService(c.Settings, g.session.Dir, nested())
	if state := session.StateDir(); state != "" {
		c.CacheDir = state + "/classifier"
	}
	return new(c.Classify(line))
}

// raise replaces a decision with the classifier's, if that is graver. asked says
// that an ordinary question would add nothing.
func (g *Guard) raise(d *Decision, c *audit.Classification, asked bool) (replaced bool) {
	if c == nil {
		return false
	}
	s, raised := g.settings.Classifier, Decision{Verdict: Allow}
	switch {
	case c.Error != "" && s.OnFailure != "allow":
		raised = Decision{Verdict: Verdict(s.OnFailure), Risk: High, Insistent: true, Why: "the classifier failed: " + c.Error}
	case len(c.Signals) > 0:
		risk, top := riskNamed(c.Risk), c.Signals[0]
		raised = Decision{Verdict: g.verdictFor(risk), Risk: risk}
		raised.Why = fmt.Sprintf("the classifier finds that this line %s (%s, score %.2f)", top.Says, top.ID, top.Score)
		if risk == Blocked && s.Overridable {
			raised.Verdict = Ask
		} else if risk != Blocked && asked {
			raised.Verdict = Allow
		}
	}
	if replaced = raised.outranks(d); replaced {
		raised.Losses = d.Losses
		*d = raised
	}
	d.Classified = c
	return replaced
}
