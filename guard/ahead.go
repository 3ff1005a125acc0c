package guard

import (
	"cmp"
	"slices"
	"strings"

	"gshell/audit"
	"gshell/scan"
)

// Begin starts a line. It raises the stops that are already certain, so that
// the line does not run by half. done, which may be nil, takes the line's status.
func (g *Guard) Begin(l *Line) (done func(status int), err error) {
	if !l.Nested {
		g.startLine(cmp.Or(l.Text, l.Script), l.Piped)
		recorded := *l
		if l.Typed {
			recorded.Actor = Human
		}
		done = g.recordLine(&recorded)
	}
	if l.Actor != Plumbing && g.Enabled() {
		if err = g.lookAhead(l); err == nil && !l.Nested && l.Actor == Agent {
			err = g.assess(l)
		}
	}
	if err != nil && done != nil {
		done(StopStatus)
		done = nil
	}
	return done, err
}

// action stands for the whole line.
func (l *Line) action() *Action {
	return &Action{Command: scan.Command{Argv: []string{l.Text}, Builtin: true, Dir: l.Dir}, Actor: l.Actor, Origin: l.Origin}
}

// A verdictOn is a decision with the action that it is about.
type verdictOn struct {
	action   *Action
	decision Decision
	rules    []string
}

func (g *Guard) lookAhead(l *Line) error {
	if l.Script != "" && l.Script != "-" && !l.Nested {
		return g.scanScript(l)
	}
	for _, stop := range g.certainStops(l) {
		if g.observes(&stop.decision) {
			continue
		}
		if _, err := g.settle(stop.action, &stop.decision); err != nil {
			return err
		}
	}
	return nil
}

// certainStops lists the stops that a line is bound to meet: from its first refusal, or else all its questions.
func (g *Guard) certainStops(l *Line) []verdictOn {
	if !strings.ContainsAny(l.Text, ";&|\n(`") { // one command, which is about to be judged anyway
		return nil
	}
	getenv := func(name string) (string, bool) {
		if l.Getenv != nil {
			if value, set := l.Getenv(name); set {
				return value, true
			}
		}
		return scan.Unknown, true // something that the reader cannot follow may yet set it
	}
	steps, _ := scan.ReadShell(l.Text, scan.Start{Dir: l.Dir, Getenv: getenv, Defines: l.Defines}) // the shell reports syntax errors
	acts := func(step scan.Step) bool { return !step.Builtin || len(step.Writes) > 0 || step.ForkBomb }
	first := slices.IndexFunc(steps, acts)
	if first < 0 || !steps[first].ForkBomb && !slices.ContainsFunc(steps[first+1:], func(s scan.Step) bool { return s.Certain || s.ForkBomb }) {
		return nil // nothing can happen before the last command is judged
	}
	stops, _ := g.readLine(l, steps, forStops)
	stops = slices.DeleteFunc(stops, func(s verdictOn) bool { return s.decision.Verdict == Allow })
	if i := slices.IndexFunc(stops, func(s verdictOn) bool { return s.decision.Verdict == Deny }); i >= 0 {
		stops = stops[i:]
	}
	return stops
}

// scanScript reads the script that a shell was started on, if a preset says to.
func (g *Guard) scanScript(l *Line) error {
	a := &Action{Command: scan.Command{Argv: []string{"bash", l.Script}, Dir: l.Dir, Getenv: l.Getenv}, Actor: l.Actor, Ahead: true}
	j := g.newJudgement(a)
	p := scan.Program{Language: "shell", Interpreter: "bash", File: a.Abs(l.Script)}
	if !j.scansWhole(p) {
		return nil
	}
	j.shellProgram(&a.Command, p)
	d := j.decision()
	_, err := g.settle(a, &d)
	return err
}

// A purpose is what a line is read for.
type purpose uint8

const (
	forCheck  purpose = iota // it will not run
	forModels                // they are told all that it would lose
	forStops
)

// readLine judges each step of a line before any has run.
func (g *Guard) readLine(l *Line, steps []scan.Step, why purpose) (verdicts []verdictOn, open []Undecided) {
	ahead := why != forCheck
	var downloads []string
	g.newJudgement(&Action{}).eachStep(steps, func(j *judgement, step *scan.Step) {
		for len(step.Argv) > 1 && scan.Words("command builtin exec").Has(step.Argv[0]) && !strings.HasPrefix(step.Argv[1], "-") {
			step.Command = *withRedirections(step.Launches(), &step.Command) // as the shell does before it asks
		}
		// A stop that a supervisor would make needless is not certain.
		a := &Action{Command: step.Command, Actor: l.Actor, Ahead: ahead, Watched: ahead, Origin: func() audit.Origin {
			if l.Origin == nil || !l.Nested {
				return audit.Origin{{Kind: "main", Line: step.Line}}
			}
			return l.Origin()
		}}
		j.findings, j.action, j.inAdvance, j.again = &findings{downloads: downloads}, a, true, why == forStops
		// An approval is of exact words, and is known only to the process that got it.
		j.denyOnly = ahead && (step.Detached || !scan.Known(strings.Join(step.Argv, "")+step.Dir))
		func() {
			defer j.survive()
			j.readStep(step, false)
		}()
		verdict := verdictOn{action: a, decision: j.decision()}
		for _, d := range j.found {
			if d.Rule != "" {
				verdict.rules = append(verdict.rules, d.Rule)
			}
		}
		verdicts, open, downloads = append(verdicts, verdict), append(open, j.open...), j.downloads
	})
	return verdicts, open
}

// withRedirections returns the command that a prefix such as exec starts.
func withRedirections(launches []scan.Launch, outer *scan.Command) *scan.Command {
	inner := outer.With()
	if len(launches) > 0 {
		inner = launches[0].Command
	}
	inner.Writes, inner.Reads = outer.Writes, outer.Reads
	return inner
}
