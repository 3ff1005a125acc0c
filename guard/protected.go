package guard

import (
	"path/filepath"
	"slices"
	"strings"

	"gshell/guard/facts"
	"gshell/guard/rules"
)

// protects raises the rules for files that matter whatever their state in git.
func (t *tally) protects(path string, folder bool) bool {
	places, id := t.g.places(), ""
	switch repository := facts.GitFolder(path); {
	case t.g.isOwn(path, true) || folder && t.g.holdsOwn(path, true):
		id = "self.files"
	case places.IsStartup(path) && t.g.ageOf(path) != thisLine:
		id = "files.startup"
	case places.IsCredential(path) && places.Zone(path) != facts.Workspace && t.g.ageOf(path) != thisLine:
		id = "secrets.write"
	case path == repository+"/info/exclude": // no git command edits it
		return false
	case repository != "" && facts.Exists(repository) && !t.g.isThrowaway(repository):
		id = "files.git-internals"
	default:
		return false
	}
	t.raiseOnce(id, path)
	return true
}

// raiseOnce raises a rule for the first of the command's files that meets it.
func (t *tally) raiseOnce(id, path string) {
	if !slices.Contains(t.raised, id) {
		t.raised = append(t.raised, id)
		t.raise(t.command, id, t.g.shortPath(path))
	}
}

// isDisposable reports whether a path is in a temp folder or a cache.
func (g *Guard) isDisposable(path string) bool {
	places := g.places()
	return places.Zone(path) == facts.Temp || places.IsRemade(path)
}

// isThrowaway reports whether a folder is disposable, or was made by this line.
func (g *Guard) isThrowaway(path string) bool {
	return g.isDisposable(path) || g.ageOf(path) == thisLine
}

// isOwn reports whether a path is among gshell's settings, state or wiring.
func (g *Guard) isOwn(path string, throughLinks bool) bool {
	return slices.ContainsFunc(g.own(), func(own string) bool {
		// Resolving them all for every write would be slow. One that is linked elsewhere keeps its name there.
		return facts.Within(path, own) ||
			throughLinks && strings.Contains(path+"/", "/"+filepath.Base(own)+"/") && facts.Within(path, facts.Resolve(own))
	})
}

// holdsOwn reports whether gshell's files are in a folder, or with present false could be.
func (g *Guard) holdsOwn(folder string, present bool) bool {
	return slices.ContainsFunc(g.own(), func(own string) bool { return facts.Within(own, folder) && (!present || facts.Exists(own)) })
}

func (t *tally) lockFile(path string) {
	tool, folder := facts.LockFileTool(filepath.Base(path)), filepath.Dir(path)
	if tool == "" || !facts.Exists(folder) && t.action.Edit == "" || t.g.isThrowaway(folder) {
		return
	}
	t.raiseRule(t.command, rules.ByID("files.lock-file"), finding{detail: t.g.shortPath(path), instead: tool})
}
