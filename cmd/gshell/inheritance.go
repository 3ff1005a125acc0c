package main

import (
	"net/url"
	"strconv"
	"time"

	"gshell/audit"
	"gshell/guard"
	"gshell/guard/facts"
	"gshell/guard/session"
)

// An inheritance is what a gshell hands to the gshells that it starts. The
// session, the settings and the switches are not in it: a child finds those itself.
type inheritance struct {
	line      guard.LineMark
	trail     guard.Trail
	workspace string
	cover     string // an approval, which the guard verifies
	pass      string // makes it a harness's plumbing, if the session confirms it
	human     bool   // believed only outside an agent's processes
	batched   bool   // xargs or find is choosing the files
}

func (in inheritance) String() string {
	values := url.Values{
		"line": {in.line.Key}, "text": {in.line.Text}, "since": {strconv.FormatInt(in.line.Since.UnixNano(), 10)},
		"parent": {in.trail.Parent}, "run": {string(in.trail.Run)}, "secret": in.trail.Secrets,
		"workspace": {in.workspace}, "cover": {in.cover}, "pass": {in.pass},
	}
	for name, set := range map[string]bool{"reborn": in.line.Reborn, "human": in.human, "batched": in.batched} {
		if set {
			values.Set(name, "")
		}
	}
	return values.Encode()
}

func parseInheritance(text string) (in inheritance) {
	if text == "" {
		return in
	}
	values, _ := url.ParseQuery(text) // what is unreadable is left out
	in.line = guard.LineMark{Key: values.Get("line"), Text: values.Get("text"), Reborn: values.Has("reborn")}
	if since, err := strconv.ParseInt(values.Get("since"), 10, 64); err == nil {
		in.line.Since = time.Unix(0, since)
	}
	in.trail = guard.Trail{Parent: values.Get("parent"), Run: audit.Run(values.Get("run")), Secrets: values["secret"]}
	in.workspace, in.cover, in.pass = values.Get("workspace"), values.Get("cover"), values.Get("pass")
	in.human, in.batched = values.Has("human"), values.Has("batched")
	return in
}

// open returns the guard for a process that was handed this.
func (in inheritance) open() (*guard.Guard, error) {
	s, err := session.Current(physicalDir())
	if err != nil {
		return nil, err
	}
	if in.line.Key != "" && in.workspace != s.Workspace && (in.human || !facts.Exists(s.Dir)) {
		s.Workspace = in.workspace // nothing on disk has pinned it
	}
	g, err := guardFor(s)
	if err == nil {
		g.Resume(in.trail)
	}
	return g, err
}
