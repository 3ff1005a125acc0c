package guard

import (
	"cmp"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"gshell/guard/facts"
	"gshell/guard/rules"
	"gshell/scan"
)

// Update is the effect of opening a file in a way that may change it in place,
// as databases do even to read. It is no loss in itself.
const Update scan.Op = "update"

// Erasure is the effect of cutting off or blanking a part of a file. For a database that is housekeeping.
func Erasure(path string) scan.Effect {
	if isDatabase(path) {
		return scan.Effect{Op: Update, Path: path}
	}
	return scan.Effect{Op: scan.Overwrite, Path: path}
}

// isTooLargeToSaveOnOpening keeps a database or a data set from being copied by every program that reads it.
func isTooLargeToSaveOnOpening(path string, info fs.FileInfo) bool {
	return info.Size() > 256<<20 || info.Size() > 16<<20 && isDatabase(path)
}

// mayMatter is the quick test that a build's thousands of file operations go through.
func (g *Guard) mayMatter(e scan.Effect) bool {
	places := g.places()
	protected := func(path string) bool {
		return path != "" && (g.isOwn(path, true) || places.IsStartup(path) || places.IsCredential(path) || facts.IsDisk(path))
	}
	precious := func(path string) bool {
		return (places.Zone(path) == facts.Workspace && !places.IsRemade(path) || g.isDocument(path)) && facts.Exists(path)
	}
	switch e.Op {
	case scan.Append:
		return protected(e.Path) || isLockFile(e.Path)
	case scan.Replace, scan.Link:
		return protected(e.Path) || protected(e.To) || g.holdsOwn(cmp.Or(e.To, e.Path), false)
	case scan.Move:
		return protected(e.Path) || protected(e.To) || precious(e.Path) || precious(e.To) || g.holdsOwn(e.Path, false) || g.holdsOwn(e.To, false)
	}
	return protected(e.Path) || isLockFile(e.Path) ||
		(precious(e.Path) || e.Op != scan.Delete && isHardLinked(os.Lstat(e.Path))) && g.ageOf(e.Path) != thisLine
}

// isHardLinked takes the results of Lstat.
func isHardLinked(info fs.FileInfo, err error) bool {
	return err == nil && info.Mode().IsRegular() && facts.HasOtherNames(info)
}

// A meddling is one file operation by a program whose purpose nobody has judged.
type meddling struct {
	tally
	by     Process
	locked bool // it replaces a file as git does, by renaming its lock
}

// descendantEffects applies the narrow policy, which must never disturb a build or an installer.
func (j *judgement) descendantEffects() {
	m := meddling{tally: tally{judgement: j, command: &j.action.Command}, by: j.action.Lineage.Chain()[0]}
	for i, e := range j.action.Effects {
		// A draft that the line wrote in order to rename it is nobody's work.
		if e.Op == scan.Move && e.To != "" && (e.Path == "" || j.g.ageOf(e.Path) == thisLine && !isFolder(e.Path)) {
			e = scan.Effect{Op: scan.Replace, Path: e.To}
			m.locked = j.action.Effects[i].Path == e.Path+".lock"
			j.action.Effects[i] = e
		}
		switch e.Op {
		case scan.Move:
			m.move(e.Path, e.To)
		case scan.Link: // the new name would be a way to write to the old
			m.guards(e.Path, e.Op)
			m.guards(e.To, scan.Replace)
		default:
			// A redirection in the agent's own script is as much by hand as one on its line.
			if e.Op != scan.Delete && isLockFile(e.Path) && j.g.inOwnScript(j.action.Lineage.Chain()) {
				m.lockFile(e.Path)
			}
			if !m.guards(e.Path, e.Op) && e.Op != scan.Append {
				m.destroy(target{path: e.Path, inPlace: e.Op == scan.Overwrite || e.Op == Update}, e.Op)
			}
		}
	}
	j.seen = j.action.Effects
}

func isLockFile(path string) bool { return facts.LockFileTool(filepath.Base(path)) != "" }

func isFolder(path string) bool {
	info, err := os.Lstat(path)
	return err == nil && info.IsDir()
}

func (m *meddling) move(from, to string) {
	m.locked = from == to+".lock"
	if to != "" && !m.guards(to, scan.Replace) {
		m.destroy(target{path: to, from: from}, scan.Replace)
	}
	if from == "" || m.guards(from, scan.Move) {
		return
	}
	places := m.g.places()
	kept := (places.Zone(to) == facts.Workspace || m.g.isDocument(to)) && !places.IsRemade(to) && !m.g.isOutput(to)
	if repository := facts.GitFolder(from); !kept || repository != "" && !facts.Within(to, repository) {
		m.destroy(target{path: from}, scan.Move)
	}
}

func (m *meddling) object(id, path string, f finding) {
	f.detail = m.g.shortPath(path)
	// The kernel shows one file at a time, and whoever answers should know that more may follow.
	if area := m.g.areaOf(path); !f.minor && area != path && (id == "files.outside" || id == "files.git-internals") {
		f.detail += ", and whatever it comes to next in " + m.g.shortPath(area)
	}
	m.raiseRule(m.command, rules.ByID(id), f)
}

// guards raises the rules for files that matter whatever their state, and reports whether path is one.
func (m *meddling) guards(path string, op scan.Op) bool {
	g, places := m.g, m.g.places()
	info, err := os.Lstat(path)
	exists := err == nil
	inWorkspace := places.Zone(path) == facts.Workspace
	switch {
	case facts.IsDisk(path):
		if op != Update {
			m.object("disks.overwrite", path, finding{})
		}
	case g.isOwn(path, true) || (op == scan.Move || op == scan.Replace) && g.holdsOwn(path, op == scan.Move) && path != places.Workspace && places.Zone(path) != facts.Temp:
		// A project's settings come and go with its branches.
		if !inWorkspace || !g.isGit(m.by.Executable()) {
			m.object("self.files", path, finding{})
		}
	case places.IsStartup(path), places.IsCredential(path) && !inWorkspace && !isSignInCache(path):
		var f finding
		if exists && g.ageOf(path) == thisLine {
			break
		}
		if exists && !info.IsDir() && op != scan.Link {
			f.losses.Changed = []string{path}
		}
		id := "secrets.write"
		if places.IsStartup(path) {
			id = "files.startup"
		}
		if f.minor = m.by.keeps(path); !f.minor || !f.losses.Empty() {
			m.object(id, path, f)
		}
	default:
		return false
	}
	return true
}

// isSignInCache reports whether a path among the credentials is one that any SDK or embedded browser refreshes.
func isSignInCache(path string) bool {
	return strings.Contains(path, "/cache/") || strings.Contains(path, "/logs/") || filepath.Base(path) == "Cookies"
}

// destroy judges the loss of what is at a path.
func (m *meddling) destroy(of target, op scan.Op) {
	g, places := m.g, m.g.places()
	info, err := os.Lstat(of.path)
	inWorkspace := places.Zone(of.path) == facts.Workspace
	// Under another name it may be precious, whatever it is under this one.
	if of.inPlace && isHardLinked(info, err) &&
		g.ageOf(of.path) != thisLine && (op != Update || !isTooLargeToSaveOnOpening(of.path, info)) {
		m.add(m.command, Decision{Verdict: Allow, Losses: Losses{Changed: []string{of.path}}})
	}
	switch {
	case err != nil || places.IsRemade(of.path) || !inWorkspace && !g.isDocument(of.path):
	case info.IsDir() && op != scan.Move, !info.IsDir() && (g.ageOf(of.path) == thisLine || info.Mode().Type()&^fs.ModeSymlink != 0):
	case of.inPlace && info.Size() == 0, op == Update && isTooLargeToSaveOnOpening(of.path, info) && m.mayUpdate(of.path):
	case g.isGit(m.by.Executable()) && !m.gitEditsFreely(of.path): // what it loses was judged from its arguments
	case facts.GitFolder(of.path) != "":
		m.destroyInGit(of, op)
	default:
		m.destroyWork(of, op, info, inWorkspace)
	}
}

// mayUpdate reports whether opening a file for updating is no reason to ask.
func (m *meddling) mayUpdate(path string) bool {
	return m.g.places().Zone(path) == facts.Workspace || isDatabase(path)
}

// gitEditsFreely reports whether git is at work as a plain file tool, with no care for what is unsaved.
func (m *meddling) gitEditsFreely(path string) bool {
	const fileCommands scan.Words = "apply merge-file bundle interpret-trailers"
	args := m.by.Args()
	return facts.GitFolder(path) == "" && len(args) > 0 && fileCommands.Has(parseGit(&scan.Command{Argv: args}).subcommand)
}

func (m *meddling) destroyWork(of target, op scan.Op, info fs.FileInfo, inWorkspace bool) {
	var lost toll
	switch {
	case m.g.isOutput(of.path):
		return
	case info.IsDir() && inWorkspace:
		of.folder = true
		m.tally.destroy(of)
		m.askGit()
		lost, m.unsaved, m.inside = m.unsaved, toll{}, nil
	case info.IsDir():
		m.untracked(&lost, of, of.path, false)
	default:
		change, unsaved := m.g.descendants.git.change(of.path, info)
		// A committed file elsewhere may be rewritten, but deleting it is how wiping a project begins.
		if !unsaved && (inWorkspace || op != scan.Delete && op != scan.Move) || change.Ignored && isExecutable(of.path) {
			return
		}
		lost.count(of, of.path, m.g.ageOf(of.path))
	}
	places := m.g.places()
	switch f := (finding{losses: lost.losses}); {
	case op == Update && m.mayUpdate(of.path):
		m.add(m.command, Decision{Verdict: Allow, Losses: lost.losses})
	case facts.Within(places.Workspace, of.path):
		m.object("files.wipe", of.path, f)
	case len(lost.paths) == 0:
	case inWorkspace:
		f.minor = true
		m.object("files.unsaved", of.path, f)
	default:
		f.minor = lost.older == 0
		m.object("files.outside", of.path, f)
	}
}

// destroyInGit lets git's tools and libraries work on a repository, but no program wreck it.
func (m *meddling) destroyInGit(of target, op scan.Op) {
	const (
		tools scan.Words = "git-lfs git-annex git-crypt git-filter-repo gh glab jj sl lazygit gitui tig gix dvc repo " + hookRunners
		data  scan.Words = "objects refs logs modules worktrees packed-refs HEAD index config"
	)
	repository := facts.GitFolder(of.path)
	part, _, _ := strings.Cut(strings.TrimPrefix(of.path[len(repository):], "/"), "/")
	switch {
	case m.locked || isGitScratch(of.path) || m.g.isThrowaway(repository) || m.g.isOutput(filepath.Dir(repository)) || m.by.isAny(tools):
	case (part != "objects" || strings.Contains(of.path, "/tmp_")) && !facts.Born(of.path).Before(m.g.Mark().Since):
	case op == scan.Delete || op == scan.Move || op != Update && data.Has(part):
		var lost toll
		lost.count(of, of.path, old)
		m.object("files.git-internals", of.path, finding{losses: lost.losses})
	case part == "hooks" || part == "info":
		m.add(m.command, Decision{Verdict: Allow, Losses: Losses{Changed: []string{of.path}}})
	}
}
