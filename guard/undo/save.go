package undo

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
	"time"
)

// A File is about to be lost. A folder stands for everything in it.
type File struct {
	Path string // absolute
	// Vanishes says that the name is removed or replaced and the data left
	// untouched, so that a hard link is enough to keep it.
	Vanishes bool
	From     string // what is being moved over it, if undo is to move that back
	Was      string // where undo is to put it, if the line has moved it from there
}

// Save keeps files and references under the line's id. What does not exist is
// passed over. Of a file that one line changes several times, the first version is kept.
func (s Store) Save(line Line, files []File, refs []Ref) error {
	losses, err := survey(string(line.Workspace), files)
	if err != nil || len(losses)+len(refs) == 0 {
		return err
	}
	l, err := s.acquire(line.ID())
	if err != nil {
		return err
	}
	defer l.release()
	return l.save(line, losses, refs)
}

// A loss is an item whose blob is yet to be made.
type loss struct {
	Item
	source string
	link   bool
}

func survey(workspace string, files []File) ([]loss, error) {
	var losses []loss
	modes := map[string]fs.FileMode{}
	for _, file := range files {
		err := filepath.WalkDir(file.Path, func(path string, entry fs.DirEntry, err error) error {
			var item Item
			if err == nil {
				item, err = describe(path)
			}
			if absent(err) || err == nil && item.Mode.Type()&^(fs.ModeDir|fs.ModeSymlink) != 0 {
				return nil // devices, pipes and sockets hold nothing
			}
			if path == file.Path {
				item.From = Text(file.From)
			}
			if file.Was != "" {
				item.Path = Text(file.Was + path[len(file.Path):])
			}
			item.Folders = folderModes(string(item.Path), workspace, modes)
			// Through another of its names, a shared file could still be changed.
			losses = append(losses, loss{item, path, file.Vanishes && !item.Shared})
			return err
		})
		if err != nil {
			return nil, err
		}
	}
	return losses, nil
}

func absent(err error) bool { return errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) }

func describe(path string) (Item, error) {
	info, err := os.Lstat(path)
	if err != nil {
		return Item{}, err
	}
	stat := info.Sys().(*syscall.Stat_t)
	item := Item{
		Path: Text(path), Mode: info.Mode(), Modified: info.ModTime(),
		Owner: [2]int{int(stat.Uid), int(stat.Gid)}, Inode: inode(info),
	}
	item.Blob = digest(fmt.Sprint(path, item.Inode), 32)
	switch info.Mode().Type() {
	case 0:
		item.Size, item.Shared = info.Size(), stat.Nlink > 1
	case fs.ModeSymlink:
		target, err := os.Readlink(path)
		item.Target = Text(target)
		return item, err
	}
	return item, nil
}

func inode(info fs.FileInfo) [2]uint64 {
	stat := info.Sys().(*syscall.Stat_t)
	return [2]uint64{uint64(stat.Dev), stat.Ino} //nolint:unconvert // Dev is an int32 on macOS
}

// folderModes lists the modes of the folders between path and the workspace or the root.
func folderModes(path, workspace string, known map[string]fs.FileMode) (modes []fs.FileMode) {
	for dir := filepath.Dir(path); dir != workspace && dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, ok := known[dir]; !ok {
			info, err := os.Stat(dir)
			if err != nil {
				break
			}
			known[dir] = info.Mode()
		}
		modes = append(modes, known[dir])
	}
	return modes
}

func (l *lease) save(line Line, losses []loss, refs []Ref) error {
	dir := filepath.Join(l.Dir, line.ID())
	var size int64
	var missing []loss
	for _, lost := range losses {
		// A blob that is still the file itself was linked for a deletion that did not happen.
		blob, err := os.Lstat(filepath.Join(dir, lost.Blob))
		if lost.Mode.IsRegular() && (err != nil || !lost.link && inode(blob) == lost.Inode) {
			missing = append(missing, lost)
			size += footprint(lost.Size)
		}
	}
	if err := l.reserve(size); err != nil {
		return err
	}
	var records []record
	if err := os.Mkdir(dir, 0o700); err != nil && !errors.Is(err, fs.ErrExist) {
		return err
	}
	if index, err := os.Stat(filepath.Join(dir, indexName)); err != nil || index.Size() < blockSize {
		records = append(records, record{Line: &line})
	}
	for _, lost := range missing {
		if err := lost.keep(filepath.Join(dir, lost.Blob)); err != nil {
			return err
		}
	}
	now := time.Now()
	for _, lost := range losses {
		lost.Saved = now
		records = append(records, record{Item: &lost.Item})
	}
	for _, ref := range refs {
		item, err := l.keepRef(dir, ref, refs)
		if err != nil {
			return err
		}
		item.Saved = now
		records = append(records, record{Item: &item})
	}
	return appendRecords(dir, records...)
}

// keep makes the blob. A link fails across file systems, and for another user's file.
func (lost loss) keep(blob string) error {
	if lost.link && os.Link(lost.source, blob) == nil {
		return nil
	}
	return replace(blob, func(temp string) error { return copyFile(lost.source, temp) })
}
