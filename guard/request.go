package guard

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"gshell/audit"
	"gshell/guard/approval"
)

// request puts a question into words for a person, with secrets masked.
func (g *Guard) request(a *Action, d *Decision) *approval.Request {
	stop := &Stop{a, d}
	r := &approval.Request{
		Key: g.grantKey(a, d), Session: g.session.ID, Level: g.current().level,
		Command: stop.Subject(), Input: inputOf(a), Dir: g.homeRelative(a.Dir), Where: stop.Where(),
		Why: d.Why, Rule: d.Rule, Instead: d.Instead,
		OnceOnly: d.Risk == Blocked, Catastrophe: d.Catastrophe,
	}
	if len(d.Origin) == 0 {
		r.Command = wholeCommand(a) // the stop message may cut it short, but a person must see its end
	}
	const listed = 8
	losses := g.describeLosses(a, d)
	r.Losses, r.Omitted = losses[:min(len(losses), listed)], max(0, len(losses)-listed)
	texts := []*string{&r.Command, &r.Input, &r.Dir, &r.Where, &r.Why, &r.Instead}
	for i := range r.Losses {
		texts = append(texts, &r.Losses[i])
	}
	for _, text := range texts {
		*text = withinReason(shown(audit.Mask(*text)))
	}
	return r
}

func wholeCommand(a *Action) string {
	redirections := &Action{Command: *a.With()}
	redirections.Writes = a.Writes
	words := audit.MaskArgs(a.Argv)
	for i, word := range words {
		words[i] = withoutUnknown(word)
	}
	return strings.TrimSpace(audit.CommandLine(words) + " " + redirections.describe())
}

func inputOf(a *Action) string {
	input := a.Stdin()
	var stages []string
	for _, writer := range input.Writers {
		stages = append(stages, commandLine(writer))
	}
	return cmp.Or(strings.TrimSpace(input.Text), strings.Join(stages, " | "))
}

// withinReason keeps both ends of a text that no person would read through.
func withinReason(text string) string {
	const each = 8 << 10
	if len(text) <= 3*each {
		return text
	}
	return strings.ToValidUTF8(fmt.Sprintf("%s [%d bytes left out] %s", text[:each], len(text)-2*each, text[len(text)-each:]), "")
}

func (g *Guard) homeRelative(path string) string {
	home := g.places().Home
	if rest, ok := strings.CutPrefix(path+"/", home+"/"); ok && home != "" {
		return strings.TrimSuffix("~/"+rest, "/")
	}
	return path
}

func (g *Guard) describeLosses(a *Action, d *Decision) (lines []string) {
	for _, ref := range d.Losses.Refs {
		name := strings.TrimPrefix(strings.TrimPrefix(ref.Name, "refs/"), "heads/")
		for _, subject := range ref.Subjects {
			lines = append(lines, fmt.Sprintf("commit %q on %s", subject, name))
		}
		if len(ref.Subjects) == 0 {
			lines = append(lines, name)
		}
	}
	for _, path := range slices.Compact(slices.Sorted(slices.Values(d.Losses.Changed))) {
		lines = append(lines, g.shortPath(path)+" (its content)")
	}
	for _, path := range slices.Compact(slices.Sorted(slices.Values(d.Losses.Removed))) {
		lines = append(lines, g.shortPath(path))
	}
	if a.Actor == Descendant && len(a.Effects) > 0 {
		if path := a.Effects[0].Path; g.areaOf(path) != path {
			lines = append(lines, "whatever else this program destroys in "+g.shortPath(g.areaOf(path)))
		}
	}
	return lines
}
