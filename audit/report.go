package audit

import (
	_ "embed"
	"fmt"
	"html"
	"slices"
	"strings"
	"time"
)

//go:embed report.css
var reportStyle string

// An Undoable is one line's losses, which `gshell undo ID` would put back.
type Undoable struct {
	ID      string
	Time    time.Time
	Command string
	Lost    []string
}

// page builds HTML by hand: html/template would cost every shell 50 µs at start-up.
type page struct{ strings.Builder }

// markup is a type of its own so that only constants become it without a conversion.
type markup string

// add writes markup, with texts escaped in the place of each %s.
func (p *page) add(format markup, texts ...string) {
	escaped := make([]any, len(texts))
	for i, text := range texts {
		escaped[i] = html.EscapeString(Printable(text))
	}
	fmt.Fprintf(p, string(format)+"\n", escaped...)
}

// Report returns the account as one HTML page that runs no script and loads nothing.
func (a *Account) Report(undoable []Undoable) string {
	title := "gshell session " + a.Session
	if a.Audit != "" {
		title = "gshell audit " + a.Audit
	}
	var p page
	p.add(`<!doctype html><html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width">`)
	p.add(`<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">`)
	p.add(`<title>%s</title><style>`, title)
	p.WriteString(reportStyle)
	p.add(`</style><h1>%s</h1>`, title)
	if len(a.records) > 0 {
		p.add(`<div class="faint">Started %s in <code>%s</code></div>`, a.Summary.Started.Local().Format("2006-01-02 15:04:05 MST"), a.records[0].Dir)
	}
	p.add(`<ul class="counts">`)
	for _, count := range a.Summary.counts() {
		p.add(`<li>%s</li>`, count)
	}
	p.add(`</ul>`)
	if a.Summary.Incomplete {
		p.add(`<p>%s</p>`, incomplete)
	}
	p.questions(a.records)
	p.undoable(undoable)
	p.timeline(a)
	p.add(`<h2>Commands</h2><ul class="tree">`)
	p.tree(a.Tree)
	p.add(`</ul></html>`)
	return p.String()
}

func (r *Record) class() string {
	switch {
	case r.Stopped():
		return "stopped"
	case r.approved():
		return "approved"
	case r.failed():
		return "failed"
	}
	return "ok"
}

// approved reports whether the action was asked about and let run, and not merely covered by its parent.
func (r *Record) approved() bool {
	return !r.Stopped() && r.AnsweredBy != "" && r.AnsweredBy != "parent"
}

func clock(t time.Time) string { return t.Local().Format(time.TimeOnly) }

func (p *page) questions(records []*Record) {
	p.add(`<h2>Stops and approvals</h2>`)
	records = slices.DeleteFunc(slices.Clone(records), func(r *Record) bool { return !r.Stopped() && !r.approved() })
	if len(records) == 0 {
		p.add(`<p class="faint">Nothing was stopped or asked about.</p>`)
		return
	}
	p.add(`<table>`)
	for _, r := range records {
		verdict := "approved"
		if r.Stopped() {
			verdict = r.stop()
		}
		p.add(`<tr><td>%s<td><b class="%s">%s</b><td><code>%s</code>`, clock(r.Time), r.class(), verdict, r.What())
		for _, note := range append(present(r.where()), r.notes()...) {
			p.add(`<small>%s</small>`, note)
		}
	}
	p.add(`</table>`)
}

func (p *page) undoable(entries []Undoable) {
	p.add(`<h2>What can be undone</h2>`)
	if len(entries) == 0 {
		p.add(`<p class="faint">Nothing is saved for undo.</p>`)
		return
	}
	p.add(`<table>`)
	for _, e := range entries {
		p.add(`<tr><td>%s<td><code>gshell undo %s</code><td><code>%s</code>`, clock(e.Time), e.ID, shorten(e.Command))
		for _, lost := range firstOf(e.Lost, 20) {
			p.add(`<small>%s</small>`, lost)
		}
	}
	p.add(`</table>`)
}

// longestTimeline is how many rows the timeline has. Beyond it, stops and the slowest are shown.
const longestTimeline = 200

// timeline shows the lines of a session, or the steps of a single line or script.
func (p *page) timeline(a *Account) {
	nodes := a.Tree
	if len(nodes) == 1 && len(nodes[0].Children) > 0 {
		nodes = nodes[0].Children
	}
	steps := stepsOf(nodes)
	p.add(`<h2>Timeline</h2>`)
	if len(steps) > longestTimeline {
		p.add(`<p class="faint">%s</p>`, fmt.Sprintf("The stops and the slowest of %d steps.", len(steps)))
		weight := func(n *Node) int64 {
			if n.holdsStop() {
				return a.Summary.Microseconds + 1
			}
			return n.Microseconds
		}
		slices.SortStableFunc(steps, func(x, y *Node) int { return int(weight(y) - weight(x)) })
		steps = steps[:longestTimeline]
		slices.SortFunc(steps, func(x, y *Node) int { return x.Time.Compare(y.Time) })
	}
	percent := func(d time.Duration) string {
		return fmt.Sprintf("%.2f%%", 99*d.Seconds()/max(a.Summary.duration(), 1).Seconds())
	}
	p.add(`<table class="timeline">`)
	for _, n := range steps {
		class := n.class()
		if n.holdsStop() {
			class = "stopped"
		}
		p.add(`<tr><td>%s<td><code>%s</code><td><small>%s</small><td><div class="bar %s" style="margin-left:%s;width:%s"></div>`,
			clock(n.Time), shorten(n.What()), strings.Join(present(n.outcome(), n.took()), ", "),
			class, percent(n.Time.Sub(a.Summary.Started)), percent(n.duration()))
	}
	p.add(`</table>`)
}

// stepsOf replaces each node that has no record by its children.
func stepsOf(nodes []*Node) (steps []*Node) {
	for _, n := range nodes {
		if n.Record != nil {
			steps = append(steps, n)
		} else {
			steps = append(steps, stepsOf(n.Children)...)
		}
	}
	return steps
}

func (n *Node) holdsStop() bool {
	return n.Record != nil && n.Stopped() || slices.ContainsFunc(n.Children, (*Node).holdsStop)
}

// mostUnfolded is how many children a node may have and still start unfolded.
const mostUnfolded = 100

func (p *page) tree(nodes []*Node) {
	for _, n := range nodes {
		p.add(`<li>`)
		switch {
		case len(n.Children) > mostUnfolded && !n.holdsStop():
			p.add(`<details><summary>`)
		case len(n.Children) > 0:
			p.add(`<details open><summary>`)
		}
		class, details := "faint", []string(nil)
		if n.Record != nil {
			class, details = n.class(), n.details()
		}
		what, facts := n.label()
		p.add(`<code class="%s">%s</code> <small>%s</small>`, class, what, strings.Join(facts, " · "))
		for _, detail := range details {
			p.add(`<small class="detail">%s</small>`, detail)
		}
		if len(n.Children) > 0 {
			p.add(`</summary><ul>`)
			p.tree(n.Children)
			p.add(`</ul></details>`)
		}
	}
}
