package guard

import (
	"slices"
	"strings"
	"sync"

	"gshell/guard/facts"
	"gshell/scan"
)

// A Mandate is what a decision lets the allowed command and its children do without a second question.
type Mandate struct {
	Cover string   // the approval, which covers commands
	Rule  string   // the rule that was answered
	Args  []string // of the command, which a shim passes on
	Paths []string // the files and folders that the answer was about
}

// MandateOf returns the mandate of an action that may run.
func MandateOf(a *Action, d *Decision) Mandate {
	m := Mandate{Cover: d.Cover}
	if d.Risk < High && d.AnsweredBy == "" {
		return m
	}
	m.Rule, m.Args, m.Paths = d.Rule, a.Argv[min(1, len(a.Argv)):], slices.Concat(d.Losses.Removed, d.Losses.Changed)
	var paths facts.Resolver
	for _, e := range d.Effects {
		for _, path := range []string{e.Path, e.To} {
			if path != "" && scan.Known(path) && (e.Op != scan.Copy || path == e.To) {
				m.Paths = append(m.Paths, paths.Entry(path))
			}
		}
	}
	return m
}

// descendants is what a Guard in the supervisor remembers of one command's processes.
type descendants struct {
	mu        sync.Mutex
	processes map[string]*mandates // by id, and under "" the whole command's
	judged    map[string]bool      // file tools whose arguments have been judged
	git       gitMemory
}

// mandates are those of one process.
type mandates struct {
	asking sync.Mutex // held during a question, so that the process's other threads get its answer
	cover  string
	shims  []Mandate
	paths  map[string]bool
}

// Entrust records a mandate for a process and its children, or with no id for the whole command.
func (g *Guard) Entrust(id string, m Mandate) {
	if m.Cover == "" && m.Args == nil && m.Paths == nil {
		return
	}
	held := g.descendants.of(id)
	g.descendants.mu.Lock()
	defer g.descendants.mu.Unlock()
	if m.Cover != "" {
		held.cover = m.Cover
	}
	held.shims = append(held.shims, Mandate{Rule: m.Rule, Args: m.Args})
	for _, path := range m.Paths {
		held.paths[path] = true
	}
}

func (s *descendants) of(id string) *mandates {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.processes == nil {
		s.processes = map[string]*mandates{}
	}
	if s.processes[id] == nil {
		s.processes[id] = &mandates{paths: map[string]bool{}}
	}
	return s.processes[id]
}

// anyAbove tries the mandates of a chain's processes, the nearest first, and then the command's.
func (s *descendants) anyAbove(chain []Process, covers func(*mandates) bool) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.ContainsFunc(append(slices.Clip(chain), Process{}), func(p Process) bool {
		return s.processes[p.ID] != nil && covers(s.processes[p.ID])
	})
}

// noteProgram remembers whether a process is about to become a file tool whose every effect is known.
func (g *Guard) noteProgram(a *Action, id string) {
	known := fileTools.Has(a.Name()) && g.isSystemTool(&a.Command, a.Lineage.Program) && !a.Lineage.Confined()
	s := &g.descendants
	s.mu.Lock()
	defer s.mu.Unlock()
	if delete(s.judged, id); known {
		if s.judged == nil {
			s.judged = map[string]bool{}
		}
		s.judged[id] = true
	}
}

func (s *descendants) isJudged(id string) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.judged[id]
}

// DecideProgram is Decide for a program that a descendant starts. vouched says
// that a gshell is starting it, and has decided already.
func (g *Guard) DecideProgram(a *Action, vouched bool) error {
	chain := a.Lineage.Chain()
	if len(chain) == 0 {
		return nil // it has been killed
	}
	switch {
	case vouched:
	case g.startsGitHelper(a), fileTools.Has(a.Name()) && a.Lineage.Confined():
		// In a chroot the arguments name other files than ours. The tool's system calls are judged instead.
		g.record(a, &Decision{Verdict: Allow})
	default:
		a.Batched = scan.Words("xargs find bfs parallel").Has(chain[0].Name)
		g.descendants.anyAbove(chain, func(m *mandates) bool { a.Cover = m.cover; return a.Cover != "" })
		outcome, err := g.Decide(a)
		if err != nil {
			return err
		}
		g.Entrust(chain[0].ID, MandateOf(a, &outcome.Decision))
	}
	g.noteProgram(a, chain[0].ID)
	return nil
}

// DecideFiles is Decide for a descendant's file operations. Most concern
// nothing of value, and those pass at once and unrecorded.
func (g *Guard) DecideFiles(a *Action) error {
	if !slices.ContainsFunc(a.Effects, g.mayMatter) {
		return nil
	}
	chain := a.Lineage.Chain()
	if len(chain) == 0 || g.descendants.isJudged(chain[0].ID) {
		return nil
	}
	j := g.judged(a)
	if len(j.found) == 0 {
		return nil
	}
	a.Argv = chain[0].Args()
	d := j.decision()
	if d.Verdict == Ask || d.Risk == Medium { // a save that fails is a question too
		process := g.descendants.of(chain[0].ID)
		process.asking.Lock()
		defer process.asking.Unlock()
	}
	covered := func(m *mandates) bool {
		return !slices.ContainsFunc(j.concerns, func(path string) bool { _, ok := nearest(m.paths, path); return !ok })
	}
	if d.Verdict != Deny && g.descendants.anyAbove(chain, covered) {
		d.Verdict, d.AnsweredBy = Allow, byParent
	} else {
		g.inherit(a, &d)
	}
	done, err := g.settle(a, &d)
	if done != nil {
		done(0)
	}
	if err == nil && d.AnsweredBy != "" && d.AnsweredBy != byParent {
		g.Entrust(chain[0].ID, Mandate{Paths: j.scopes})
	}
	return err
}

// byParent is who answered a question that a process above has settled.
const byParent = "parent"

// inherit lets a descendant's action run when a process above it has answered for it.
func (g *Guard) inherit(a *Action, d *Decision) {
	if a.Lineage == nil || d.Verdict == Allow && d.Risk == Low {
		return
	}
	chain := a.Lineage.Chain()
	allow := func() { d.Verdict, d.AnsweredBy = Allow, byParent }
	switch {
	case len(chain) == 0:
	case d.Verdict == Deny && (d.Catastrophe || d.Listed || d.Rule == ""):
		if a.Lineage.Human && d.Catastrophe {
			d.Verdict = Ask
		}
	case d.Verdict == Deny && a.Lineage.Human:
		allow()
	case d.Verdict == Ask && a.Effects == nil && g.descendants.anyAbove(chain, func(m *mandates) bool { return m.passedOn(a, d) }):
		allow()
	case d.Listed:
	case g.inGitScript(chain[0]) && d.Verdict != Deny, slices.ContainsFunc(chain, isPackageManager) && !g.losesOwnFiles(d):
		d.Losses = Losses{}
		allow()
	case scan.Words("git.reset-hard git.discard git.clean git.stash-drop").Has(d.Rule) && byHookRunner(chain):
		allow()
	case d.Rule == "files.git-internals" && a.Effects == nil && g.editsForGit(d, chain):
		d.Losses = Losses{}
		allow()
	}
}

// passedOn reports whether a command is one that was allowed above, handed on by a shim.
func (m *mandates) passedOn(a *Action, d *Decision) bool {
	return slices.ContainsFunc(m.shims, func(shim Mandate) bool { return shim.Rule == d.Rule && slices.Equal(shim.Args, a.Argv[1:]) })
}

// losesOwnFiles reports whether any of the losses is the user's and not the system's.
func (g *Guard) losesOwnFiles(d *Decision) bool {
	return len(d.Losses.Refs) > 0 || slices.ContainsFunc(slices.Concat(d.Losses.Removed, d.Losses.Changed), func(path string) bool {
		return g.places().Zone(path) == facts.Workspace || g.isDocument(path)
	})
}

// editsForGit reports whether a command only edits what git has handed it, such as a rebase's plan.
func (g *Guard) editsForGit(d *Decision, chain []Process) bool {
	changesData := func(path string) bool { return facts.GitFolder(path) != "" && !isGitScratch(path) }
	return !slices.ContainsFunc(d.Effects, func(e scan.Effect) bool { return changesData(e.Path) || changesData(e.To) }) &&
		!slices.ContainsFunc(slices.Concat(d.Losses.Removed, d.Losses.Changed), func(path string) bool { return !isGitScratch(path) }) &&
		slices.ContainsFunc(chain, func(p Process) bool { return g.isGit(p.Executable()) })
}

// isGitScratch reports whether a path in .git is a message or a plan that git writes for an editor.
func isGitScratch(path string) bool {
	return facts.GitFolder(path) != "" && slices.ContainsFunc([]string{"MSG", "-todo", ".patch", ".diff", ".swp", ".lock"},
		func(ending string) bool { return strings.HasSuffix(path, ending) })
}

// Close releases the files that the guard holds open.
func (g *Guard) Close() {
	for _, log := range g.recorder().logs {
		log.Close()
	}
}
