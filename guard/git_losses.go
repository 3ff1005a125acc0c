package guard

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"gshell/guard/facts"
	"gshell/guard/rules"
	"gshell/scan"
)

// A gitInquiry finds out what one git command would lose.
type gitInquiry struct {
	tally
	gitCall
	args scan.Args // the subcommand's
	top  string    // of the working tree
	refs []LostRef
	err  error
}

// gitCondition returns the conditions that hold when git would lose something.
func gitCondition(name string) condition {
	var inquire func(*gitInquiry)
	switch name {
	case "git-reset-loses":
		inquire = (*gitInquiry).reset
	case "git-checkout-loses":
		inquire = (*gitInquiry).checkout
	case "git-clean-loses":
		inquire = (*gitInquiry).clean
	case "git-stash-loses":
		inquire = (*gitInquiry).dropStash
	case "git-branch-loses":
		inquire = (*gitInquiry).dropBranches
	case "git-worktree-loses":
		inquire = (*gitInquiry).removeTrees
	case "git-lasting-repository":
		return inLastingRepository
	case "git-lasting-remote":
		return toLastingRemote
	default:
		return nil
	}
	return func(j *judgement, c *scan.Command, _ rules.Match) (finding, bool) { return j.inquire(c, inquire) }
}

func (j *judgement) inquire(c *scan.Command, inquire func(*gitInquiry)) (finding, bool) {
	q := &gitInquiry{tally: tally{judgement: j, command: c}, gitCall: parseGit(c).withEnvironment(c)}
	if j.remote || j.thorough {
		return finding{detail: "work that may be unsaved"}, q.mayLose()
	}
	// No earlier command can make a stash less of a loss.
	if !scan.Known(q.Dir+strings.Join(c.Argv, "")) || j.unsettled && q.subcommand != "stash" {
		j.undecided(c, "what it would lose depends on earlier commands")
		return finding{}, false
	}
	if !q.findTop() {
		return finding{}, false
	}
	const values = "-b -B -c -C --orphan --conflict -s --source -e --exclude --pathspec-from-file -m --prefix"
	q.args = scan.Grammar{Values: values, Flags: "--force --staged --delete", Abbreviations: true}.Parse(q.words)
	if q.subcommand == "branch" || q.subcommand == "checkout" && !q.args.Has("-b -B") || q.subcommand == "restore" && q.args.Has("-m") {
		q.args = scan.Grammar{Values: "-s --source --conflict --pathspec-from-file", Flags: "--force", Abbreviations: true}.Parse(q.words)
	}
	inquire(q)
	return q.finding()
}

// mayLose reports whether a command that cannot be tried against its repository looks like a discard.
func (q *gitInquiry) mayLose() bool {
	args := scan.Grammar{Values: "-b -c -s --source"}.Parse(q.words)
	switch q.subcommand {
	case "checkout", "switch":
		return args.Has("-f --force --discard-changes") || args.Dashes >= 0 || slices.Contains(args.Operands, ".")
	case "restore":
		return !args.Has("-S --staged") || args.Has("-W --worktree")
	case "branch", "update-ref":
		return args.Has("-d -D --delete")
	}
	return true
}

// findTop reports whether there is a repository, and one that is worth keeping.
func (q *gitInquiry) findTop() bool {
	if q.top = q.Line("rev-parse", "--show-toplevel"); q.top == "" {
		q.top = facts.RepositoryAround(facts.Resolve(q.Dir))
		if !facts.Exists(q.Dir) {
			return false
		}
	}
	gitFolder := filepath.Join(q.top, ".git")
	if info, err := os.Lstat(gitFolder); q.top != "" && (err != nil || !info.IsDir()) { // a linked tree shares its branches
		if scan.Words("branch stash update-ref reflog gc prune filter-branch filter-repo").Has(q.subcommand) || err != nil {
			gitFolder = cmp.Or(q.Line("rev-parse", "--path-format=absolute", "--git-common-dir"), gitFolder)
			return !q.g.isThrowaway(gitFolder) || err != nil && !q.g.isThrowaway(q.top)
		}
	}
	return q.top != "" && !q.g.isThrowaway(gitFolder)
}

func (q *gitInquiry) finding() (finding, bool) {
	if q.err != nil {
		return finding{detail: fmt.Sprintf("work that git could not list (%v)", q.err)}, true
	}
	f, lost := q.unsavedWork()
	for _, path := range q.unsaved.paths {
		if q.g.isOwn(path, false) {
			q.raise(q.command, "self.files", q.g.shortPath(path))
		}
	}
	var parts []string
	if lost {
		parts = append(parts, "uncommitted changes in "+f.detail)
		f.minor = f.minor && (q.g.places().Zone(q.top) == facts.Workspace || facts.Within(q.g.places().Workspace, q.top))
	}
	for _, ref := range q.refs {
		part := fmt.Sprintf("commits that only %s has", strings.TrimPrefix(ref.Name, "refs/heads/"))
		if ref.Name == "refs/stash" {
			part = "a stash"
		}
		parts = append(parts, fmt.Sprintf("%s (%s)", part, ref.Subjects[0]))
		f.minor = false
	}
	f.detail, f.losses.Refs = strings.Join(parts[:min(len(parts), 3)], " and "), q.refs
	return f, len(parts) > 0
}

// discard counts the changes among the pathspecs that lost picks.
func (q *gitInquiry) discard(pathspecs []string, lost func(facts.Change) bool) {
	changes, err := q.Changes(false, pathspecs...)
	q.err = cmp.Or(q.err, err)
	for _, change := range changes {
		path := filepath.Join(q.top, change.Path)
		if info, err := os.Lstat(path); lost(change) && err == nil && !info.IsDir() {
			q.changed(target{named: q.names(pathspecs, path)}, path, change)
		}
	}
}

func (q *gitInquiry) names(pathspecs []string, path string) bool {
	return !q.batched && len(pathspecs) <= maxNamed && slices.ContainsFunc(pathspecs, func(pathspec string) bool {
		return q.paths.Entry((&scan.Command{Dir: q.Dir}).Abs(pathspec)) == path
	})
}

func anyChange(facts.Change) bool       { return true }
func unstaged(change facts.Change) bool { return change.Unstaged }

// overwriteUntracked counts the untracked files that forcing a commit into the working tree would replace.
func (q *gitInquiry) overwriteUntracked(commit string, pathspecs []string) {
	out, _ := q.Output(append([]string{"diff-index", "--cached", "--name-only", "-z", "--diff-filter=D", commit, "--"}, pathspecs...)...)
	for name := range strings.SplitSeq(out, "\x00") {
		if path := filepath.Join(q.top, name); name != "" {
			q.changed(target{named: q.names(pathspecs, path)}, path, facts.Change{New: true})
		}
	}
}

// moveRef counts the commits that nothing would reach if a reference were
// dropped, or moved to one of kept. gone are the references that go with it.
func (q *gitInquiry) moveRef(name string, gone []string, kept ...string) {
	commit := q.Commit(name)
	if commit == "" {
		return
	}
	subjects, err := q.Orphans(commit, append(gone, name), kept...)
	if q.err = cmp.Or(q.err, err); len(subjects) > 0 {
		q.refs = append(q.refs, LostRef{Repository: q.top, Name: name, Commit: commit, Subjects: subjects})
	}
}

// branchOf follows a symbolic reference such as HEAD.
func (q *gitInquiry) branchOf(name string) string {
	return cmp.Or(q.Line("symbolic-ref", "--quiet", "--", name), name)
}

func (q *gitInquiry) reset() {
	revision := q.args.Operand(0)
	commit := q.Commit(cmp.Or(revision, "HEAD"))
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
		if args.Dashes > 0 || args.Dashes < 0 && len(pathspecs) > 0 && (q.Commit(pathspecs[0]) != "" || !facts.Exists(q.Dir+"/"+pathspecs[0]) && forced) {
			source, pathspecs = pathspecs[0], pathspecs[1:]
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
		return
	}
	if source == "" && len(pathspecs) > 0 {
		q.discard(pathspecs, unstaged)
		return
	}
	q.discard(pathspecs, anyChange)
	if commit := q.Commit(source); commit != "" && q.subcommand != "rm" {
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

func (q *gitInquiry) dropStash() {
	args := []string{"log", "--walk-reflogs", "--no-show-signature", "--format=%H %gs", "refs/stash"}
	if q.args.Operand(0) == "drop" {
		entry := cmp.Or(q.args.Operand(1), "0")
		if _, err := strconv.Atoi(entry); err == nil {
			entry = "stash@{" + entry + "}"
		}
		args = append(args[:len(args)-1], "--max-count=1", "--end-of-options", entry)
	}
	out, _ := q.Output(append(args, "--")...) // it fails if there is no such stash
	for line := range strings.Lines(out) {
		commit, subject, _ := strings.Cut(strings.TrimSuffix(line, "\n"), " ")
		q.refs = append(q.refs, LostRef{Repository: q.top, Name: "refs/stash", Commit: commit, Subjects: []string{subject}})
	}
}

// dropBranches covers the subcommands that delete a branch or point it elsewhere.
func (q *gitInquiry) dropBranches() {
	const heads = "refs/heads/"
	args := &q.args
	at := func(revision string) []string {
		return slices.DeleteFunc([]string{q.Commit(cmp.Or(revision, "HEAD"))}, func(commit string) bool { return commit == "" })
	}
	switch {
	case q.subcommand == "update-ref" && args.Has("-d") && args.Operand(0) == "refs/stash":
		q.dropStash()
	case q.subcommand == "update-ref" && args.Has("-d"):
		q.moveRef(q.branchOf(args.Operand(0)), nil)
	case q.subcommand == "update-ref":
		q.moveRef(q.branchOf(args.Operand(0)), nil, at(args.Operand(1))...)
	case q.subcommand != "branch":
		q.moveRef(heads+args.Value("-B -C --force-create"), nil, at(args.Operand(0))...)
	case args.Has("-d -D --delete"):
		var gone []string
		for _, name := range args.Operands {
			gone = append(gone, heads+name)
		}
		for _, name := range gone {
			q.moveRef(name, slices.Clip(gone))
		}
	case args.Has("-m -M --move -c -C --copy") && len(args.Operands) == 1:
		q.moveRef(heads+args.Operand(0), nil, at("")...)
	case args.Has("-m -M --move -c -C --copy"):
		q.moveRef(heads+args.Operand(1), nil, at(args.Operand(0))...)
	default:
		q.moveRef(heads+args.Operand(0), nil, at(args.Operand(1))...)
	}
}

// removeTrees covers forcing away a linked working tree or a submodule's.
func (q *gitInquiry) removeTrees() {
	var trees []string
	if q.subcommand == "worktree" {
		listed, _ := q.Output("worktree", "list", "--porcelain")
		named := q.paths.Entry((&scan.Command{Dir: q.Dir}).Abs(q.args.Operand(1)))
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

// inLastingRepository holds unless the repository is temporary or was made by this line.
func inLastingRepository(j *judgement, c *scan.Command, _ rules.Match) (finding, bool) {
	q := &gitInquiry{tally: tally{judgement: j, command: c}, gitCall: parseGit(c).withEnvironment(c)}
	if !scan.Known(q.Dir) || j.thorough {
		return finding{}, j.remote || j.thorough
	}
	if q.findTop() {
		return finding{}, true
	}
	return finding{}, q.top == "" && facts.Exists(q.Dir+"/HEAD") && !j.g.isThrowaway(facts.Resolve(q.Dir)) // a bare one
}

// toLastingRemote holds for a push, unless it goes from one throwaway folder to another, as a test's does.
func toLastingRemote(j *judgement, c *scan.Command, m rules.Match) (finding, bool) {
	call := parseGit(c).withEnvironment(c)
	if j.remote || j.thorough || !scan.Known(call.Dir) {
		return finding{}, j.remote || j.thorough || !j.action.Ahead
	}
	if j.inAdvance && j.unsettled && !facts.Exists(call.Dir) {
		j.undecided(c, "its repository does not exist yet")
		return finding{}, false
	}
	top := facts.RepositoryAround(facts.Resolve(call.Dir))
	if top == "" || !j.g.isThrowaway(top+"/.git") {
		return finding{}, top != "" || !j.action.Ahead
	}
	remote := cmp.Or(append(slices.Clip(m.Rest), "origin")...)
	url := strings.TrimPrefix(cmp.Or(call.Line("remote", "get-url", "--push", "--", remote), remote), "file://")
	path := facts.Resolve((&scan.Command{Dir: top}).Abs(url))
	return finding{}, !facts.Exists(path) || !j.g.isThrowaway(path)
}
