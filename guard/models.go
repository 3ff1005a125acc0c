package guard

import (
	"cmp"
	"fmt"
	"os"
	"slices"
	"strings"

	"gshell/audit"
	"gshell/guard/classifier"
	"gshell/guard/remote"
	"gshell/guard/review"
	"gshell/guard/session"
	"gshell/guard/settings"
	"gshell/scan"
	"gshell/scan/readonly"
)

// A Harness supplies what only the agent's harness knows. Any field may be nil,
// and none is called while the classifier and the reviewer are off.
type Harness struct {
	// Request returns the user's latest request.
	Request func(*session.Session) string
	// Transcript returns the conversation so far, oldest entry first.
	Transcript func(s *session.Session, subagent string) ([]review.Entry, error)
	// Subagent names the child agent that submitted a line, or returns "" for the
	// main one. It is given the line's beginning, as in a LineMark.
	Subagent func(s *session.Session, line string) string
	// Notify shows a message that stops nothing, such as an automatic approval.
	// Without it, messages go to standard error.
	Notify func(message string)
}

// models is what a Guard keeps for the classifier and the reviewer.
type models struct {
	harness Harness
}

// SetHarness must be called before the first decision.
func (g *Guard) SetHarness(h Harness) { g.models.harness = h }

func (g *Guard) notify(text string) {
	message := "gshell: " + shown(audit.Mask(text))
	if notify := g.models.harness.Notify; notify != nil {
		notify(message)
	} else {
		fmt.Fprintln(os.Stderr, message)
	}
}

// assess puts a line that the agent submitted to the classifier, and to a reviewer
// whose scope is wider than questions.
func (g *Guard) assess(l *Line) error {
	r := g.reviewer()
	if !g.settings.Classifier.On() && r.scope == settings.ScopeOff {
		return nil
	}
	a, d := wholeLine(l), &Decision{Verdict: Allow}
	wide := r.scope == settings.ScopeCommands || r.scope == settings.ScopeAll
	if !r.halts(d) && (wide || g.settings.Classifier.On()) && !g.exempt(l) {
		refusal, asked := g.foresee(l)
		if refusal != nil {
			_, err := g.settle(refusal.action, &refusal.decision)
			return err
		}
		g.raise(d, g.classify(l), asked)
		if wide && !asked && d.Verdict == Allow {
			g.consult(r, a, d)
		}
	}
	if d.Verdict == Allow && d.Classified == nil && d.Review == nil {
		return nil
	}
	done, err := g.settle(a, d)
	if done != nil {
		done(0)
	}
	a.Ahead = true // for a stop's message; any sooner, and a grant would not be used up
	return err
}

// wholeLine is the action that stands for a line. It starts no program itself.
func wholeLine(l *Line) *Action {
	argv := []string{"bash", "-c", l.Text}
	if l.Script != "" {
		argv = []string{"bash", l.Script}
	}
	return &Action{Command: scan.Command{Argv: argv, Builtin: true, Dir: l.Dir}, Actor: l.Actor}
}

// exempt reports whether each of a line's commands only reads, or is decided by a list.
func (g *Guard) exempt(l *Line) bool {
	if l.Script != "" {
		return nested() // a tool that is written in bash, started by a line that has been seen
	}
	j := g.newJudgement(&Action{})
	switches, _ := g.session.Switches() // if they cannot be read, the rules refuse everything
	defines := func(name string) bool { return l.Defines != nil && l.Defines(name) }
	return readonly.Line(l.Text, defines, func(argv []string) bool {
		c := &scan.Command{Argv: argv, Dir: l.Dir}
		_, listed := onList(slices.Concat(g.settings.Deny, g.settings.Ask), c)
		return listed || j.onAllowList(c) || switches.Allows(Allowance(argv).Key)
	})
}

// foresee finds a command that the rules will refuse, which no model may be shown.
// asked says that they will ask about every command but cd, so that a
// question about the whole line would only be the same one twice.
func (g *Guard) foresee(l *Line) (refusal *verdictOn, asked bool) {
	steps, _ := scan.ReadShell(l.Text, scan.Start{Dir: l.Dir, Getenv: l.Getenv, Defines: l.Defines}) // the shell reports syntax errors
	verdicts, _ := g.readLine(l, steps, true)
	if i := slices.IndexFunc(verdicts, func(v verdictOn) bool { return v.decision.Verdict == Deny }); i >= 0 {
		return &verdicts[i], false
	}
	passes := func(v verdictOn) bool {
		return v.decision.Verdict == Allow && (!v.action.Builtin || v.action.Name() != "cd")
	}
	asks := func(v verdictOn) bool { return v.decision.Verdict == Ask }
	return nil, len(verdicts) == len(steps) && slices.ContainsFunc(verdicts, asks) && !slices.ContainsFunc(verdicts, passes)
}

// Classify adds the classifier's opinion to what the rules make of a line.
func (g *Guard) Classify(l *Line, s *Stop) {
	if g.settings.Classifier.On() && g.Enabled() && s.Decision.Verdict != Deny && !g.exempt(l) && g.raise(s.Decision, g.classify(l), false) {
		s.Action = wholeLine(l)
	}
}

// maskKeys has the models' own keys masked, wherever they are kept, so that one
// provider is never sent another's. It returns the files that may hold them.
func (g *Guard) maskKeys() (files []string) {
	c := g.settings.Classifier
	for _, model := range append([]settings.Model{{KeyEnv: c.KeyEnv, KeyFile: c.KeyFile}}, g.settings.Review.Models...) {
		key, _ := remote.FindKey(model.KeyEnv, model.KeyFile.Expand()) // the model that needs it says why it is missing
		audit.Remember("API_KEY", key.Value)
		if model.KeyFile != "" {
			files = append(files, model.KeyFile.Expand())
		}
	}
	return files
}

// nested reports whether this process descends from an agent's shell.
func nested() bool { return session.Inherited() <= session.Attended }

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

// ModelStatus describes the classifier and the reviewer, as pairs of a label and
// its text, which is safe to print. It contacts neither.
func (g *Guard) ModelStatus() (status [][2]string) {
	add := func(label, format string, args ...any) {
		status = append(status, [2]string{label, shown(fmt.Sprintf(format, args...))})
	}
	if s := g.settings.Classifier; s.On() {
		service := classifier.FindService(s, "", false)
		add("classifier", "%s at %s, %s; on failure: %s", service.Model, service.URL, keyStatus(s.KeyEnv, s.KeyFile), s.OnFailure)
	} else {
		add("classifier", "off")
	}

	r := g.reviewer()
	s := r.Settings
	if r.err != nil {
		add("reviewer", "warning: %v", r.err)
	} else if s.Mode == settings.ModeOff {
		add("reviewer", "off")
		return status
	} else {
		add("reviewer", "%s; scope: %s; subagents: %s", s.Mode, s.Scope, s.Subagents)
	}
	if len(s.Models) == 0 {
		add("model", "warning: there is none, so every review fails as %s", review.NoModel)
	}
	for _, model := range s.Models {
		add("model", "%s at %s, %s", model.Model, model.URL, keyStatus(model.KeyEnv, model.KeyFile))
	}
	var tripped []string
	for name, agent := range r.ledger.Agents {
		if agent.Tripped {
			tripped = append(tripped, cmp.Or(name, "the main agent"))
		}
	}
	if slices.Sort(tripped); len(tripped) > 0 {
		add("breaker", "tripped for %s; gshell review reset lets it go on", strings.Join(tripped, ", "))
	}
	return status
}

func keyStatus(variable string, file settings.Path) string {
	key, err := remote.FindKey(variable, file.Expand())
	switch {
	case err != nil:
		return "warning: " + err.Error()
	case key.Source == "":
		return "with no key"
	}
	return "key from " + key.Source
}
