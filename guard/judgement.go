package guard

import (
	"cmp"
	"slices"

	"gshell/audit"
	"gshell/guard/facts"
	"gshell/guard/rules"
	"gshell/scan"
)

// A judgement gathers the findings about one action. It is copied for each
// wrapper or script that it looks into, and the copies share their findings.
type judgement struct {
	*findings
	g      *Guard
	line   *lineState
	action *Action

	frames audit.Origin // the scripts around the command, innermost first
	depth  int
	offset int // of the command in the action's Argv, or -1 if it is not there

	remote    bool // it runs on another machine
	thorough  bool // the worst is assumed, of what will run and of what it will find
	lastLook  bool // nothing will judge it as it runs, so what is not certain to run counts too
	inAdvance bool // no child shell will be started, so its text is read now
	again     bool // it will be judged again as it runs, and its losses saved then
	unsettled bool // an earlier command may change what git or a link says
	applied   bool // an earlier command applies a stash
	stale     bool // an earlier command rewrites a file that this one names
	captured  bool // its output goes to a substitution
	batched   bool // a search or a list chose its files
	byTool    bool // a tool chose it, so presets do not apply
	aliased   bool // it is the file behind a program that is judged by its name too
	allowed   bool // the allow list covers it
	denyOnly  bool // a question will be asked by the shell that runs it

	moves []scan.Effect // that earlier commands are certain to make
}

type findings struct {
	found   []Decision
	open    []Undecided
	seen    []scan.Effect
	inner   []int
	batches bool
	listed  []int // inner commands that have been judged with every file that they will get
	tooDeep bool
	paths   facts.Resolver

	postponed []func() // find small losses that will be saved later, and that only a question needs to name now

	// For the rest of the line, should the action run.
	creates, downloads, loads []string
	stashes                   bool
}

// Undecided is something about a command that only execution can tell.
type Undecided struct {
	Command string       `json:"command"`
	Why     string       `json:"why"`
	Origin  audit.Origin `json:"-"`
}

// A finding is what a condition has found out.
type finding struct {
	detail  string // completes the rule's reason
	instead string // replaces the rule's advice
	losses  Losses
	minor   bool // it is small enough to be saved for undo instead of asked about
}

const maxDepth = 16

func (g *Guard) newJudgement(a *Action) *judgement {
	return &judgement{findings: &findings{}, g: g, line: g.current(), action: a, batched: a.Batched}
}

// within returns the judgement for text that was found at a place.
func (j *judgement) within(frame audit.Frame) *judgement {
	in := *j
	in.frames = slices.Concat(audit.Origin{frame}, j.frames)
	in.depth, in.offset, in.inAdvance = j.depth+1, -1, true
	in.allowed = j.allowed && j.remote
	return &in
}

// decision is the gravest finding, with the losses of all.
func (j *judgement) decision() Decision {
	if slices.ContainsFunc(j.found, func(d Decision) bool { return d.Verdict == Ask }) {
		j.catchUp()
	}
	gravest := Decision{Verdict: Allow}
	var losses Losses
	for i := range j.found {
		if losses.add(j.found[i].Losses); j.found[i].outranks(&gravest) {
			gravest = j.found[i]
		}
	}
	gravest.Losses, gravest.Effects, gravest.Inner, gravest.Batches = losses, j.seen, j.inner, j.batches
	return gravest
}

func (j *judgement) catchUp() {
	defer j.survive()
	for _, find := range j.postponed {
		find()
	}
	j.postponed = nil
}

// level is the level that applies to the actor.
func (j *judgement) level() string {
	if level := j.line.level; j.submitted() || level == "high" {
		return level
	}
	return "medium"
}

// submitted reports whether the agent or the person wrote the action, and not a harness or a tool.
func (j *judgement) submitted() bool {
	return j.action.Actor != Plumbing && j.action.Actor != Descendant
}

func (j *judgement) add(c *scan.Command, d Decision) {
	d.Command, d.Origin = c.Argv, j.frames
	switch {
	case d.Verdict == Ask && j.allowed && !d.Listed && d.Risk < Blocked:
		d.Verdict, d.Listed = Allow, true
	case d.Verdict == Ask && j.denyOnly:
		return
	}
	j.found = append(j.found, d)
}

// raise adds a finding under a rule that facts decide.
func (j *judgement) raise(c *scan.Command, id, detail string) {
	j.raiseRule(c, rules.ByID(id), finding{detail: detail})
}

func (j *judgement) raiseRule(c *scan.Command, rule *rules.Rule, f finding) {
	if !j.inForce(rule) {
		return
	}
	d := Decision{Risk: riskNamed(rule.Risk), Rule: rule.ID, Why: rule.Reason(f.detail), Instead: cmp.Or(f.instead, rule.Instead), Losses: f.losses}
	if f.minor {
		d.Risk = Medium
	}
	d.Verdict = verdictAt(j.level(), d.Risk)
	d.Catastrophe = d.Risk == Blocked && !rule.AgentsOnly
	if d.Catastrophe && j.action.Actor == Human {
		d.Verdict = Ask
	}
	j.add(c, d)
}

func (j *judgement) inForce(rule *rules.Rule) bool {
	return !j.g.settings.Disables(rule.ID) && (!rule.AgentsOnly || j.action.Actor != Human)
}

// undecided notes what is left to execution.
func (j *judgement) undecided(c *scan.Command, why string) {
	if j.inAdvance && len(c.Argv) > 0 {
		j.open = append(j.open, Undecided{commandLine(c.Argv), why, j.frames})
	}
}
