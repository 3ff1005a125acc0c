package main

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"sync"
	"sync/atomic"

	"golang.org/x/sys/unix"

	"gshell/audit"
	"gshell/guard"
	"gshell/guard/approval"
	"gshell/interp"
	"gshell/interp/supervisor"
	"gshell/interp/terminal"
	"gshell/scan"
)

// An overseer, in the supervisor's process, puts the calls of one command's processes to a guard.
type overseer struct {
	guard  *guard.Guard
	broken error // why there is no guard

	root      supervisor.Process
	origin    audit.Origin
	inherited inheritance
	agents    sync.Map // nested shells that serve an agent, by supervisor.ID
	stopFiles []int
	terminal  *os.File

	environment atomic.Pointer[[]string] // the latest
}

func newOverseer(root supervisor.Process, text []byte, files []int) supervisor.Judge {
	var b brief
	o := &overseer{root: root, broken: json.Unmarshal(text, &b)}
	o.origin, o.inherited, o.stopFiles = b.Origin, parseInheritance(b.Inheritance), files[:b.StopFiles]
	if len(files) > b.StopFiles {
		o.terminal = os.NewFile(uintptr(files[b.StopFiles]), "terminal")
	}
	if o.broken == nil {
		b.Session.Workspace = o.inherited.workspace // JSON spoils a name that is not UTF-8
		o.guard, o.broken = guardFor(&b.Session)
	}
	if o.broken != nil {
		return o
	}
	o.guard.Resume(o.inherited.trail)
	o.guard.Join(o.inherited.line)
	o.guard.Entrust("", o.inherited.cover)
	if o.terminal != nil {
		o.guard.AskWith(o.askPerson)
	}
	return o
}

func (o *overseer) askPerson(ctx context.Context, r *approval.Request) (approval.Answer, error) {
	if !o.root.InForeground() {
		return approval.Answer{}, approval.ErrNobody
	}
	return askOn(func() (*terminal.Terminal, error) { return terminal.On(o.terminal) })(ctx, r)
}

func (o *overseer) Call(c *supervisor.Call) error {
	if o.broken != nil {
		return fmt.Errorf("gshell: blocked: the supervisor cannot decide: %s", audit.Printable(o.broken.Error()))
	}
	d := &descendant{overseer: o, call: c}
	a := &guard.Action{Actor: guard.Descendant, Watched: true, Lineage: d, Origin: d.origin}
	if c.Argv == nil {
		a.Effects = effectsOf(c)
		return o.guard.DecideFiles(a)
	}
	o.rememberSecrets(c.Environ())
	a.Command = scan.Command{
		Argv: c.Argv, Path: c.Path, Builtin: c.Op != supervisor.Exec, Dir: c.Dir(),
		Getenv: c.Getenv, Input: d.input, Substitutions: d.substitutions,
	}
	return o.guard.DecideProgram(a)
}

// rememberSecrets has an environment's secrets masked in the log. A build passes on the same one many times.
func (o *overseer) rememberSecrets(environment []string) {
	if last := o.environment.Load(); last == nil || !slices.Equal(*last, environment) {
		audit.RememberEnvironment(environment)
		o.environment.Store(new(environment))
	}
}

// Nested lets an approval that a nested shell has got cover that shell's children.
func (o *overseer) Nested(shell *supervisor.Call, text []byte) {
	var b brief
	if chain := shell.Chain(); o.broken == nil && len(chain) > 0 && json.Unmarshal(text, &b) == nil {
		inherited := parseInheritance(b.Inheritance)
		o.guard.Entrust(chain[0].String(), inherited.cover)
		if !inherited.human {
			o.agents.Store(chain[0].ID, true)
		}
	}
}

// Inheritance makes a nested shell part of the line, unless a person gave that:
// what they start may be a harness, whose shells have lines of their own.
func (o *overseer) Inheritance(shell *supervisor.Call) []byte {
	if o.broken != nil {
		return nil
	}
	heir := inheritance{cover: o.guard.CoverOf(processesOf(shell.Chain()))}
	if !o.inherited.human {
		heir.line, heir.trail, heir.workspace = o.guard.Mark(), o.inherited.trail, o.inherited.workspace
	}
	return []byte(heir.String())
}

func (o *overseer) Report(message string) bool {
	return slices.ContainsFunc(o.stopFiles, func(fd int) bool { return interp.ReportStop(fd, message) })
}

func (o *overseer) Close() {
	for _, fd := range o.stopFiles {
		unix.Close(fd)
	}
	if o.terminal != nil {
		o.terminal.Close()
	}
	if o.guard != nil {
		o.guard.Close()
	}
}
