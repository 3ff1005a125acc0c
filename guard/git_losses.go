package guard

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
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

	commits map[string]string // by revision

	fresh  bool // this line made the repository
	landed bool // the refs are a small loss, as when HEAD or the working tree has their changes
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
	return &gitInquiry{tally: tally{judgement: j, command: c}, gitCall: parseGit(c).withEnvironment(c), commits: map[string]string{}}
}

// commit resolves a revision, or returns "". git is asked about each once.
func (q *gitInquiry) commit(revision string) string {
	commit, known := q.commits[revision]
	if !known {
		commit = q.Commit(revision)
		q.commits[revision] = commit
	}
	return commit
}

func (j *judgement) inquire(c *scan.Command, inquire func(*gitInquiry)) (finding, bool) {
	q := j.newInquiry(c)
	if j.remote || j.thorough {
		return finding{detail: "work that may be unsaved"}, q.mayLose()
	}
	// Only applying it can make a stash less of a loss.
	if !scan.Known(q.Dir+strings.Join(c.Argv, "")) || j.unsettled && (q.subcommand != "stash" || j.applied) {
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
	case "fetch", "pull":
		grammar.Values = "--depth --deepen --filter --upload-pack -j --jobs -o --server-option -s --strategy -X --strategy-option"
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
	case "merge", "rebase", "fetch", "pull":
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
	const historical scan.Words = "branch fetch stash update-ref reflog gc prune filter-branch filter-repo"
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
