package undo

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"gshell/guard/facts"
)

// A Result says what Restore did.
type Result struct {
	Restored []Item
	Replaced string // the id of what was in the way, if anything was
}

// Differs reports whether restoring the items would change anything.
func (e Entry) Differs(items []Item) bool { return len(e.pending(items)) > 0 }

// pending drops the items of each path that is now as the line first found it.
func (e Entry) pending(items []Item) []Item {
	intact := map[Text]bool{}
	return slices.DeleteFunc(slices.Clone(items), func(item Item) bool {
		if item.Ref != "" {
			return item.refIntact()
		}
		if _, known := intact[item.Path]; !known {
			intact[item.Path] = e.intact(item)
		}
		return intact[item.Path]
	})
}

func (e Entry) intact(item Item) bool {
	now, err := describe(string(item.Path))
	if err != nil || now.Mode.Type() != item.Mode.Type() || e.diverted(filepath.Dir(string(item.Path))) {
		return false
	}
	if !item.Mode.IsRegular() {
		return now.Target == item.Target
	}
	if item.From != "" && now.Inode != item.Inode && vacant(string(item.From)) {
		return false // the file that was moved here only looks the same
	}
	blob := filepath.Join(e.dir, item.Blob)
	info, err := os.Stat(blob)
	return err == nil && now.Mode == item.Mode && now.Size == info.Size() && sameContent(blob, string(item.Path))
}

// diverted reports whether a link has taken the place of a saved folder, or of one above it. What it leads to
// is other files than those that were lost. Only the workspace as a whole is taken to have moved.
func (e Entry) diverted(dir string) bool {
	for ; !facts.Within(string(e.Workspace), dir) && dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if info, err := os.Lstat(dir); err == nil && info.Mode().Type() == fs.ModeSymlink {
			return true
		}
	}
	return false
}

func vacant(path string) bool {
	_, err := os.Lstat(path)
	return errors.Is(err, fs.ErrNotExist)
}

// Restore puts back some or all of an entry's items, after saving whatever they
// replace. An item that fails is left as it was, and does not hold up the others.
func (s Store) Restore(e Entry, items []Item) (Result, error) {
	r := restoring{
		entry:   e,
		line:    Line{Key: rand.Text(), Workspace: e.Workspace, Command: Text("gshell undo " + e.ID), Undoes: e.ID},
		links:   map[[2]uint64]string{},
		folders: map[string]fs.FileMode{},
	}
	var err error
	if r.lease, err = s.acquire(e.ID, r.line.ID()); err != nil {
		return Result{}, err
	}
	defer r.lease.release()

	// References go first, because moving a branch changes the files that are checked out.
	refs := slices.DeleteFunc(slices.Clone(items), func(item Item) bool { return item.Ref == "" })
	files := slices.DeleteFunc(slices.Clone(items), func(item Item) bool { return item.Ref != "" })
	err = errors.Join(r.each(refs, r.ref), r.each(files, r.file))
	if len(items) == len(e.Items) {
		r.refillFolders()
	}
	err = errors.Join(err, r.closeFolders())
	if err == nil && len(items) == len(e.Items) {
		err = appendRecords(e.dir, record{Restored: true})
	}
	slices.Reverse(r.Restored)
	return r.Result, err
}

type restoring struct {
	Result
	lease   *lease
	entry   Entry
	line    Line                   // the undo itself
	links   map[[2]uint64]string   // where each file that had several names is now
	folders map[string]fs.FileMode // those made here, with the modes they are to have
}

func (r *restoring) each(items []Item, restore func(Item) error) error {
	var errs []error
	for _, item := range slices.Backward(r.entry.pending(items)) {
		if err := restore(item); err != nil {
			errs = append(errs, fmt.Errorf("cannot restore %s: %w", item.Path, err))
		} else {
			r.Restored = append(r.Restored, item)
		}
	}
	return errors.Join(errs...)
}

// saveReplaced keeps what the undo is about to destroy.
func (r *restoring) saveReplaced(files []File, refs []Ref) error {
	losses, err := survey(string(r.line.Workspace), files)
	if err != nil || len(losses)+len(refs) == 0 {
		return err
	}
	if err := r.lease.save(r.line, losses, refs); err != nil {
		return fmt.Errorf("what is there now could not be saved: %w", err)
	}
	r.Replaced = r.line.ID()
	return nil
}

func (r *restoring) file(item Item) error {
	path, from := string(item.Path), string(item.From)
	if item.Mode.IsDir() {
		return r.makeFolder(path, append([]fs.FileMode{item.Mode}, item.Folders...))
	}
	if err := r.makeFolder(filepath.Dir(path), item.Folders); err != nil {
		return err
	}
	now, err := describe(path)
	if err != nil && !absent(err) {
		return err
	}
	exists := err == nil
	moveBack := exists && from != "" && vacant(from)
	inPlace := exists && !moveBack && now.Shared && now.Inode == item.Inode
	if err := r.saveReplaced([]File{{Path: path, Vanishes: !moveBack}}, nil); err != nil {
		return err
	}
	if inPlace { // so that the file's other names get the content too
		return copyFile(filepath.Join(r.entry.dir, item.Blob), path)
	}
	return replace(path, func(temp string) error {
		if err := r.create(item, temp, exists); err != nil {
			return err
		}
		if moveBack {
			return r.moveBack(path, from)
		}
		if now.Mode.IsDir() {
			return os.RemoveAll(path)
		}
		return nil
	})
}

// moveBack falls back on copying, because mv does so between file systems.
func (r *restoring) moveBack(path, from string) error {
	if err := r.makeFolder(filepath.Dir(from), nil); err != nil {
		return err
	}
	info, err := os.Lstat(path)
	if err != nil || os.Rename(path, from) == nil {
		return err
	}
	return replace(from, func(temp string) error {
		return errors.Join(copyFile(path, temp), os.Chmod(temp, info.Mode()))
	})
}

// create makes the item under a temporary name. The blob is copied, never linked, so it stays as it is.
func (r *restoring) create(item Item, temp string, replaces bool) error {
	if item.Mode.Type() == fs.ModeSymlink {
		return os.Symlink(string(item.Target), temp)
	}
	if item.Shared {
		if other, ok := r.links[item.Inode]; ok && other != string(item.Path) && os.Link(other, temp) == nil {
			return nil
		}
		r.links[item.Inode] = string(item.Path)
	}
	blob := filepath.Join(r.entry.dir, item.Blob)
	// A blob that is a hard link has the file's mode, which may keep out even its owner.
	if info, err := os.Stat(blob); err == nil && info.Mode()&0o400 == 0 && os.Chmod(blob, info.Mode()|0o400) == nil {
		defer os.Chmod(blob, info.Mode()) //nolint:errcheck // It has just worked.
	}
	if err := copyFile(blob, temp); err != nil {
		return err
	}
	_ = os.Lchown(temp, item.Owner[0], item.Owner[1]) // only root may give a file away
	if !replaces {
		// Where the content changes the time stays new, or make would trust its stale output.
		if err := os.Chtimes(temp, time.Time{}, item.Modified); err != nil {
			return err
		}
	}
	return os.Chmod(temp, item.Mode)
}

// makeFolder makes dir and its parents. modes starts with dir's own.
func (r *restoring) makeFolder(dir string, modes []fs.FileMode) error {
	if info, err := os.Stat(dir); err == nil && info.IsDir() && !r.entry.diverted(dir) {
		return nil
	}
	if err := r.makeFolder(filepath.Dir(dir), modes[min(1, len(modes)):]); err != nil {
		return err
	}
	if !vacant(dir) {
		if err := r.saveReplaced([]File{{Path: dir, Vanishes: true}}, nil); err != nil {
			return err
		}
		if err := os.Remove(dir); err != nil {
			return err
		}
	}
	if len(modes) == 0 {
		return os.Mkdir(dir, 0o777)
	}
	r.folders[dir] = modes[0]
	return os.Mkdir(dir, 0o700)
}

// closeFolders sets the new folders' modes, last of all because they may be read-only.
func (r *restoring) closeFolders() error {
	var errs []error
	for dir, mode := range r.folders {
		errs = append(errs, os.Chmod(dir, mode))
	}
	return errors.Join(errs...)
}
