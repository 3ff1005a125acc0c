package facts

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sys/unix"
)

// Git asks questions of a repository. It runs no hook or file monitor, fetches
// nothing, and takes no lock.
type Git struct {
	Dir     string
	Options []string // git's own options, such as --git-dir=…
	Env     []string
}

// Output runs a git command that only reads.
func (g Git) Output(args ...string) (string, error) {
	safe := []string{"-c", "core.fsmonitor=", "-c", "core.hooksPath=" + os.DevNull, "-c", "core.quotePath=false"}
	env := append([]string{"GIT_OPTIONAL_LOCKS=0", "GIT_NO_LAZY_FETCH=1", "GIT_TERMINAL_PROMPT=0"}, g.Env...)
	return output(g.Dir, env, "git", slices.Concat(g.Options, safe, args)...)
}

// Line returns the first line that a git command prints, or "" if it fails.
func (g Git) Line(args ...string) string {
	out, err := g.Output(args...)
	if err != nil {
		return ""
	}
	line, _, _ := strings.Cut(out, "\n")
	return line
}

// Commit resolves a revision, or returns "".
func (g Git) Commit(revision string) string {
	return g.Line("rev-parse", "--quiet", "--verify", "--end-of-options", revision+"^{commit}")
}

// RepositoryAround returns the top of the working tree that a folder is in, or "".
func RepositoryAround(folder string) string {
	for ; !Exists(filepath.Join(folder, ".git")); folder = filepath.Dir(folder) {
		if folder == filepath.Dir(folder) {
			return ""
		}
	}
	return folder
}

// RepositoryWatching is like RepositoryAround, but gives "" if git cannot list the folder, and so is silent about new files in it.
func RepositoryWatching(folder string) string {
	top := RepositoryAround(folder)
	for ; len(folder) > len(top) && top != ""; folder = filepath.Dir(folder) {
		if errors.Is(unix.Access(folder, unix.R_OK), unix.EACCES) {
			return ""
		}
	}
	return top
}

// A Change is a file, or a whole folder, that differs from the last commit.
type Change struct {
	Path      string // relative to the top of the working tree
	Staged    bool
	Unstaged  bool
	New       bool // no commit has it
	Untracked bool
	Ignored   bool
}

// Changes lists what differs from the last commit among the pathspecs, apart from deletions.
func (g Git) Changes(untracked bool, pathspecs ...string) (changes []Change, err error) {
	args := []string{"status", "--porcelain", "-z", "--no-renames", "--ignore-submodules=none", "--untracked-files=no"}
	if untracked {
		args = append(args, "--untracked-files=normal", "--ignored=matching")
	}
	var hidden []Change
	var both sync.WaitGroup
	if untracked {
		both.Go(func() { hidden = g.unwatched(pathspecs) })
	}
	out, err := g.Output(slices.Concat(args, []string{"--"}, pathspecs)...)
	both.Wait()
	for _, entry := range splitNUL(out) {
		if len(entry) < 4 {
			continue
		}
		index, tree := entry[0], entry[1]
		change := Change{
			Path: strings.TrimSuffix(entry[3:], "/"), Untracked: index == '?', Ignored: index == '!',
			New: strings.IndexByte("?!A", index) >= 0 || tree == 'A',
		}
		change.Staged, change.Unstaged = strings.IndexByte(" D?!", index) < 0, strings.IndexByte(" D?!", tree) < 0
		if change.New || change.Staged || change.Unstaged {
			changes = append(changes, change)
		}
	}
	return append(changes, hidden...), err
}

// unwatched lists what git does not report as changed, and yet has no copy of: the files
// that it was told not to look at, and the repositories of which it holds only a commit's id.
func (g Git) unwatched(pathspecs []string) (changes []Change) {
	out, _ := g.Output(slices.Concat([]string{"ls-files", "-v", "--stage", "-z", "--full-name", "--"}, pathspecs)...) // status fails too
	for entry := range strings.SplitSeq(out, "\x00") {
		_, path, ok := strings.Cut(entry, "\t")
		if ok && (entry[0] == 'S' || entry[0] >= 'a' || strings.HasPrefix(entry[2:], "160000") && Exists(filepath.Join(g.Dir, path, ".git/HEAD"))) {
			changes = append(changes, Change{Path: path, Unstaged: true})
		}
	}
	return changes
}

// Landed reports whether a commit changed files since it left HEAD's history, and
// HEAD has each of them as the commit does. So it is after a squash merge.
func (g Git) Landed(commit string) bool {
	changed, _ := g.differing("HEAD..." + commit)
	differing, err := g.differing("HEAD.." + commit)
	slices.Sort(differing)
	return err == nil && len(changed) > 0 && !slices.ContainsFunc(changed, func(name string) bool {
		_, differs := slices.BinarySearch(differing, name)
		return differs
	})
}

// Applied reports whether the working tree, whose top is Dir, has every file of a stash as the stash does.
func (g Git) Applied(stash string) bool {
	changed, _ := g.differing(stash + "^.." + stash)
	if len(changed) == 0 || g.Commit(stash+"^3") != "" { // a third parent holds untracked files
		return false
	}
	// Unlike git diff, this never writes the index.
	out, err := g.Output(append([]string{"--literal-pathspecs", "diff-index", "--patch", "--no-ext-diff", "--no-textconv", stash, "--"}, changed...)...)
	return err == nil && out == ""
}

func (g Git) differing(revisions string) (names []string, err error) {
	out, err := g.Output("diff", "--name-only", "--no-renames", "--no-relative", "-z", revisions, "--")
	return splitNUL(out), err
}

// Orphans returns the subjects of the commits that only the references in lost
// reach from commit, were those gone. kept are further commits that stay.
func (g Git) Orphans(commit string, lost []string, kept ...string) ([]string, error) {
	args := slices.Concat([]string{"log", "--no-show-signature", "--max-count=50", "--format=%s", commit, "--not"}, kept)
	for _, name := range append(slices.Clip(lost), "refs/stash") { // a stash is not where commits are kept
		args = append(args, "--exclude="+name)
	}
	out, err := g.Output(append(args, "--glob=refs/*", "--")...)
	if out == "" {
		return nil, err
	}
	return strings.Split(strings.TrimSuffix(out, "\n"), "\n"), err
}
