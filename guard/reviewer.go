package guard

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"gshell/guard/approval"
	"gshell/guard/facts"
	"gshell/guard/review"
	"gshell/guard/review/inspect"
	"gshell/guard/settings"
	"gshell/scan"
)

// A reviewer is the reviewer as it stands for the agent behind the current line.
type reviewer struct {
	review.Reviewer
	scope  settings.Scope // ScopeOff if this agent is not reviewed
	ledger review.Ledger
	err    error // the ledger could not be read
}

func (g *Guard) reviewer() reviewer {
	r := reviewer{Reviewer: review.Reviewer{Settings: g.settings.Review, SessionDir: g.session.Dir}, scope: settings.ScopeOff}
	if r.Settings.Mode == settings.ModeOff && len(r.Settings.Models) == 0 {
		return r // no session can turn it on, so no file is read
	}
	r.ledger, r.err = review.ReadLedger(r.SessionDir)
	r.Settings = r.ledger.Choices.Apply(r.Settings)
	if r.Settings.Mode == settings.ModeOff && r.err == nil {
		return r
	}
	if subagent := g.models.harness.Subagent; subagent != nil {
		r.Subagent = subagent(g.session, g.current().text)
	}
	r.scope = r.Settings.Scope
	if r.Subagent != "" && r.Settings.Subagents != settings.ScopeParent {
		r.scope = r.Settings.Subagents
	}
	return r
}

// halts turns a decision into a refusal if the agent's breaker has tripped, or may have.
func (r reviewer) halts(d *Decision) bool {
	why := "the reviewer has denied too many of this agent's actions, so its breaker has tripped"
	if r.err != nil {
		why = r.err.Error()
	} else if r.scope == settings.ScopeOff || !r.ledger.Agents[r.Subagent].Tripped {
		return false
	}
	*d = Decision{Verdict: Deny, Risk: Blocked, Why: why, Instead: "Stop and tell the user, who can run: gshell review"}
	return true
}

// review lets the reviewer answer a question, or judge an allowed file edit that is in its scope.
// It reports whether it did, and leaves its verdict in the decision.
func (g *Guard) review(a *Action, d *Decision) (answered bool) {
	// Only a human may override what is blocked.
	if a.Actor == Human || a.Lineage != nil && a.Lineage.Human() || d.Risk == Blocked || !g.Enabled() {
		return false
	}
	r := g.reviewer()
	if r.halts(d) {
		return true
	}
	changes := slices.ContainsFunc(a.Effects, func(e scan.Effect) bool { return e.Op != scan.Read })
	if r.scope == settings.ScopeOff || d.Verdict == Allow && (r.scope != settings.ScopeAll || !changes) {
		return false
	}
	if answered = g.consult(r, a, d); answered && d.Verdict == Allow {
		g.approve(a, d, g.grantKey(a, d))
	}
	return answered
}

// consult has an action reviewed, unless a human is there to do it.
func (g *Guard) consult(r reviewer, a *Action, d *Decision) (answered bool) {
	if r.Settings.Mode == settings.ModeHeadless && g.humanPresent() {
		return false
	}
	keyFiles := g.maskKeys()
	c := review.Case{Action: g.evidence(a, d), Files: g.inspectable(a, d, keyFiles)}
	if read := g.models.harness.Transcript; read != nil {
		var err error
		if c.Transcript, err = read(g.session, r.Subagent); err != nil {
			g.notify("the reviewer has no transcript: " + err.Error())
		}
	}
	ctx, stop := approval.While(context.Background(), func() bool { return !g.abandoned(a) })
	result := r.Review(ctx, c)
	stop()
	if result.Failure == review.NoModel && !r.ledger.Choices.Kept && g.humanPresent() && g.dismissReviewer(a, result.Rationale) {
		return false
	}

	d.Review = &result
	name := result.Model
	if len(result.Skipped) > 0 {
		name += " (unavailable: " + strings.Join(result.Skipped, "; ") + ")"
	}
	if result.Outcome == review.Allow {
		d.Verdict = Allow
		g.notify(fmt.Sprintf("approved: %s: reviewer %s, %s risk: %s", a.describe(), name, result.Risk, result.Rationale))
		if a.Ahead {
			g.record(a, d) // the line may end before the action is reached
		}
		return true
	}

	d.Verdict = Deny
	if d.Why == "" {
		d.Why = "the reviewer did not approve it"
	}
	switch {
	case result.Failure != "":
		d.Reply = fmt.Sprintf("the review failed (%s): %s. That says nothing of the action: try once more, or ask the user.", result.Failure, result.Rationale)
	case result.Tripped:
		d.Reply = fmt.Sprintf("reviewer %s, %s risk: %s This trips the breaker: stop, and tell the user.", name, result.Risk, result.Rationale)
	default:
		d.Reply = fmt.Sprintf("reviewer %s, %s risk: %s The user can appeal: gshell review appeal %s",
			name, result.Risk, result.Rationale, review.DenialID(r.Subagent, result.Hash))
	}
	return true
}

// dismissReviewer lets the human choose, once for the session, whether to do without a reviewer that has no model.
func (g *Guard) dismissReviewer(a *Action, why string) bool {
	offer := &Action{Command: scan.Command{Argv: []string{"gshell", "review", "mode", "off"}, Dir: a.Dir}, Actor: a.Actor}
	question := &Decision{
		Verdict: Ask, Risk: High, Insistent: true, Instead: "gshell review model",
		Why: "the reviewer has no model (" + why + "). With yes you answer for the rest of the session; with no, what needs a review is denied",
	}
	yes := g.ask(offer, question)
	// If the choice cannot be stored, it holds for this action.
	_ = review.Choose(g.session.Dir, func(c *review.Choices) {
		if c.Kept = question.Verdict == Deny; yes {
			c.Mode = settings.ModeOff
		}
	})
	return yes
}

// evidence is an action with what gshell knows of it.
func (g *Guard) evidence(a *Action, d *Decision) review.Action {
	e := review.Action{Hash: g.hash(a), Argv: a.Argv, Edit: a.Edit, Dir: a.Dir, Input: withoutUnknown(a.Stdin().Text), Facts: review.Facts{
		Workspace: g.session.Workspace, Rule: d.Rule, Concern: withoutUnknown(d.Why), Safer: d.Instead,
		Files: slices.Concat(d.Losses.Removed, d.Losses.Changed),
	}}
	for _, effect := range recordedEffects(a, d) {
		e.Files = append(e.Files, strings.TrimSpace(effect.Op+" "+effect.Path+" "+effect.To))
	}
	for _, ref := range d.Losses.Refs {
		for _, subject := range ref.Subjects {
			e.Facts.Commits = append(e.Facts.Commits, ref.Name+": "+subject)
		}
	}
	if !slices.Equal(d.Command, a.Argv) {
		for _, word := range d.Command {
			e.Facts.Command = append(e.Facts.Command, withoutUnknown(word))
		}
	}
	e.Origin = (&Stop{a, d}).Where()
	return e
}

// inspectable is what the reviewer may look at for one action.
func (g *Guard) inspectable(a *Action, d *Decision, keyFiles []string) inspect.Files {
	files := inspect.Files{Dir: a.Dir, Roots: []string{g.session.Workspace}}
	for _, folder := range g.settings.Review.Folders {
		files.Roots = append(files.Roots, facts.Resolve(folder.Expand()))
	}
	var resolver facts.Resolver
	for _, path := range namedPaths(a, d) {
		// The agent chooses these, so naming the home must not open it.
		if path = resolver.Entry(path); filepath.IsAbs(path) && g.places().Vital(path) == "" {
			files.Roots = append(files.Roots, path)
		}
	}

	private := slices.Concat(g.own(), keyFiles)
	for _, path := range private {
		private = append(private, facts.Resolve(path))
	}
	files.Secret = func(path string) bool {
		const vaults scan.Words = "secrets .secrets credentials .credentials .ssh .gnupg"
		return g.places().IsCredential(path) || facts.MayHoldSecrets(path) ||
			slices.ContainsFunc(strings.Split(strings.TrimPrefix(path, g.session.Workspace+"/"), "/"), vaults.Has) ||
			slices.ContainsFunc(private, func(folder string) bool { return facts.Within(path, folder) })
	}
	return files
}

// namedPaths lists all that could be a path in an action, and in shell text that it runs.
func namedPaths(a *Action, d *Decision) []string {
	paths := slices.Concat(d.Losses.Removed, d.Losses.Changed)
	for _, effect := range a.Effects {
		paths = append(paths, effect.Path)
	}
	steps := []scan.Step{{Command: a.Command}}
	if len(a.Argv) > 0 {
		if p, ok := a.Program(); ok && p.Language == "shell" {
			inner, _ := scan.ReadShell(p.Text, scan.Start{Dir: a.Dir, Getenv: a.Getenv})
			steps = append(steps, inner...)
		}
	}
	for _, step := range steps {
		for _, word := range step.Argv {
			if word != "" {
				paths = append(paths, step.Abs(word))
			}
		}
		for _, write := range step.Writes {
			paths = append(paths, write.Path)
		}
		paths = append(paths, step.Reads...)
	}
	return slices.DeleteFunc(paths, func(path string) bool { return !scan.Known(path) || !facts.Exists(path) })
}
