package guard

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"gshell/guard/facts"
	"gshell/scan"
)

// isDocument reports whether a path is in the home outside the workspace, dot-folders and tools' folders.
func (g *Guard) isDocument(path string) bool {
	const toolFolders scan.Words = `Library snap sdk Android perl5 R nltk_data vcpkg emsdk google-cloud-sdk
		anaconda3 miniconda miniconda3 miniforge3 mambaforge micromamba go/bin go/pkg`
	places := g.places()
	if places.Zone(path) != facts.Home || places.IsRemade(path) || strings.Contains(path, "/site-packages/") {
		return false
	}
	rest := strings.TrimPrefix(path[len(places.Home):], "/")
	return !strings.HasPrefix(rest, ".") &&
		!slices.ContainsFunc(strings.Fields(string(toolFolders)), func(folder string) bool { return facts.Within(rest, folder) })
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
		marks := g.descendants.git.marks(dir)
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
func isExecutable(path string, info fs.FileInfo) bool {
	if !info.Mode().IsRegular() {
		return false
	}
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	magic := make([]byte, 4)
	_, err = file.Read(magic)
	return err == nil && string(magic) == "\x7fELF"
}
