package interp

import (
	"cmp"
	"iter"
	"strings"

	"golang.org/x/sys/unix"
)

// A program is what an external command's name was found to mean.
type program struct {
	name     string // as typed
	path     string // as found, perhaps relative; empty if there is none
	absolute string
}

type hashedProgram struct {
	path   string
	search string // the PATH that it was found on
	hits   int
}

func (sh *Shell) findProgram(c *call) program {
	p := program{name: c.argv[0], path: c.argv[0]}
	switch {
	case strings.Contains(p.name, "/"):
	case c.searchPath != "":
		p.path = sh.search(p.name, c.searchPath)
	default:
		p.path = sh.locateProgram(p.name, 1)
	}
	p.absolute = sh.absolute(p.path)
	return p
}

// remembered returns a hashed program, unless PATH has changed since.
func (sh *Shell) remembered(name string) (hashedProgram, bool) {
	h, ok := sh.hashed.all[name]
	return h, ok && h.search == sh.value("PATH")
}

func (sh *Shell) locateProgram(name string, hits int) string {
	h, ok := sh.remembered(name)
	if !ok || sh.is(optCheckhash) && !sh.isExecutable(h.path) {
		search := sh.value("PATH")
		h = hashedProgram{path: sh.search(name, search), search: search}
	}
	if h.hits += hits; h.path != "" && sh.is(optHashall) {
		sh.hashed.own()[name] = h
	}
	return h.path
}

// search finds the first executable file on a path, or failing that the first file.
func (sh *Shell) search(name, path string) (found string) {
	for candidate := range sh.candidates(name, path) {
		if unix.Access(sh.resolve(candidate), unix.X_OK) == nil {
			return candidate
		}
		found = cmp.Or(found, candidate)
	}
	return found
}

// candidates lists the files of that name on a path.
func (sh *Shell) candidates(name, path string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for folder := range strings.SplitSeq(path, ":") {
			if folder == "~" || strings.HasPrefix(folder, "~/") {
				folder = sh.home("") + folder[1:]
			}
			candidate := strings.TrimSuffix(cmp.Or(folder, "."), "/") + "/" + name
			if sh.isFile(candidate) && !yield(candidate) {
				return
			}
		}
	}
}

// isFile reports whether name exists and is no folder.
func (sh *Shell) isFile(name string) bool {
	var st unix.Stat_t
	return unix.Stat(sh.resolve(name), &st) == nil && st.Mode&unix.S_IFMT != unix.S_IFDIR
}

func (sh *Shell) isFolder(name string) bool {
	var st unix.Stat_t
	return unix.Stat(sh.resolve(name), &st) == nil && st.Mode&unix.S_IFMT == unix.S_IFDIR
}

func (sh *Shell) isExecutable(name string) bool {
	return sh.isFile(name) && unix.Access(sh.resolve(name), unix.X_OK) == nil
}
