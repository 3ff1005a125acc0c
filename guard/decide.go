package guard

import (
	"cmp"
	"fmt"
	"slices"

	"gshell/guard/facts"
	"gshell/scan"
)

// An Outcome is the decision on an action that may run.
type Outcome struct {
	Decision
	Done func(status int) // takes the action's status; may be nil
}

// Judge says what the policy makes of an action. It asks nobody and changes nothing.
func (g *Guard) Judge(a *Action) Decision { return g.judged(a).decision() }

func (g *Guard) judged(a *Action) (j *judgement) {
	j = g.newJudgement(a)
	defer j.survive()
	switch {
	case !j.line.enabled && j.line.err == nil:
	case a.Effects != nil && a.Actor == Descendant:
		j.descendantEffects()
	case a.Effects != nil:
		j.effects(&a.Command, a.Effects)
	default:
		j.step(&a.Command)
	}
	return j
}

// survive turns a fault in the guard into a refusal. It must be deferred.
func (j *judgement) survive() {
	fault := recover()
	if fault == nil && j.line.err != nil {
		fault = j.line.err
	}
	if fault != nil {
		j.found = append(j.found, Decision{Verdict: Deny, Risk: Blocked, Why: fmt.Sprint("gshell could not decide: ", fault)})
	}
}

// Decide judges an action, has a question answered, saves what would be lost,
// and records the result. The error, if it may not run, is a *Stop.
func (g *Guard) Decide(a *Action) (Outcome, error) {
	j := g.judged(a)
	d := j.decision()
	if a.Actor == Descendant {
		g.inherit(a, &d)
	}
	done, err := g.settle(a, &d)
	if err == nil && a.Watched && d.Listed && d.Cover == "" {
		g.cover(a, &d) // what the allow list lets a program do, its system calls may do
	}
	if err == nil {
		j.remember()
	}
	if d.AnsweredBy != "" && a.Tool() == "find" {
		d.Inner = nil // the answer was about every file that it finds
	}
	return Outcome{d, done}, err
}

// settle carries a decision through to the end.
func (g *Guard) settle(a *Action, d *Decision) (done func(status int), err error) {
	observed := g.observes(d)
	if d.Verdict == Ask && !observed {
		g.answer(a, d)
	} else if d.Verdict == Allow && a.Edit != "" {
		g.review(a, d)
	}
	if (d.Verdict == Allow || observed) && !a.Ahead && !d.Losses.Empty() {
		if err := g.save(a, d); err != nil && !observed && g.mustSave(d) {
			d.Verdict, d.Risk = Ask, High
			d.Why += fmt.Sprintf(", and it could not be saved for undo: %v", err)
			g.answer(a, d)
		}
	}
	if d.Verdict != Allow && !observed {
		if done := g.record(a, d); done != nil {
			done(StopStatus)
		}
		return nil, &Stop{a, d}
	}
	if a.Ahead {
		return nil, nil
	}
	return g.record(a, d), nil
}

// mustSave reports whether an action is allowed only because it can be undone.
func (g *Guard) mustSave(d *Decision) bool {
	older := func(path string) bool { return !g.isOuterLines(path) }
	return d.AnsweredBy == "" && !d.Listed && d.Risk == Medium && g.verdictFor(High) != Allow &&
		slices.ContainsFunc(slices.Concat(d.Losses.Removed, d.Losses.Changed), older)
}

// answer turns a question into Allow or Deny, or leaves it open if nobody answers.
func (g *Guard) answer(a *Action, d *Decision) {
	line := g.current()
	key := fmt.Sprintf("%q %q %v %s", a.Argv, a.Dir, a.Writes, d.Rule)
	if earlier, ok := line.approved.LoadAndDelete(key); ok && !a.Ahead {
		d.Verdict, d.AnsweredBy, d.Cover = Allow, earlier.(*Decision).AnsweredBy, earlier.(*Decision).Cover
		return
	}
	switch {
	case g.granted(a, d):
		d.Verdict, d.AnsweredBy = Allow, cmp.Or(d.AnsweredBy, "grant")
		return
	case line.autoDeny:
		d.Verdict = Deny
	case g.review(a, d):
		d.AnsweredBy = "reviewer"
	case g.ask(a, d):
		d.Verdict, d.AnsweredBy = Allow, cmp.Or(d.AnsweredBy, "user")
	}
	if d.Verdict == Allow && a.Ahead {
		line.approved.Store(key, d)
	}
}

// remember keeps what later commands of the line need to know about one that is going to run.
func (j *judgement) remember() {
	c := &j.action.Command
	if !c.Builtin || len(c.Writes) > 0 {
		j.line.act()
	}
	for _, path := range j.creates {
		j.line.created.Store(path, true)
	}
	for _, path := range j.downloads {
		j.line.downloaded.Store(path, true)
	}
	for _, path := range j.loads {
		j.g.secrets.hold(path)
	}
	j.g.noteMoves(j.seen)
	crossesDevices := func(e scan.Effect) bool {
		return e.Op == scan.Move && !facts.SameDevice(e.Path, e.To) && j.g.ageOf(e.Path) != thisLine && j.g.places().Zone(e.Path) != facts.Temp
	}
	if j.stashes || slices.ContainsFunc(j.seen, crossesDevices) {
		j.line.reborn.Store(true)
	}
}
