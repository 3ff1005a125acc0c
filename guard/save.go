package guard

import (
	"errors"
	"path/filepath"
	"slices"
	"sync/atomic"
	"time"

	"gshell/audit"
	"gshell/guard/facts"
	"gshell/guard/session"
	"gshell/guard/settings"
	"gshell/guard/undo"
	"gshell/scan"
)

// saving is what a Guard keeps between saves.
type saving struct {
	overflows atomic.Int32 // how often a descendant's loss did not fit
}

// maxOverflows ends the attempts, each of which measures the store, for a
// program that was approved to destroy more than the store holds.
const maxOverflows = 20

// UndoStore is where losses are saved.
func UndoStore(s settings.Undo) undo.Store {
	store := undo.Store{MaxAge: time.Duration(s.MaxDays) * 24 * time.Hour, MaxBytes: int64(s.MaxMB) << 20}
	if state := session.StateDir(); state != "" {
		store.Dir = filepath.Join(state, "undo")
	}
	return store
}

// RestoresOwn reports whether any of the items is among gshell's settings, state or wiring.
func (g *Guard) RestoresOwn(items []undo.Item) bool {
	return slices.ContainsFunc(items, func(item undo.Item) bool {
		return g.isOwn(string(item.Path), true) || item.From != "" && g.isOwn(string(item.From), true)
	})
}

// save puts a decision's losses in the undo store. After an error the action is asked about.
func (g *Guard) save(a *Action, d *Decision) error {
	if g.saving.overflows.Load() > maxOverflows {
		return undo.ErrTooLarge
	}
	var refs []undo.Ref
	for _, ref := range d.Losses.Refs {
		refs = append(refs, undo.Ref{Repository: ref.Repository, Name: ref.Name, Commit: ref.Commit})
	}
	current := g.current()
	command := audit.Mask(current.text)
	if command == "" {
		command = a.describe()
	}
	line := undo.Line{Key: current.key, Workspace: undo.Text(g.session.Workspace), Command: undo.Text(command)}
	err := UndoStore(g.settings.Undo).Save(line, append(lostFiles(d, current), g.companions(d)...), refs)
	if errors.Is(err, undo.ErrTooLarge) && a.Actor == Descendant {
		g.saving.overflows.Add(1)
	}
	return err
}

func lostFiles(d *Decision, line *lineState) (files []undo.File) {
	// A file that is moved somewhere disposable, or shredded, counts as removed, but its data can still change.
	living := map[string]bool{}
	var paths facts.Resolver
	for _, e := range d.Effects {
		if e.Op == scan.Move {
			living[paths.Entry(e.Path)] = true
		}
	}
	for _, path := range d.Losses.Changed {
		living[path] = true
		files = append(files, undo.File{Path: path})
	}
	sources := map[string]string{}
	for _, move := range d.Losses.Moves {
		sources[move.To] = move.From
	}
	// Text that was read in advance may do more to a file than the one step that was judged.
	direct := !slices.ContainsFunc(d.Origin, func(f audit.Frame) bool { return f.Kind == "script" })
	for _, path := range d.Losses.Removed {
		_, lives := nearest(living, path)
		file := undo.File{Path: path, Vanishes: direct && !lives, From: sources[path]}
		if file.From == "" {
			file.Was = line.firstName(path)
		}
		files = append(files, file)
	}
	return files
}

// companions are the committed files that a command destroys by name beside its
// losses. git could bring them back, but an undo should not stop halfway.
func (g *Guard) companions(d *Decision) (files []undo.File) {
	if len(d.Effects) > 10*maxNamed {
		return nil
	}
	places := g.places()
	var paths facts.Resolver
	for _, e := range d.Effects {
		if e.Op != scan.Delete && e.Op != scan.Overwrite && e.Op != scan.Replace {
			continue
		}
		path := paths.Entry(e.Path)
		if places.Zone(path) == facts.Workspace && !isFolder(path) && !places.IsRemade(path) &&
			!facts.IsOutput(path[len(places.Workspace):]) && g.ageOf(path) != thisLine &&
			!slices.Contains(d.Losses.Removed, path) && !slices.Contains(d.Losses.Changed, path) {
			files = append(files, undo.File{Path: path, Vanishes: e.Op == scan.Delete})
		}
	}
	return files
}
