// Package guard decides whether an action may run, by what it would lose.
//
// [Guard.Judge] gathers findings about an action: from the user's lists, from
// the rules in package rules, and from the facts about the files that it would
// touch. The gravest finding is the decision. [Guard.Decide] then finds an
// answer to a question, saves what is about to be lost, and records the result.
// [Guard.Begin] does the same for what is already certain about a whole line.
package guard

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"gshell/guard/facts"
	"gshell/guard/rules"
	"gshell/guard/session"
	"gshell/guard/settings"
	"gshell/scan"
)

// A Guard decides for one process. Its methods may be called concurrently.
type Guard struct {
	settings *settings.Settings
	session  *session.Session

	places    func() *facts.Map
	own       func() []string // gshell's files and folders
	outerLine func() time.Time
	userSet   rules.Set
	line      atomic.Pointer[lineState]
	secrets   heldSecrets

	asking      asking
	saving      saving
	descendants descendants
	models      models
	recording   recording
}

// Options are what a Guard is made from.
type Options struct {
	Session  *session.Session
	Settings *settings.Settings
	// Wiring, if set, lists the files and folders that tie harnesses to gshell.
	// A relative one is in the workspace.
	Wiring func() []string
}

// New returns a Guard. It looks at no file until a decision needs it to.
func New(o Options) (*Guard, error) {
	where, err := session.Where()
	if err != nil {
		return nil, err
	}
	return newAt(where, session.OuterLine, o)
}

func newAt(where session.Places, outerLine func() time.Time, o Options) (*Guard, error) {
	for _, rule := range o.Settings.Rules {
		if rule.When != "" && conditionNamed(rule.When) == nil {
			return nil, fmt.Errorf("settings: rule %s: there is no condition %q", rule.ID, rule.When)
		}
	}
	g := &Guard{settings: o.Settings, session: o.Session, outerLine: sync.OnceValue(outerLine)}
	g.userSet = rules.Set{Tools: o.Settings.Tools, Rules: o.Settings.Rules}
	g.places = sync.OnceValue(func() *facts.Map {
		places := &facts.Map{Workspace: o.Session.Workspace}
		if where.Home != "" {
			places.Home = facts.Resolve(where.Home)
		}
		return places
	})
	g.own = sync.OnceValue(func() []string { return g.ownPaths(where, o.Wiring) })
	return g, nil
}

func (g *Guard) ownPaths(where session.Places, wiring func() []string) (paths []string) {
	named := []string{where.Config, where.State, LogPath(g.settings.Log), settings.ProjectFile}
	if where.Config != "" {
		named = append(named, filepath.Join(where.Config, settings.UserFileName)) // it may be a link out of its folder
	}
	if wiring != nil {
		named = append(named, wiring()...)
	}
	places := g.places()
	// In the workspace, the program is what is being built.
	if program, err := os.Executable(); err == nil && places.Zone(program) != facts.Workspace && places.Zone(program) != facts.Temp {
		named = append(named, program)
	}
	for _, path := range named {
		switch {
		case facts.Within(path, where.Home):
			paths = append(paths, filepath.Join(places.Home, path[len(where.Home):]))
		case filepath.IsAbs(path):
			paths = append(paths, path)
		case path != "" && places.Workspace != "":
			paths = append(paths, filepath.Join(places.Workspace, path))
		}
	}
	return paths
}

// Session is the session that the guard decides for.
func (g *Guard) Session() *session.Session { return g.session }

// Settings are the settings in force, before the session's switches.
func (g *Guard) Settings() *settings.Settings { return g.settings }

// A mode is the settings that the session's switches can change, as they stand for one line.
type mode struct {
	enabled  bool
	level    string
	autoDeny bool
	err      error // the switches could not be read
}

func (g *Guard) readMode() mode {
	s := g.settings
	switches, err := g.session.Switches()
	return mode{
		enabled:  *cmp.Or(switches.Enabled, &s.Enabled),
		level:    cmp.Or(switches.Level, s.Level),
		autoDeny: *cmp.Or(switches.AutoDeny, &s.AutoDeny),
		err:      err,
	}
}

// Enabled reports whether the guard is on.
func (g *Guard) Enabled() bool { return g.current().enabled }

// verdictFor is the level's answer to a risk.
func (g *Guard) verdictFor(risk Risk) Verdict { return verdictAt(g.current().level, risk) }

func verdictAt(level string, risk Risk) Verdict {
	switch {
	case risk == Blocked:
		return Deny
	case int(risk) >= slices.Index(settings.Levels, level):
		return Ask
	}
	return Allow
}

// Ignores reports whether a builtin or function with no redirection needs no
// decision. It is what keeps a shell's loops fast.
func (g *Guard) Ignores(name string) bool {
	switch name {
	case "eval", "source", ".", "kill", "command", "builtin", "exec":
		return false
	}
	return g.current().plain && !g.secrets.any.Load()
}

// IgnoresAppends reports whether such a builtin also needs none to append to a
// file, because a loop has been doing so for long enough to be left out of the log.
func (g *Guard) IgnoresAppends(path string) bool {
	_, routine := g.current().routine.Load(path)
	return routine
}

// installed reports whether a program is a tool that was installed, and not one
// that the agent or its project wrote.
func (g *Guard) installed(path string) bool {
	const toolFolders scan.Words = "node_modules site-packages .venv venv"
	path, places := facts.Resolve(path), g.places()
	for dir := filepath.Dir(path); dir != "/"; dir = filepath.Dir(dir) {
		hidden := filepath.Dir(dir) == places.Home && filepath.Base(dir)[0] == '.'
		if toolFolders.Has(filepath.Base(dir)) || hidden && places.Zone(path) == facts.Home {
			return true
		}
	}
	return places.Zone(path) == facts.System
}
