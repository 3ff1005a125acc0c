// Package approval carries questions from shells to people, and answers back.
//
// A question is a [Request] in a [Store]: a file in the state folder, because
// harnesses' sandboxes block sockets. While a [Listener] is there the request
// waits, and [Prompt] shows it. Otherwise it is left pending under its id, and
// approving it later makes it a grant for the next try of the same action.
//
// Whoever waits or listens holds a lock on a file. The kernel drops that lock
// with the process, so a dead command has no question and a dead listener gets none.
package approval

import "time"

// A Request is a question about one action. Its texts have their secrets masked.
type Request struct {
	ID      string    `json:"id"`
	Key     string    `json:"key"` // the hash that a grant is bound to
	Session string    `json:"session"`
	State   State     `json:"state"`
	Asked   time.Time `json:"asked"`
	Expires time.Time `json:"expires"` // when it leaves its state
	Answer  Answer    `json:"answer,omitzero"`

	Command string   `json:"command"`
	Input   string   `json:"input,omitempty"` // a here-document, or the earlier stages of its pipeline
	Dir     string   `json:"dir"`
	Where   string   `json:"where,omitempty"`
	Why     string   `json:"why"`
	Rule    string   `json:"rule,omitempty"`
	Instead string   `json:"instead,omitempty"`
	Losses  []string `json:"losses,omitempty"`      // the first files and commits that would be lost
	Omitted int      `json:"more_losses,omitempty"` // how many more there are

	Level       string `json:"level"`
	OnceOnly    bool   `json:"once_only,omitempty"`   // it cannot be allowed for the session
	Catastrophe bool   `json:"catastrophe,omitempty"` // only a typed word allows it
}

// State is how far a request has come.
type State string

// The states.
const (
	Waiting  State = "waiting"  // its command is held
	Answered State = "answered" // its command is about to learn the answer
	Pending  State = "pending"  // its command was refused, as nobody answered
	Granted  State = "granted"  // the next try may run
)

// An Answer is what a person said. The zero Answer is silence.
type Answer struct {
	Choice  Choice `json:"choice"`
	Message string `json:"message,omitempty"` // for the agent, with No
	Level   string `json:"level,omitempty"`   // with ChangeLevel
}

// Choice is the kind of an Answer.
type Choice string

// The choices.
const (
	Once        Choice = "once"
	Always      Choice = "session"
	No          Choice = "no"
	ChangeLevel Choice = "level" // and then decide again
)
