package guard

import (
	"path/filepath"
	"slices"
	"strings"

	"gshell/guard/facts"
	"gshell/guard/rules"
	"gshell/scan"
)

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
	if j.action.Actor != Plumbing && !j.action.helper && len(j.g.userSet.Rules) > 0 {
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
	for _, path := range c.RemoteTargets() {
		j.remoteEffect(c, scan.Effect{Op: scan.Overwrite, Path: path})
	}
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
	path := facts.Follow(c.Path)
	if filepath.Base(path) == c.Name() {
		return
	}
	real := c.With(slices.Concat([]string{path}, c.Argv[1:])...)
	const multiCall scan.Words = "busybox toybox coreutils"
	if real.Tool() != c.Tool() && !multiCall.Has(real.Name()) {
		other := j.beside()
		other.byTool, other.aliased = true, true
		other.command(real)
	}
}
