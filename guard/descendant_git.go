package guard

import (
	"io/fs"
	"path/filepath"
	"sync"
	"time"

	"gshell/guard/facts"
)

// singleQuestions is how many files git is asked about one by one, which is
// quick in any repository, before it is asked about all of them at once.
const singleQuestions = 4

// gitMemory answers for files that go one at a time, without a git process for each.
type gitMemory struct {
	repositories sync.Map // of *gitStatus, by the top of the working tree
	folders      sync.Map // of folderMarks
}

type gitStatus struct {
	mu      sync.Mutex
	asked   map[string]bool // files and folders
	changes map[string]facts.Change
	taken   time.Time // when git was first asked
}

type folderMarks struct{ repository, remade bool }

func (g *Guard) marksOf(dir string) folderMarks {
	m := &g.descendants.git
	if marks, ok := m.folders.Load(dir); ok {
		return marks.(folderMarks)
	}
	conda := facts.Exists(dir+"/conda-meta") && !g.isYoungerThanFolder(dir+"/conda-meta")
	marks := folderMarks{facts.Exists(dir + "/.git"), conda || facts.IsMarkedRemade(dir, g.isYoungerThanFolder)}
	m.folders.Store(dir, marks)
	return marks
}

// change reports whether git could not bring a file back as it is now.
func (m *gitMemory) change(path string, info fs.FileInfo) (_ facts.Change, unsaved bool) {
	root := facts.RepositoryWatching(filepath.Dir(path))
	if root == "" {
		return facts.Change{New: true}, true
	}
	change, unsaved := m.lookUp(root, path)
	return change, unsaved || !info.ModTime().Before(m.status(root).taken)
}

func (m *gitMemory) status(root string) *gitStatus {
	status, ok := m.repositories.Load(root)
	if !ok {
		status, _ = m.repositories.LoadOrStore(root, &gitStatus{asked: map[string]bool{}, changes: map[string]facts.Change{}, taken: facts.Now()})
	}
	return status.(*gitStatus)
}

// lookUp returns what git said of a path or of the untracked folder around it.
func (m *gitMemory) lookUp(root, path string) (_ facts.Change, reported bool) {
	s := m.status(root)
	s.mu.Lock()
	defer s.mu.Unlock()
	if change, ok := nearest(s.changes, path); ok {
		return change, true
	}
	if _, asked := nearest(s.asked, path); !asked {
		subject, pathspecs := root, []string(nil)
		if len(s.asked) < singleQuestions && path != root {
			subject, pathspecs = path, []string{":(literal)" + path[len(root)+1:]}
		}
		changes, err := facts.Git{Dir: root}.Changes(true, pathspecs...)
		if err != nil { // with no word from git, nothing counts as saved
			changes = []facts.Change{{New: true}}
		}
		for _, change := range changes {
			s.changes[filepath.Join(root, change.Path)] = change
		}
		s.asked[subject] = true
	}
	return nearest(s.changes, path)
}
