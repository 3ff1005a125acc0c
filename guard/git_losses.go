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

	fresh  bool // this line made the repository
	landed bool // HEAD has the changes of all the refs, though not their commits
}

// gitCondition returns the conditions that hold when git would lose something.
func gitCondition(name string) condition {
	var inquire func(*gitInquiry)
	switch name {
	case "git-reset-loses":
		inquire = (*gitInquiry).reset
	case "git-checkout-loses":
		inquire = (*gitInquiry).checkout
	case "git-merge-loses":
		inquire = (*gitInquiry).merge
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

func (j *judgement) newInquiry(c *scan.Command) *gitInquiry {
	return &gitInquiry{tally: tally{judgement: j, command: c}, gitCall: parseGit(c).withEnvironment(c)}
}

func (j *judgement) inquire(c *scan.Command, inquire func(*gitInquiry)) (finding, bool) {
	q := j.newInquiry(c)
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
	const values = "-b -B -c -C --force-create --orphan --conflict -s --source -e --exclude --pathspec-from-file"
	grammar := scan.Grammar{Values: values, Flags: "--force", Abbreviations: true}
	switch q.subcommand {
	case "branch":
		grammar.Values = "" // its -c and -C copy
	case "update-ref":
		grammar.Values = "-m"
	}
	q.args = grammar.Parse(q.words)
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
	case "merge", "rebase":
		return false
	}
	return true
}

// findTop reports whether there is a repository, and one that is worth keeping.
func (q *gitInquiry) findTop() bool {
	if !facts.Exists(q.Dir) {
		return false
	}
	q.top = cmp.Or(q.Line("rev-parse", "--show-toplevel"), facts.RepositoryAround(facts.Resolve(q.Dir)))
	if q.top == "" {
		return false
	}
	// The history may be kept apart from the working tree, by a link or by GIT_DIR.
	const historical scan.Words = "branch stash update-ref reflog gc prune filter-branch filter-repo"
	kept := filepath.Join(q.top, ".git")
	if historical.Has(q.subcommand) {
		kept = cmp.Or(q.Line("rev-parse", "--path-format=absolute", "--git-common-dir"), kept)
	} else if !facts.Exists(kept) {
		kept = q.top
	} else if q.g.ageOf(kept) == thisLine { // git init does not make the files around it new
		q.fresh = true
		return !q.g.isDisposable(q.top)
	}
	return !q.g.isThrowaway(kept)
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
	f.minor = f.minor && (len(q.refs) == 0 || q.landed)
	for _, ref := range q.refs {
		part := fmt.Sprintf("commits that only %s has", strings.TrimPrefix(ref.Name, "refs/heads/"))
		if ref.Name == "refs/stash" {
			part = "a stash"
		}
		parts = append(parts, fmt.Sprintf("%s (%s)", part, ref.Subjects[0]))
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
	commit := q.Commit(revision)
	if commit == "" { // git would make the branch from a remote's
		commit = q.Line("rev-parse", "--remotes=*/"+revision)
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
