package main

import (
	"io/fs"
	"slices"
	"strconv"
	"strings"

	"gshell/audit"
	"gshell/guard"
	"gshell/interp/supervisor"
	"gshell/scan"
)

// A descendant describes a suspended call's process to the guard, as its Lineage.
type descendant struct {
	overseer *overseer
	call     *supervisor.Call

	// What the guard has asked for so far.
	chain       []guard.Process
	stdin       *scan.Input
	substituted []scan.Substitution
}

func (d *descendant) Gone() bool           { return d.call.Gone() }
func (d *descendant) Confined() bool       { return d.call.Confined() }
func (d *descendant) Guarded() bool        { return d.call.BySelf() }
func (d *descendant) Dir() string          { return d.call.Dir() }
func (d *descendant) Program() fs.FileInfo { return d.call.Program }

func (d *descendant) Chain() []guard.Process {
	if d.chain == nil {
		d.chain = processesOf(d.call.Chain())
	}
	return d.chain
}

// Human is false below an agent's shell, even if a person started the harness.
func (d *descendant) Human() bool {
	return d.overseer.inherited.human && !slices.ContainsFunc(d.call.Chain(), func(p supervisor.Process) bool {
		_, agent := d.overseer.agents.Load(p.ID)
		return agent
	})
}

// origin names the parents of the program that the call starts or is made by.
func (d *descendant) origin() audit.Origin {
	chain := d.call.Chain()
	origin := make(audit.Origin, 0, len(chain)+len(d.overseer.origin))
	for i, p := range chain {
		// A process that has forked to run a program is not a parent of its own.
		if i > 0 || d.call.Op == supervisor.Exec && (len(chain) == 1 || chain[1].Name != p.Name) {
			origin = append(origin, audit.Frame{Kind: "process", Name: p.Name})
		}
	}
	return append(origin, d.overseer.origin...)
}

func (d *descendant) input() scan.Input {
	if d.stdin == nil {
		d.stdin = new(scan.Input(d.call.Input(0)))
	}
	return *d.stdin
}

// substitutions finds the programs behind arguments that a real shell made of <(…).
func (d *descendant) substitutions() []scan.Substitution {
	if d.substituted != nil {
		return d.substituted
	}
	d.substituted = []scan.Substitution{}
	for _, word := range d.call.Argv {
		if number, ok := strings.CutPrefix(word, "/dev/fd/"); ok {
			if fd, err := strconv.Atoi(number); err == nil {
				d.substituted = append(d.substituted, scan.Substitution{Value: word, Writers: d.call.Input(fd).Writers})
			}
		}
	}
	return d.substituted
}

func processesOf(chain []supervisor.Process) []guard.Process {
	processes := make([]guard.Process, len(chain))
	for i := range chain {
		p := &chain[i]
		processes[i] = guard.Process{ID: p.String(), Name: p.Name, Details: p}
	}
	return processes
}

func effectsOf(c *supervisor.Call) (effects []scan.Effect) {
	switch c.Op {
	case supervisor.Append:
		effects = []scan.Effect{{Op: scan.Append, Path: c.Path}}
	case supervisor.Update:
		effects = []scan.Effect{{Op: guard.Update, Path: c.Path}}
	case supervisor.Erase:
		effects = []scan.Effect{guard.Erasure(c.Path)}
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
