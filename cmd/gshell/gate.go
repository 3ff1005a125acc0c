package main

import (
	"os"
	"slices"
	"sync/atomic"

	"gshell/audit"
	"gshell/guard"
	"gshell/guard/facts"
	"gshell/guard/session"
	"gshell/guard/settings"
	"gshell/integration"
	"gshell/interp"
	"gshell/interp/terminal"
	"gshell/scan"
)

// gateOptions say how a shell was started.
type gateOptions struct {
	Name               string
	Human, Interactive bool
	Inheritance        string
	Interrupted        func() bool
}

// A gate puts the shell's questions to the guard.
type gate struct {
	guard     *guard.Guard
	actor     guard.Actor
	inherited inheritance
	child     bool // another gshell started this one, as part of its line
	nested    bool // a watched program started it, as part of a line

	began   atomic.Bool
	wrapper integration.Wrapper
	// submitted says that the agent's own text, within a harness's wrapper, has begun.
	submitted atomic.Bool
}

func newGate(o gateOptions) interp.Gate {
	g := &gate{inherited: parseInheritance(o.Inheritance), child: o.Inheritance != ""}
	if !g.child && !o.Interactive {
		g.inherited = outerInheritance()
		g.nested = g.inherited.line.Key != ""
		g.child = g.nested
	}
	if g.inherited.human && !session.InsideAgent() {
		o.Name, o.Human = "gshell", true
	}
	g.actor = shellActor(o.Name, o.Human, o.Interactive)
	var err error
	if g.guard, err = g.inherited.open(); err != nil {
		return brokenGate{err, o.Interactive || session.Harness() != ""}
	}
	if s := g.guard.Settings(); !s.Hooks.Guards(settings.ShellTool) && session.Harness() != "" {
		s.Enabled = false
	}
	if personAtTerminal {
		g.guard.AskWith(askOn(terminal.Open))
	}
	g.guard.WithdrawWhen(o.Interrupted)
	if g.child {
		g.guard.Join(g.inherited.line)
		g.wrapper = integration.Rejoin(g.inherited.pass, g.guard.Session())
	} else if g.actor == guard.Agent {
		g.wrapper = integration.StartUp()
	}
	return g
}

// openGuard returns the guard of the session that this process is in.
func openGuard() (*guard.Guard, error) {
	s, err := session.Current(physicalDir())
	if err != nil {
		return nil, err
	}
	return guardFor(s)
}

func guardFor(s *session.Session) (*guard.Guard, error) {
	loaded, err := settings.Load(s.Workspace)
	if err != nil {
		return nil, err
	}
	g, err := guard.New(guard.Options{Session: s, Settings: loaded, Wiring: func() []string {
		return append(integration.WiringFiles(os.Getenv), integration.ProjectWiringFiles()...)
	}})
	if err != nil {
		return nil, err
	}
	g.SetHarness(integration.Harness())
	return g, nil
}

func (g *gate) Line(l *interp.Line) (func(status int), error) {
	line := &guard.Line{
		Text: l.Text, Script: l.Script, Nested: l.Eval || g.child, Piped: l.Piped, Actor: g.actor,
		Dir: l.Dir(), Getenv: l.Variable, Defines: l.Defines, Origin: originOf(l.State),
	}
	if !l.Eval && !l.Piped && !g.began.Swap(true) && g.actor == guard.Agent {
		if g.wrapper = integration.Unwrap(os.Args, l.Text, g.guard.Session()); g.wrapper.Wrapped && g.wrapper.Text != "" {
			line.Text, line.Nested = g.wrapper.Text, false
		}
		line.Typed = g.wrapper.Human
		if g.wrapper.Wrapped && g.wrapper.Text == "" {
			line.Actor = guard.Plumbing
		}
	} else if l.Eval && g.wrapper.Wrapped {
		// The agent's text was looked at when the wrapper began.
		if l.Text == g.wrapper.Text && !g.submitted.Swap(true) || g.wrapper.IsPlumbing(line.Origin(), nil) {
			return nil, nil
		}
	}
	done, err := g.guard.Begin(line)
	return done, g.passUp(err)
}

func (g *gate) Command(c *interp.Command) (interp.Permit, error) {
	routine := len(c.Writes) == 1 && len(c.Reads) == 0 && !c.Writes[0].Overwrites && g.guard.IgnoresAppends(c.Writes[0].Path)
	if c.Kind != interp.External && (routine || !touchesFiles(c)) && (len(c.Argv) == 0 || g.guard.Ignores(c.Argv[0])) {
		return interp.Permit{}, nil
	}
	for name, value := range c.Variables {
		audit.Remember(name, value) // it may be among the arguments
	}
	action := &guard.Action{
		Command: commandOf(c), Actor: g.actor, Origin: originOf(c.State),
		Batched: g.inherited.batched, Cover: g.inherited.cover,
	}
	if g.wrapper.Wrapped && g.wrapper.IsPlumbing(action.Origin(), c.Argv) {
		action.Actor = guard.Plumbing
	}
	action.Watched = g.watches(action)
	outcome, err := g.guard.Decide(action)
	if err != nil {
		return interp.Permit{}, g.passUp(err)
	}
	permit := interp.Permit{Done: outcome.Done, Inner: outcome.Inner}
	if c.Kind == interp.External || outcome.Cover != "" {
		heir := g.heritage()
		heir.trail.Parent = outcome.Record
		heir.batched = heir.batched || outcome.Batches
		if outcome.Cover != "" {
			heir.cover = outcome.Cover
		}
		permit.Inheritance = heir.String()
		if action.Watched {
			permit.Watcher, err = g.watcher(c, action, heir)
		}
	}
	return permit, err
}

func (g *gate) Inheritance() string { return g.heritage().String() }

func (g *gate) heritage() inheritance {
	heir := g.inherited
	heir.line, heir.trail, heir.pass = g.guard.Mark(), g.guard.Trail(), g.wrapper.Pass
	heir.human, heir.workspace = g.actor == guard.Human, g.guard.Session().Workspace
	return heir
}

// touchesFiles reports whether a command's redirections name more than /dev/null and its kind.
func touchesFiles(c *interp.Command) bool {
	return slices.ContainsFunc(c.Writes, func(w interp.Write) bool { return !facts.IsStream(w.Path) }) ||
		slices.ContainsFunc(c.Reads, func(path string) bool { return !facts.IsStream(path) })
}

func commandOf(c *interp.Command) scan.Command {
	command := scan.Command{
		Argv: c.Argv, Path: c.Path, Builtin: c.Kind != interp.External, Dir: c.Dir(), Reads: c.Reads, Getenv: c.Variable,
		Substitutions: func() (all []scan.Substitution) {
			for _, s := range c.Substitutions() {
				all = append(all, scan.Substitution(s))
			}
			return all
		},
	}
	if c.Input != nil {
		command.Input = func() scan.Input { return scan.Input(c.Input()) }
	}
	for _, w := range c.Writes {
		command.Writes = append(command.Writes, scan.Write(w))
	}
	return command
}

func originOf(state interp.State) func() audit.Origin {
	return func() (origin audit.Origin) {
		for _, f := range state.Origin() {
			origin = append(origin, audit.Frame{Kind: string(f.Kind), Name: f.Name, File: f.File, Line: f.Line})
		}
		return origin
	}
}
