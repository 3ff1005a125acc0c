package guard

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"gshell/guard/facts"
	"gshell/guard/rules"
	"gshell/scan"
)

// moveRef counts the commits that nothing would reach if a reference were
// dropped, or moved to one of kept. gone are the references that go with it.
func (q *gitInquiry) moveRef(name string, gone []string, kept ...string) {
	commit := q.commit(name)
	if commit == "" || q.fresh {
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
		return slices.DeleteFunc([]string{q.commit(cmp.Or(revision, "HEAD"))}, func(commit string) bool { return commit == "" })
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
		q.landed = !slices.ContainsFunc(q.refs, func(ref LostRef) bool { return !q.Landed(ref.Commit) })
	case args.Has("-m -M --move -c -C --copy") && len(args.Operands) == 1:
		q.moveRef(heads+args.Operand(0), nil, at("")...)
	case args.Has("-m -M --move -c -C --copy"):
		q.moveRef(heads+args.Operand(1), nil, at(args.Operand(0))...)
	default:
		q.moveRef(heads+args.Operand(0), nil, at(args.Operand(1))...)
	}
}

// inLastingRepository holds unless the repository is temporary or was made by this line.
func inLastingRepository(j *judgement, c *scan.Command, _ rules.Match) (finding, bool) {
	q := j.newInquiry(c)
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
