package guard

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

	// Request is the id under which a human can approve an unanswered question.
	Request string
	// Reply is what the human or the reviewer said when refusing.
	Reply string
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
