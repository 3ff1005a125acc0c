package guard

import (
	"gshell/audit"
	"gshell/scan"
)

// Verdict is the answer to "may it run?".
type Verdict string

// The verdicts.
const (
	Allow Verdict = "allow"
	Ask   Verdict = "ask"
	Deny  Verdict = "deny"
)

// Risk is how much an action could cost.
type Risk uint8

// The risks, from least to most.
const (
	Low Risk = iota
	Medium
	High
	Blocked
)

func (r Risk) String() string { return [...]string{"low", "medium", "high", "blocked"}[r] }

func riskNamed(name string) Risk {
	risk := Low
	for risk < Blocked && risk.String() != name {
		risk++
	}
	return risk
}

// A Decision is a verdict with its reasons.
type Decision struct {
	Verdict     Verdict
	Risk        Risk
	Rule        string
	Why         string
	Instead     string
	Losses      Losses
	Listed      bool // the user's allow, ask or deny list decided, not a risk
	Catastrophe bool // even a human must type a word to run it
	Insistent   bool // a question that unattended = "allow" does not answer

	// Command is the command at fault, which the action may only wrap or contain.
	Command []string
	// Origin is where Command stands in text that was read in advance.
	Origin audit.Origin
	// Effects is what the action does to files, besides its redirections.
	Effects []scan.Effect
	// Inner lists the indexes in the action's Argv of commands that must be
	// started through gshell to be judged.
	Inner []int
	// Batches says that xargs or find will choose the files of those commands.
	Batches bool

	Classified *audit.Classification
	Review     *audit.Review

	// AnsweredBy is user, reviewer, grant or unattended, if there was a question.
	AnsweredBy string
	// Cover stands for an approval, and is given to the action's children.
	Cover string
	// CoveredBy is the hash of the approved action whose cover let this one run.
	CoveredBy string
	// Request is the id under which a human can approve an unanswered question.
	Request string
	// Reply is what the human or the reviewer said when refusing.
	Reply string
	// Record is the decision's id in the log, which the action's children name as their parent.
	Record string
}

// Losses is what an action would destroy that git could not bring back.
type Losses struct {
	Removed []string  // absolute paths of files that go away or are replaced by a rename
	Changed []string  // absolute paths of files that change in place
	Moves   []Move    // renames onto one of the Removed files
	Refs    []LostRef // branches and stashes whose commits nothing else reaches
}

// A Move is a rename.
type Move struct{ From, To string }

// A LostRef is a git reference that would be dropped or moved.
type LostRef struct {
	Repository string
	Name       string // such as refs/heads/wip or refs/stash
	Commit     string
	Subjects   []string // of the commits that would be lost
}

func (l *Losses) add(more Losses) {
	l.Removed = append(l.Removed, more.Removed...)
	l.Changed = append(l.Changed, more.Changed...)
	l.Moves = append(l.Moves, more.Moves...)
	l.Refs = append(l.Refs, more.Refs...)
}

// Empty reports whether nothing would be lost.
func (l *Losses) Empty() bool { return len(l.Removed)+len(l.Changed)+len(l.Refs) == 0 }

// outranks reports whether d rather than other is the reason to give.
func (d *Decision) outranks(other *Decision) bool {
	rank := func(d *Decision) (n int) {
		for _, set := range []bool{d.Verdict == Deny, d.Verdict == Ask, d.Catastrophe, d.Listed} {
			if n *= 2; set {
				n++
			}
		}
		return n*4 + int(d.Risk)
	}
	return rank(d) > rank(other)
}
