package guard

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"gshell/guard/facts"
	"gshell/scan"
)

// What git would lose in a working tree.

// discard counts the changes among the pathspecs that lost picks.
func (q *gitInquiry) discard(pathspecs []string, lost func(facts.Change) bool) {
	changes, err := q.Changes(false, pathspecs...)
	q.err = cmp.Or(q.err, err)
	for _, change := range changes {
		path := filepath.Join(q.top, change.Path)
		if info, err := os.Lstat(path); lost(change) && err == nil && !info.IsDir() {
			change.New = change.New || q.fresh // so its age counts
			q.changed(target{named: q.names(pathspecs, path)}, path, change)
		}
	}
}

func (q *gitInquiry) names(pathspecs []string, path string) bool {
	return !q.batched && len(pathspecs) <= maxNamed && slices.ContainsFunc(pathspecs, func(pathspec string) bool {
		return q.paths.Entry(q.abs(pathspec)) == path
	})
}

func anyChange(facts.Change) bool       { return true }
func unstaged(change facts.Change) bool { return change.Unstaged }

// inTheWay lists the untracked files that a commit has too.
func (q *gitInquiry) inTheWay(commit string, pathspecs []string) (paths []string) {
	out, _ := q.Output(append([]string{"diff-index", "--cached", "--name-only", "-z", "--diff-filter=D", commit, "--"}, pathspecs...)...)
	for name := range strings.SplitSeq(out, "\x00") {
		if path := filepath.Join(q.top, name); name != "" && facts.Exists(path) {
			paths = append(paths, path)
		}
	}
	return paths
}

// overwriteUntracked counts the untracked files that forcing a commit into the working tree would replace.
func (q *gitInquiry) overwriteUntracked(commit string, pathspecs []string) {
	for _, path := range q.inTheWay(commit, pathspecs) {
		q.changed(target{named: q.names(pathspecs, path)}, path, facts.Change{New: true})
	}
}

// overwriteIgnored counts the ignored files that a revision has too. git replaces
// those without a word, though it stops at any other untracked file.
func (q *gitInquiry) overwriteIgnored(revision string) {
	if revision == "-" {
		revision = "@{-1}"
	}
	if revision == "" || q.args.Has("--no-overwrite-ignore") {
		return
	}
	commit := q.commit(revision)
	if commit == "" { // git would make the branch from a remote's
		commit = q.Line("rev-parse", "--remotes=*/"+revision)
	}
	if commit == "" {
		return
	}
	paths := q.inTheWay(commit, nil)
	if len(paths) == 0 {
		return
	}
	changes, _ := q.Changes(true) // git fails too if this does
	ignored := map[string]bool{}
	for _, change := range changes {
		ignored[filepath.Join(q.top, change.Path)] = change.Ignored
	}
	for _, path := range paths {
		if is, _ := nearest(ignored, path); is {
			q.changed(target{named: true}, path, facts.Change{New: true, Ignored: true})
		}
	}
}

func (q *gitInquiry) merge() { q.overwriteIgnored(q.args.Operand(0)) }

func (q *gitInquiry) reset() {
	revision := q.args.Operand(0)
	commit := q.commit(cmp.Or(revision, "HEAD"))
	if commit == "" && revision != "" {
		return // git will refuse it
	}
	q.discard(nil, func(change facts.Change) bool { return q.args.Has("--hard --reset") || change.Staged })
	if revision == "" {
		return
	}
	q.overwriteUntracked(commit, nil)
	if q.subcommand == "reset" {
		q.moveRef(q.branchOf("HEAD"), nil, commit)
	}
}

// checkout covers the subcommands that put committed or staged content over the working tree's.
func (q *gitInquiry) checkout() {
	args, pathspecs, source := &q.args, q.args.Operands, ""
	forced := args.Has("-f --force --discard-changes")
	switch q.subcommand {
	case "checkout":
		if args.Dashes > 0 || args.Dashes < 0 && len(pathspecs) > 0 && (q.commit(pathspecs[0]) != "" || !facts.Exists(q.Dir+"/"+pathspecs[0]) && forced) {
			source, pathspecs = pathspecs[0], pathspecs[1:]
		} else if len(pathspecs) == 1 && args.Dashes < 0 && !facts.Exists(q.abs(pathspecs[0])) {
			q.overwriteIgnored(pathspecs[0])
		}
	case "switch":
		source, pathspecs = args.Operand(0), nil
	case "restore":
		if source = args.Value("-s --source"); args.Has("-S --staged") && !args.Has("-W --worktree") {
			return
		} else if args.Has("-S --staged") {
			source = cmp.Or(source, "HEAD")
		}
	case "rm":
		source = "HEAD"
	}
	if args.Has("--pathspec-from-file") || args.Has("-p --patch") && len(pathspecs) == 0 || q.subcommand == "checkout-index" && args.Has("-a --all") {
		pathspecs = []string{":/"}
	}
	if len(pathspecs) == 0 && (!forced || q.subcommand == "rm" || q.subcommand == "checkout-index") {
		if q.subcommand != "rm" && q.subcommand != "restore" {
			q.overwriteIgnored(source)
		}
		return
	}
	if source == "" && len(pathspecs) > 0 {
		q.discard(pathspecs, unstaged)
		return
	}
	q.discard(pathspecs, anyChange)
	if commit := q.commit(source); commit != "" && q.subcommand != "rm" {
		q.overwriteUntracked(commit, pathspecs)
	}
}

func (q *gitInquiry) clean() {
	dryRun := []string{"clean", "--dry-run"}
	for _, option := range q.args.Options {
		if scan.Words("-d -x -X -f --force").Has(option.Name) {
			dryRun = append(dryRun, option.Name)
		}
	}
	for _, pattern := range q.args.Values("-e --exclude") {
		dryRun = append(dryRun, "--exclude="+pattern)
	}
	listed, err := q.Output(slices.Concat(dryRun, []string{"--"}, q.args.Operands)...)
	q.err = err
	for line := range strings.Lines(listed) {
		name, ok := strings.CutPrefix(strings.TrimSuffix(line, "\n"), "Would remove ")
		if unquoted, err := strconv.Unquote(name); err == nil && name[0] == '"' {
			name = unquoted
		}
		if path := filepath.Join(facts.Resolve(q.Dir), name); ok {
			ignored := q.args.Has("-X") || q.args.Has("-x") && facts.IsOutput(name) && q.Line("check-ignore", "--", path) != ""
			named := !strings.HasSuffix(name, "/") && q.names(q.args.Operands, path)
			q.untracked(&q.unsaved, target{named: named}, path, ignored)
		}
	}
}

// removeTrees covers forcing away a linked working tree or a submodule's.
func (q *gitInquiry) removeTrees() {
	var trees []string
	if q.subcommand == "worktree" {
		listed, _ := q.Output("worktree", "list", "--porcelain")
		named := q.paths.Entry(q.abs(q.args.Operand(1)))
		for line := range strings.Lines(listed) {
			tree, ok := strings.CutPrefix(strings.TrimSuffix(line, "\n"), "worktree ")
			if ok && (tree == named || strings.HasSuffix(tree, "/"+q.args.Operand(1))) {
				trees = append(trees, tree)
			}
		}
	} else {
		changes, _ := q.Changes(false, q.args.Operands[1:]...)
		for _, change := range changes {
			if tree := filepath.Join(q.top, change.Path); facts.Exists(tree + "/.git") {
				trees = append(trees, tree)
			}
		}
	}
	for _, tree := range slices.DeleteFunc(trees, q.g.isThrowaway) {
		changes, err := facts.Git{Dir: tree}.Changes(q.args.Operand(0) != "update")
		q.err = cmp.Or(q.err, err)
		for _, change := range changes {
			q.changed(target{}, filepath.Join(tree, change.Path), change)
		}
	}
}
