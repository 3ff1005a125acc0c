// Package inspect gives the reviewer its read-only view of the files: read, grep
// and glob. Every file is opened through an os.Root, so no link or race leads out
// of the folders that it was given, and all text is masked before it is searched.
package inspect

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
)

const (
	maxFile   = 1 << 20 // bytes read from one file
	maxVisits = 20000   // names that one search looks at
)

// Files is what the reviewer may see.
type Files struct {
	Dir string // where relative paths start
	// Roots are files, and folders with all that is below them. They are absolute,
	// with links resolved; one that is itself a link leads nowhere.
	Roots []string
	// Secret reports whether a path may never be opened.
	Secret func(path string) bool
}

var (
	errOutside = errors.New("outside the folders that you may inspect, or not there")
	errSecret  = errors.New("credentials are never opened")
)

// A place is a name within an open root.
type place struct {
	root *os.Root
	name string
}

func (p place) path() string { return filepath.Join(p.root.Name(), p.name) }

// locate finds the root that holds a path. The caller closes it.
func (f Files) locate(path string) (place, error) {
	if strings.Contains(path, "://") {
		return place{}, errors.New("only local files can be inspected")
	}
	if !filepath.IsAbs(path) {
		path = filepath.Join(f.Dir, path)
	}
	path = filepath.Clean(path)
	resolved, err := filepath.EvalSymlinks(path)
	if err != nil {
		resolved = path // opening it says why, but only inside a root
	}
	if f.Secret(path) || f.Secret(resolved) {
		return place{}, errSecret
	}
	at := slices.IndexFunc(f.Roots, func(root string) bool { return within(resolved, root) })
	// /proc shows every process's environment as a regular file.
	if at < 0 || within(resolved, "/proc") || within(resolved, "/sys") || within(resolved, "/dev") {
		return place{}, errOutside
	}
	folder := f.Roots[at]
	if info, err := os.Lstat(folder); err != nil || !info.IsDir() {
		if resolved != folder {
			return place{}, errOutside
		}
		folder = filepath.Dir(folder)
	}
	root, err := os.OpenRoot(folder)
	return place{root, filepath.Join(".", strings.TrimPrefix(resolved, folder))}, err
}

func within(path, folder string) bool {
	return folder != "" && strings.HasPrefix(path+"/", strings.TrimSuffix(folder, "/")+"/")
}

// text returns the start of a text file, not yet masked.
func (p place) text() (text string, whole bool, err error) {
	// Without O_NONBLOCK, opening a named pipe would wait for a writer.
	file, err := p.root.OpenFile(p.name, os.O_RDONLY|syscall.O_NONBLOCK|syscall.O_NOCTTY, 0)
	if err != nil {
		return "", false, err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return "", false, err
	}
	if !info.Mode().IsRegular() {
		return "", false, errors.New("not a regular file; glob lists a folder")
	}
	data, err := io.ReadAll(io.LimitReader(file, maxFile))
	if slices.Contains(data, 0) {
		return "", false, errors.New("not a text file")
	}
	return string(data), info.Size() <= maxFile, err
}

// walk visits start and all below it, less credentials and the inside of .git, and
// follows no link. visit may return fs.SkipDir or fs.SkipAll. complete is false if
// there was too much to look at.
func (f Files) walk(ctx context.Context, start place, visit func(place, fs.DirEntry) error) (complete bool, err error) {
	visits := 0
	err = fs.WalkDir(start.root.FS(), start.name, func(name string, entry fs.DirEntry, err error) error {
		here := place{start.root, name}
		if visits++; visits > maxVisits {
			return fs.SkipAll
		}
		switch {
		case ctx.Err() != nil:
			return ctx.Err()
		case err != nil && name == start.name:
			return err
		case err != nil:
			return nil
		case !f.Secret(here.path()):
			if err := visit(here, entry); err != nil || entry.Name() != ".git" || name == start.name {
				return err
			}
		}
		if entry.IsDir() {
			return fs.SkipDir
		}
		return nil
	})
	return visits <= maxVisits, err
}
