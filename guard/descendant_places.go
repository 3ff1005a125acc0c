package guard

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"gshell/guard/facts"
	"gshell/scan"
)

// isDocument reports whether a path is in the home outside the workspace, dot-folders and tools' folders.
func (g *Guard) isDocument(path string) bool {
	const toolFolders scan.Words = `Library snap sdk/go1.* Android/Sdk perl5 R/*-library nltk_data vcpkg emsdk google-cloud-sdk
		anaconda3 miniconda miniconda3 miniforge3 mambaforge micromamba go/bin go/pkg`
	places := g.places()
	if places.Zone(path) != facts.Home || places.IsRemade(path) || strings.Contains(path, "/site-packages/") {
		return false
	}
	rest := strings.TrimPrefix(path[len(places.Home):], "/")
	names := strings.SplitN(rest, "/", 3)
	return !strings.HasPrefix(rest, ".") && !slices.ContainsFunc(strings.Fields(string(toolFolders)), func(folder string) bool {
		matched, _ := filepath.Match(folder, strings.Join(names[:min(len(names), 1+strings.Count(folder, "/"))], "/"))
		return matched
	})
}

// isOutput reports whether a path, present or not, is in what a build makes again.
func (g *Guard) isOutput(path string) bool {
	places := g.places()
	top := places.Workspace
	if !facts.Within(path, top) {
		top = places.Home
	}
	if !facts.Within(path, top) || path == top {
		return false
	}
	// Seen from the outermost repository, a dependency that was cloned into build/ is output too.
	root := ""
	for dir := filepath.Dir(path); facts.Within(dir, top) && dir != places.Home && dir != "/"; dir = filepath.Dir(dir) {
		marks := g.marksOf(dir)
		if marks.remade && dir != top {
			return true
		}
		if marks.repository {
			root = dir
		}
	}
	if root == "" {
		first, _, _ := strings.Cut(path[len(top)+1:], "/")
		return facts.IsOutput("a"+filepath.Ext(path)) && filepath.Ext(path) != ".log" || top == places.Workspace && scan.Words("build dist target").Has(first)
	}
	relative := path[len(root)+1:]
	if !facts.IsOutput(relative) {
		return false
	}
	for !facts.Exists(path) {
		path = filepath.Dir(path)
	}
	change, _ := g.descendants.git.lookUp(root, path)
	return change.Ignored
}

// isExecutable reports whether a file is a compiled program.
func isExecutable(path string) bool { return startsWith(path, "\x7fELF") }

// isDatabase reports whether a file is of a kind that is opened for updating even to be read.
func isDatabase(path string) bool {
	const endings scan.Words = ".db .db3 .sqlite .sqlite3 .duckdb .wal .mdb .lmdb .ldb .kdbx .realm .h5 .hdf5 .lock .lck .pid .img .qcow2"
	return endings.Has(filepath.Ext(strings.TrimSuffix(strings.TrimSuffix(path, "-wal"), "-shm"))) || startsWith(path, "SQLite format 3")
}

func startsWith(path, magic string) bool {
	file, err := os.OpenFile(path, os.O_RDONLY|syscall.O_NOFOLLOW|syscall.O_NONBLOCK, 0)
	if err != nil {
		return false
	}
	defer file.Close()
	start := make([]byte, len(magic))
	_, err = file.Read(start)
	return err == nil && string(start) == magic
}
