package guard

import (
	"fmt"
	"os"
	"slices"

	"gshell/audit"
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
		f := g.foresee(l)
		if f.refusal != nil {
			_, err := g.settle(f.refusal.action, &f.refusal.decision)
			return err
		}
		g.raise(d, g.classify(l), f.asked)
		if wide && !f.asked && d.Verdict == Allow {
			d.Losses = f.losses
			g.consult(r, a, d)
			d.Losses = Losses{} // each command saves its own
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

// A forecast is what the rules will make of a line.
type forecast struct {
	refusal *verdictOn // a command that they will refuse, so that no model may be shown the line
	// asked says that they will ask about every command but cd, so that a
	// question about the whole line would only be the same one twice.
	asked  bool
	losses Losses
}

func (g *Guard) foresee(l *Line) (f forecast) {
	steps, _ := scan.ReadShell(l.Text, scan.Start{Dir: l.Dir, Getenv: l.Getenv, Defines: l.Defines}) // the shell reports syntax errors
	verdicts, _ := g.readLine(l, steps, forModels)
	questions, moves := 0, 0
	for _, v := range verdicts {
		switch f.losses.add(v.decision.Losses); {
		case v.decision.Verdict == Deny:
			return forecast{refusal: &v}
		case v.decision.Verdict == Ask:
			questions++
		case v.action.Builtin && v.action.Name() == "cd":
			moves++
		}
	}
	f.asked = questions > 0 && questions+moves == len(steps)
	return f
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
