package guard

import (
	"gshell/audit"
	"gshell/scan"
)

// An Action is what the guard is asked about: a command, or operations on files
// that a program or a harness's edit tool is about to perform.
type Action struct {
	scan.Command               // for file operations, the program that performs them, if any
	Effects      []scan.Effect // set only for file operations
	Actor        Actor
	Watched      bool // the supervisor will see what the command's children do
	Origin       func() audit.Origin

	Ahead   bool    // it is judged before its line runs, and will be judged again
	Batched bool    // xargs or find chose its files
	Edit    string  // an edit tool's name and input
	Cover   string  // the approval given to a command above it
	Lineage Lineage // for a Descendant

	helper bool // git starts it as a part of itself, so the user's lists and rules have had their say
}

// Actor says on whose behalf an action runs.
type Actor string

// The actors.
const (
	Agent      Actor = "agent"
	Human      Actor = "human"
	Plumbing   Actor = "plumbing"   // a harness's own wrapper or snapshot
	Descendant Actor = "descendant" // a child of an allowed program, seen by the supervisor
)

// A Line is a command line that has not begun to run.
type Line struct {
	Text    string
	Script  string // set instead of Text when the shell was started on a script
	Nested  bool   // an eval within a submitted line: looked at in advance, but no new line
	Piped   bool   // one of a stream, which shares the files that its lines create, like a script
	Dir     string
	Actor   Actor
	Typed   bool // a person typed it into a harness, which only the record heeds
	Getenv  func(name string) (value string, set bool)
	Defines func(name string) bool // is name a function or an alias?
	Origin  func() audit.Origin
}
