package main

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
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
	lineage := &guard.Lineage{
		Chain: sync.OnceValue(func() []guard.Process { return processesOf(c.Chain()) }),
		Gone:  c.Gone, Confined: c.Confined, Guarded: c.BySelf, Dir: c.Dir,
		Program: c.Program, Human: o.servesPerson(c),
	}
	a := &guard.Action{Actor: guard.Descendant, Watched: true, Lineage: lineage, Origin: func() audit.Origin { return o.originOf(c) }}
	if c.Argv == nil {
		a.Effects = effectsOf(c)
		return o.guard.DecideFiles(a)
	}
	o.rememberSecrets(c.Environ())
	a.Command = scan.Command{
		Argv: c.Argv, Path: c.Path, Builtin: c.Op != supervisor.Exec, Dir: c.Dir(), Getenv: c.Getenv,
		Input:         sync.OnceValue(func() scan.Input { return scan.Input(c.Input(0)) }),
		Substitutions: sync.OnceValue(func() []scan.Substitution { return substitutionsOf(c) }),
	}
	return o.guard.DecideProgram(a)
}

// rememberSecrets has an environment's secrets masked in the log. A build passes on the same one many times.
func (o *overseer) rememberSecrets(environment []string) {
	if last := o.environment.Load(); last == nil || !slices.Equal(*last, environment) {
		audit.RememberEnvironment(environment)
		o.environment.Store(&environment)
	}
}

// servesPerson is false below an agent's shell, even if a person started the harness.
func (o *overseer) servesPerson(c *supervisor.Call) bool {
	return o.inherited.human && !slices.ContainsFunc(c.Chain(), func(p supervisor.Process) bool {
		_, agent := o.agents.Load(p.ID)
		return agent
	})
}

func processesOf(chain []supervisor.Process) []guard.Process {
	processes := make([]guard.Process, len(chain))
	for i := range chain {
		p := &chain[i]
		processes[i] = guard.Process{ID: p.String(), Name: p.Name, Details: p}
	}
	return processes
}

// originOf names the parents of the program that a call starts or is made by.
func (o *overseer) originOf(c *supervisor.Call) (origin audit.Origin) {
	chain := c.Chain()
	for i, p := range chain {
		// A process that has forked to run a program is not a parent of its own.
		if i > 0 || c.Op == supervisor.Exec && (len(chain) == 1 || chain[1].Name != p.Name) {
			origin = append(origin, audit.Frame{Kind: "process", Name: p.Name})
		}
	}
	return slices.Concat(origin, o.origin)
}

func effectsOf(c *supervisor.Call) (effects []scan.Effect) {
	switch c.Op {
	case supervisor.Append:
		effects = []scan.Effect{{Op: scan.Append, Path: c.Path}}
	case supervisor.Update:
		effects = []scan.Effect{{Op: guard.Update, Path: c.Path}}
	case supervisor.Overwrite:
		effects = []scan.Effect{{Op: scan.Overwrite, Path: c.Path}}
	case supervisor.Delete:
		effects = []scan.Effect{{Op: scan.Delete, Path: c.Path}}
	case supervisor.Rename:
		effects = []scan.Effect{{Op: scan.Move, Path: c.Path, To: c.To}}
	case supervisor.Exchange:
		effects = []scan.Effect{{Op: scan.Move, Path: c.Path, To: c.To}, {Op: scan.Move, Path: c.To, To: c.Path}}
	case supervisor.Link:
		return []scan.Effect{{Op: scan.Link, Path: c.Path, To: c.To}}
	case supervisor.Symlink: // a write through it will be seen for what it is
		effects = []scan.Effect{{Op: scan.Replace, Path: c.To}}
	}
	if c.Via != "" { // ~/.bashrc is a start-up file wherever it leads
		effects = append(effects, scan.Effect{Op: scan.Append, Path: c.Via})
	}
	return effects
}

// substitutionsOf finds the programs behind arguments that a real shell made of <(…).
func substitutionsOf(c *supervisor.Call) (all []scan.Substitution) {
	for _, word := range c.Argv {
		if number, ok := strings.CutPrefix(word, "/dev/fd/"); ok {
			if fd, err := strconv.Atoi(number); err == nil {
				all = append(all, scan.Substitution{Value: word, Writers: c.Input(fd).Writers})
			}
		}
	}
	return all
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
