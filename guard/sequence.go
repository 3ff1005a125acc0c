package guard

import (
	"slices"
	"strings"

	"gshell/guard/facts"
	"gshell/scan"
)

// eachStep gives each step the judgement that allows for the steps before it,
// which have not run and so have not yet changed the facts.
func (j *judgement) eachStep(steps []scan.Step, visit func(*judgement, *scan.Step)) {
	at := *j
	written := map[string]bool{}
	for i := range steps {
		step := &steps[i]
		in := at
		in.captured = at.captured || step.Captured
		in.stale = len(written) > 0 && slices.ContainsFunc(step.Argv, func(word string) bool { return written[cleanPath(step.Abs(word))] })
		visit(&in, step)
		if i == len(steps)-1 {
			return
		}
		effects, _ := step.Effects()
		for _, w := range step.Writes {
			effects = append(effects, scan.Effect{Op: scan.Overwrite, Path: w.Path})
		}
		settled := !at.unsettled
		for _, e := range effects {
			if e.Op == scan.Read {
				continue
			}
			written[cleanPath(e.Path)], written[cleanPath(e.To)] = true, true
			if e.Op == scan.Delete || e.Op == scan.Move || e.Op == scan.Link {
				at.unsettled = true
			}
			if e.Op == scan.Move && settled && step.Certain {
				at.moves = append(slices.Clip(at.moves), e)
			} else if e.Op == scan.Move {
				at.moves = nil
			}
		}
		if mayKeepWork(&step.Command) {
			at.unsettled, at.moves = true, nil
			at.applied = at.applied || appliesStash(&step.Command)
		}
	}
}

func appliesStash(c *scan.Command) bool {
	if c.Tool() != "git" {
		return false
	}
	call := parseGit(c)
	return call.subcommand == "stash" && slices.Contains(call.words, "apply")
}

// removeMoved judges what earlier commands will have moved into a folder that is deleted.
func (t *tally) removeMoved(e scan.Effect, folder string) {
	for _, move := range t.moves {
		if e.Recursive && scan.Known(move.Path+move.To) && facts.Within(t.paths.Entry(move.To), folder) {
			before := *t.judgement
			before.unsettled, before.moves = false, nil
			before.effects(t.command, []scan.Effect{{Op: scan.Delete, Path: move.Path, Recursive: true, Found: true}})
		}
	}
}

// mayKeepWork reports whether a command might commit, stash or tidy away what a
// later one would otherwise lose.
func mayKeepWork(c *scan.Command) bool {
	const versatile scan.Words = "source . eval make just task xargs find gh jj"
	switch {
	case len(c.Argv) == 0:
		return false
	case c.Tool() == "git":
		call := parseGit(c)
		return !call.onlyReads() && call.subcommand != "add" && call.subcommand != "fetch"
	case slices.ContainsFunc(c.Launches(), func(l scan.Launch) bool { return l.Text != "" || mayKeepWork(l.Command) }):
		return true
	}
	return c.IsInterpreter() || versatile.Has(c.Tool()) || !scan.Known(c.Argv[0]+c.Dir) || strings.Contains(c.Argv[0], "/")
}
