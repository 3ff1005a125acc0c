package guard

import (
	"slices"
	"strings"
	"sync"

	"gshell/guard/facts"
	"gshell/scan"
)

// descendants is what a Guard in the supervisor remembers of one command's processes, by their ids.
type descendants struct {
	mu     sync.Mutex
	covers map[string]string // the approval that a process and its children hold; under "", the command's

	judged sync.Map // file tools whose arguments have been judged
	git    gitMemory

	once     sync.Once
	timeless bool // the workspace's files have no birth time
}

// Entrust gives an approval to a process and its children, or with no id to the whole command.
func (g *Guard) Entrust(id, cover string) {
	if cover == "" {
		return
	}
	s := &g.descendants
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.covers == nil {
		s.covers = map[string]string{}
	}
	s.covers[id] = cover
}

// CoverOf returns the approval that is nearest above a process.
func (g *Guard) CoverOf(chain []Process) string {
	s := &g.descendants
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, p := range chain {
		if cover, ok := s.covers[p.ID]; ok {
			return cover
		}
	}
	return s.covers[""]
}

// DecideProgram is Decide for a program that a descendant starts.
func (g *Guard) DecideProgram(a *Action) error {
	chain := a.Lineage.Chain()
	if len(chain) == 0 {
		return nil // it has been killed
	}
	// In a chroot, arguments name other files than ours. A tool's system calls are judged instead.
	fileTool := fileTools.Has(a.Name()) && g.isSystemTool(&a.Command, a.Lineage.Program())
	confined := fileTool && a.Lineage.Confined()
	a.helper = g.startsGitHelper(a)
	switch {
	case a.Lineage.Guarded():
	// Only when git pull merges or rebases is it known which files that overwrites.
	case confined || a.helper && !scan.Words("merge rebase").Has(parseGit(&a.Command).subcommand):
		g.record(a, &Decision{Verdict: Allow})
	default:
		a.Batched, a.Cover = scan.Words("xargs find bfs").Has(chain[0].Name), g.CoverOf(chain)
		if strict := len(g.settings.Presets) > 0 || g.verdictFor(Medium) != Allow; strict && !a.Lineage.Human() && g.inOwnScript(chain) {
			a.Actor = Agent // presets and stricter levels judge the agent's scripts, whichever shell runs them
		}
		outcome, err := g.Decide(a)
		if err != nil {
			return err
		}
		g.Entrust(chain[0].ID, outcome.Cover)
	}
	if g.descendants.judged.Delete(chain[0].ID); fileTool && !confined {
		g.descendants.judged.Store(chain[0].ID, true)
	}
	return nil
}

// DecideFiles is Decide for a descendant's file operations. Most concern nothing
// of value. Those pass at once, and are recorded only by an audit.
func (g *Guard) DecideFiles(a *Action) error {
	g.noteCreations(a.Effects)
	matters := slices.ContainsFunc(a.Effects, g.mayMatter)
	if !matters && !g.Auditing() {
		return nil
	}
	chain := a.Lineage.Chain()
	if len(chain) == 0 {
		return nil
	}
	if _, judged := g.descendants.judged.Load(chain[0].ID); judged || a.Lineage.Guarded() {
		return nil
	}
	d := Decision{Verdict: Allow}
	if matters {
		d = g.Judge(a)
	}
	if matters && d.Verdict == Allow {
		defer g.noteMoves(a.Effects)
	}
	if d.Verdict == Allow && d.Losses.Empty() && !g.Auditing() {
		return nil
	}
	a.Argv, a.Dir, a.Cover = chain[0].Args(), a.Lineage.Dir(), g.CoverOf(chain)
	g.inherit(a, &d)
	done, err := g.settle(a, &d)
	if done != nil {
		done(0)
	}
	return err
}

// noteCreations tells the line's own files from older ones where the file system keeps no birth times.
func (g *Guard) noteCreations(effects []scan.Effect) {
	s, created := &g.descendants, &g.current().created
	s.once.Do(func() { s.timeless = g.session.Workspace != "" && facts.Born(g.session.Workspace).IsZero() })
	for _, e := range effects {
		switch {
		case !s.timeless:
		case e.Op == scan.Append && !facts.Exists(e.Path):
			created.Store(e.Path, true)
		case e.Op == scan.Move:
			if _, own := created.Load(e.Path); own && !facts.Exists(e.To) {
				created.Store(e.To, true)
			}
		}
	}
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
		if a.Lineage.Human() && d.Catastrophe {
			d.Verdict = Ask
		}
	case d.Verdict == Deny && a.Lineage.Human():
		allow()
	case d.Listed:
	case g.inGitScript(chain[0]) && d.Verdict != Deny, slices.ContainsFunc(chain, isPackageManager) && !g.losesOwnFiles(d):
		d.Losses = Losses{}
		allow()
	case scan.Words("git.reset-hard git.discard git.clean git.stash-drop").Has(d.Rule) && byHookRunner(chain):
		d.Losses.Refs = nil // the stash that it drops is its own backup
		allow()
	case d.Rule == "files.git-internals" && a.Effects == nil && g.editsForGit(d, chain):
		d.Losses = Losses{}
		allow()
	}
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

// Close completes the log, and releases the files that the guard holds open.
func (g *Guard) Close() {
	g.recorder().queue.Flush()
	for _, log := range g.recorder().logs {
		log.Close()
	}
}
