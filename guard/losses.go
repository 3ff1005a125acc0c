package guard

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"gshell/guard/facts"
	"gshell/guard/rules"
	"gshell/scan"
)

// maxNamed is how many named files may be saved for undo instead of asked about.
const maxNamed = 10

// A target is an existing file or folder that a command destroys.
type target struct {
	path    string
	from    string // what is moved over it
	folder  bool
	inPlace bool
	named   bool // a file that the command names, or only edits
	shared  bool // it has other hard links
	moved   bool // it only leaves its place
}

// A tally adds up what one command would lose.
type tally struct {
	*judgement
	command *scan.Command

	inside          []target // in the workspace, where git is asked about all at once
	raised          []string // ids of rules
	unsaved, beyond toll     // in the workspace and outside it
}

// A toll is files that nothing could bring back.
type toll struct {
	losses Losses
	paths  []string
	older  int  // how many were there before the session
	bulk   bool // one of those was not named
}

func (t *toll) count(of target, path string, age age) {
	t.paths = append(t.paths, path)
	if age == old {
		t.older++
		t.bulk = t.bulk || !of.named
	}
	switch {
	case of.moved:
	case of.inPlace:
		t.losses.Changed = append(t.losses.Changed, path)
	default:
		t.losses.Removed = append(t.losses.Removed, path)
	}
	if of.from != "" {
		t.losses.Moves = append(t.losses.Moves, Move{of.from, path})
	}
}

func (t *tally) destroy(of target) {
	switch zone, disposable := t.g.places().Zone(of.path), t.g.isDisposable(of.path); {
	case of.inPlace && of.shared && (disposable || zone == facts.Workspace):
		if age := t.g.ageOf(of.path); age != thisLine { // under another name it may be precious
			t.unsaved.count(of, of.path, age)
		}
	case disposable:
	case zone != facts.Workspace || of.moved:
		t.untracked(&t.beyond, of, of.path, false)
	case !t.isAllNew(of):
		t.inside = append(t.inside, of)
	}
}

// isAllNew reports whether this line made everything in a target, so that git need not be asked.
func (t *tally) isAllNew(of target) bool {
	all := true
	_ = filepath.WalkDir(of.path, func(path string, _ fs.DirEntry, _ error) error { // it returns only what it is told to
		if all = t.g.ageOf(path) == thisLine; !all {
			return fs.SkipAll
		}
		return nil
	})
	return all
}

// untracked counts the files at a path of which git has no copy.
func (t *tally) untracked(toll *toll, of target, top string, ignored bool) {
	const enough = 1000 // to decide, and to show
	places := t.g.places()
	var paths []string
	var ages []age
	older := false
	_ = filepath.WalkDir(top, func(path string, entry fs.DirEntry, err error) error { // what cannot be listed is not deleted
		switch {
		case err != nil:
			return nil
		case places.IsRemade(path) || ignored && facts.IsOutput(strings.TrimPrefix(path, places.Workspace)) ||
			entry.IsDir() && toll == &t.unsaved && (facts.IsMarkedRemade(path, t.g.isYoungerThanFolder) || ignored && facts.IsCompiled(path)):
			if entry.IsDir() {
				return fs.SkipDir
			}
		case entry.Type().IsRegular() || entry.Type() == fs.ModeSymlink || places.Zone(path) == facts.Device:
			if age := t.g.ageOf(path); age != thisLine {
				paths, ages, older = append(paths, path), append(ages, age), older || age == old
			}
		}
		if older && len(paths) > enough {
			paths, ages = []string{top}, []age{old}
			return fs.SkipAll
		}
		return nil
	})
	for i, path := range paths {
		toll.count(of, path, ages[i])
	}
}

// changed counts the loss of one thing that git reported.
func (t *tally) changed(of target, path string, change facts.Change) {
	info, err := os.Lstat(path)
	switch {
	case err != nil:
	case change.New || info.IsDir(): // a folder that is not new is a submodule
		t.untracked(&t.unsaved, of, path, change.Ignored)
	default:
		// Editors save by renaming, so a tracked file's birth says nothing of the work in it.
		t.unsaved.count(of, path, old)
	}
}

func (t *tally) conclude() {
	if len(t.inside) > 0 && t.unsettled {
		t.undecided(t.command, "what it would lose depends on earlier commands")
		t.inside = nil
	}
	if len(t.beyond.paths) > 0 {
		f := finding{detail: t.g.listPaths(t.beyond.paths), losses: t.beyond.losses, minor: t.beyond.older == 0}
		t.raiseRule(t.command, rules.ByID("files.outside"), f)
	}
	if t.again && !t.couldStop() {
		t.postponed = append(t.postponed, t.concludeInside)
	} else {
		t.concludeInside()
	}
}

func (t *tally) concludeInside() {
	t.askGit()
	if f, lost := t.unsavedWork(); lost {
		t.raiseRule(t.command, rules.ByID("files.unsaved"), f)
	}
}

// couldStop reports whether any answer of git's would make the loss more than one to save for undo.
func (t *tally) couldStop() bool {
	return verdictAt(t.level(), Medium) != Allow || t.unsaved.bulk || t.unsaved.older+len(t.inside) > maxNamed ||
		slices.ContainsFunc(t.inside, func(of target) bool { return !of.named || isFolder(of.path) })
}

func (t *tally) unsavedWork() (finding, bool) {
	toll := &t.unsaved
	f := finding{detail: t.g.listPaths(toll.paths), losses: toll.losses, minor: !toll.bulk && toll.older <= maxNamed}
	return f, len(toll.paths) > 0
}

// askGit sorts the targets in the workspace by repository, and asks each once.
func (t *tally) askGit() {
	roots, byRoot := map[string]string{}, map[string][]target{}
	for _, of := range t.inside {
		folder := filepath.Dir(of.path)
		if _, ok := roots[folder]; !ok {
			roots[folder] = facts.RepositoryWatching(folder)
		}
		root := roots[folder]
		if root == "" || facts.GitFolder(of.path) != "" {
			t.untracked(&t.unsaved, of, of.path, root == "" && of.folder && scan.Words("build dist target").Has(filepath.Base(of.path)))
		} else {
			byRoot[root] = append(byRoot[root], of)
		}
	}
	for root, targets := range byRoot {
		t.askRepository(root, targets)
	}
}

func (t *tally) askRepository(root string, targets []target) {
	const maxPathspecs = 100 // git's time grows with their number
	byPath := make(map[string]target, len(targets))
	var pathspecs []string
	for _, of := range targets {
		byPath[of.path] = of
		pathspecs = append(pathspecs, ":(literal)"+strings.TrimPrefix(of.path[len(root):], "/"))
	}
	if len(pathspecs) > maxPathspecs {
		pathspecs = nil
	}
	changes, err := facts.Git{Dir: root}.Changes(true, pathspecs...)
	if err != nil { // with no word from git, nothing counts as saved
		changes = []facts.Change{{New: true}}
	}
	reported := make(map[string]facts.Change, len(changes))
	for _, change := range changes {
		path := filepath.Join(root, change.Path)
		reported[path] = change
		if of, ok := nearest(byPath, path); ok {
			t.changed(of, path, change)
		}
	}
	for _, of := range targets { // git names only the top of an untracked folder
		if change, ok := nearest(reported, filepath.Dir(of.path)); ok {
			if _, covered := nearest(byPath, filepath.Dir(of.path)); !covered {
				t.changed(of, of.path, change)
			}
		}
	}
}

// nearest looks up a path, or else the closest folder above it.
func nearest[T any](byPath map[string]T, path string) (T, bool) {
	for {
		value, ok := byPath[path]
		if ok || path == "/" {
			return value, ok
		}
		path = filepath.Dir(path)
	}
}

func (g *Guard) listPaths(paths []string) string {
	const shown = 3
	paths = slices.Compact(slices.Sorted(slices.Values(paths)))
	var names []string
	for _, path := range paths[:min(len(paths), shown)] {
		names = append(names, g.shortPath(path))
	}
	if len(paths) > shown {
		return fmt.Sprintf("%s and %d more", strings.Join(names, ", "), len(paths)-shown)
	}
	return strings.Join(names, ", ")
}
