package guard

import (
	"slices"
	"strings"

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
	unsettled bool // an earlier command may change what git or a link says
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
	detail string // completes the rule's reason
	losses Losses
	minor  bool // it is small enough to be saved for undo instead of asked about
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
	d := Decision{Risk: riskNamed(rule.Risk), Rule: rule.ID, Why: rule.Reason(f.detail), Instead: rule.Instead, Losses: f.losses}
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

// step judges a simple command with its redirections.
func (j *judgement) step(c *scan.Command) {
	j.redirections(c)
	if len(c.Argv) == 0 {
		return
	}
	first := len(j.found)
	j.command(c)
	steers := c.Builtin && !scan.Words("echo printf pwd kill").Has(c.Argv[0]) // it has no effect outside the shell
	if j.level() == "none" && len(j.frames) == 0 && !steers && !j.onAllowList(c) &&
		!slices.ContainsFunc(j.found[first:], func(d Decision) bool { return d.Verdict != Allow }) {
		j.add(c, Decision{Verdict: Ask, Why: "the level is none, so only the allow list runs unasked"})
	}
}

// command judges a command and all that it is seen to start.
func (j *judgement) command(c *scan.Command) {
	switch {
	case len(c.Argv) == 0 || j.tooDeep:
		return
	case j.depth > maxDepth:
		j.tooDeep = true // text that runs itself twice would otherwise take for ever
		j.raise(c, "shell.too-deep", "")
		return
	case !scan.Known(c.Name()):
		j.undecided(c, "the program is not known yet")
		j.runsDownload(c, c.Argv[0])
		return
	}
	if j.lists(c) && !j.allowed {
		covered := *j
		covered.allowed = true
		j = &covered
	}
	j.matchRules(c)
	if c.Builtin {
		j.builtin(c)
	} else {
		j.program(c)
	}
	for _, launch := range c.Launches() {
		j.launch(c, launch)
	}
}

// matchRules raises the rules in the families, the presets and the user's settings that fit the command.
func (j *judgement) matchRules(c *scan.Command) {
	var sets []*rules.Set
	if j.action.Actor != Plumbing && len(j.g.userSet.Rules) > 0 {
		sets = append(sets, &j.g.userSet)
	}
	if j.presetsApply() {
		for _, name := range j.g.settings.Presets {
			sets = append(sets, rules.Preset(name))
		}
	}
	for _, name := range slices.Compact([]string{c.Name(), c.Tool()}) {
		own := sets
		if !c.Builtin || name == "kill" {
			own = append(rules.For(name), sets...)
		}
		for _, set := range own {
			for _, match := range set.Match(name, c.Argv[1:]) {
				j.test(c, match)
			}
		}
	}
}

func (j *judgement) test(c *scan.Command, match rules.Match) {
	rule := match.Rule
	if !j.inForce(rule) || rule.Project != "" && !isProject(j.g.session.Workspace, rule.Project) {
		return
	}
	f, holds := finding{}, true
	if rule.When != "" {
		f, holds = conditionNamed(rule.When)(j, c, match)
	}
	if holds {
		j.raiseRule(c, rule, f)
	}
}

// program judges what an external program does itself.
func (j *judgement) program(c *scan.Command) {
	if c.Path == "" && strings.Contains(c.Argv[0], "/") && scan.Known(c.Abs(c.Argv[0])) && !j.remote {
		c.Path = c.Abs(c.Argv[0])
	}
	if c.Path != "" && !j.aliased {
		j.realProgram(c)
	}
	effects, known := c.Effects()
	j.effects(c, effects)
	if c.Downloads() {
		j.noteDownloads(c, effects)
	}
	j.secretsOf(c, known)
	j.packageScript(c)
	switch c.Tool() {
	case "find":
		j.find(c)
	case "git":
		j.git(c)
	default:
		if subcommand, ok := strings.CutPrefix(c.Name(), "git-"); ok {
			j.beside().command(c.With(slices.Concat([]string{"git", subcommand}, c.Argv[1:])...))
		}
		if strings.HasPrefix(c.Argv[0], "/etc/init.d/") {
			j.beside().command(c.With(slices.Concat([]string{"service", c.Name()}, c.Argv[1:])...))
		}
		if !known || c.Tool() == "perl" || c.Tool() == "ruby" {
			j.interpreter(c)
		}
	}
}

// beside returns the judgement for another reading of the same command.
func (j *judgement) beside() *judgement {
	other := *j
	other.depth, other.offset = j.depth+1, -1
	return &other
}

// realProgram judges a program by its file too, since a link or exec -a can give it any name.
func (j *judgement) realProgram(c *scan.Command) {
	real := c.With(slices.Concat([]string{facts.Follow(c.Path)}, c.Argv[1:])...)
	const multiCall scan.Words = "busybox toybox coreutils"
	if real.Tool() != c.Tool() && !multiCall.Has(real.Name()) {
		other := j.beside()
		other.byTool, other.aliased = true, true
		other.command(real)
	}
}
