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

const heads = "refs/heads/"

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
	atTop := q.Git
	atTop.Dir = q.top
	q.landed = !slices.ContainsFunc(q.refs, func(ref LostRef) bool { return !atTop.Applied(ref.Commit) })
}

// fetchOver counts the local branches that a forced fetch would replace with the remote's.
func (q *gitInquiry) fetchOver() {
	q.landed = true
	for _, refspec := range q.args.Operands[min(1, len(q.args.Operands)):] {
		refspec, forced := strings.CutPrefix(refspec, "+")
		source, target, _ := strings.Cut(refspec, ":")
		if !strings.HasPrefix(target, "refs/") {
			target = heads + strings.TrimPrefix(target, "heads/")
		}
		if !forced && !q.args.Has("-f --force") || target == heads || !strings.HasPrefix(target, heads) {
			continue
		}
		before := len(q.refs)
		for _, name := range q.branches(target) {
			q.moveRef(name, nil)
		}
		// No remote branch holds a pull request's commits, and fetching it again is routine.
		q.landed = q.landed && (len(q.refs) == before || strings.Contains(source, "pull/") || strings.Contains(source, "merge-requests/"))
	}
}

// updateFromInput covers update-ref --stdin. If a program writes the input, any branch may be meant, and all are saved.
func (q *gitInquiry) updateFromInput() {
	input := q.command.Stdin()
	if input.Text == "" || q.args.Has("-z") {
		all := q.branches(heads)
		for _, name := range all {
			q.moveRef(name, slices.Clip(all))
		}
		q.landed = true
		return
	}
	var names, kept []string
	for line := range strings.Lines(input.Text) {
		if words := strings.Fields(line); len(words) > 1 && (words[0] == "delete" || words[0] == "update") {
			names = append(names, q.branchOf(words[1]))
			if words[0] == "update" && len(words) > 2 {
				kept = append(kept, q.existing(words[2])...)
			}
		}
	}
	for _, name := range names {
		q.moveRef(name, slices.Clip(names), kept...)
	}
}

func (q *gitInquiry) branches(pattern string) []string {
	out, _ := q.Output("for-each-ref", "--format=%(refname)", pattern) // with none, there is nothing to lose
	return strings.Fields(out)
}

// existing returns the commit of a revision, or of HEAD for "", if there is one.
func (q *gitInquiry) existing(revision string) []string {
	return slices.DeleteFunc([]string{q.commit(cmp.Or(revision, "HEAD"))}, func(commit string) bool { return commit == "" })
}

// dropBranches covers the subcommands that delete a branch or point it elsewhere.
func (q *gitInquiry) dropBranches() {
	args, at := &q.args, q.existing
	switch {
	case q.subcommand == "fetch" || q.subcommand == "pull":
		q.fetchOver()
	case q.subcommand == "update-ref" && args.Has("--stdin"):
		q.updateFromInput()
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
