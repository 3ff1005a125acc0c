// Package script reads Python and JavaScript without running them, and finds the
// commands they start and the files they destroy.
//
// Source text becomes tokens nested by their brackets, so that syntax the parser does
// not know (TypeScript's types, say) spoils one bracket at most. Both languages parse
// into the same small tree. An evaluator walks it once, folding the values it can and
// following calls into the script's own functions, and keeps track of whether the
// place it has reached is certain to run. What the libraries do is in two tables,
// python_library.go and javascript_library.go.
package script

import (
	"errors"

	"gshell/scan"
)

// Language is a language that scripts are written in, as in scan.Program.
type Language string

// The languages.
const (
	Python     Language = "python"
	JavaScript Language = "javascript" // and TypeScript
)

// A Context is what is known about one run of a script.
type Context struct {
	File   string   // absolute path of the script, if it is a file
	Dir    string   // working folder
	Args   []string // the script's arguments
	Getenv func(name string) (value string, set bool)

	// Eager makes known values of Args and of what folders now hold. Otherwise
	// Args only tell whether help was asked for.
	Eager bool
}

// A Finding is one thing that a script does. Deleting, moving or printing a file is
// given as the command that does the same. Exactly one of Shell, Argv and Write is set.
// Any of its strings may hold scan.Unknown.
type Finding struct {
	Line    int
	Call    string // the library's function, such as shutil.rmtree
	Shell   string // text handed to a shell
	Argv    []string
	Write   string // a file opened for writing
	Append  bool   // Write keeps what the file holds
	Input   string // the command's standard input
	Dir     string
	Certain bool // it runs unless something before it fails
}

// Reads reports whether a language is one of these.
func Reads(language string) bool {
	return Language(language) == Python || Language(language) == JavaScript
}

// hole stands in a string for a part that only execution can tell.
const hole = scan.Unknown

func hasHole(s string) bool { return !scan.Known(s) }

// ErrTooIntricate is returned for a script that would take too long to read to its end.
var ErrTooIntricate = errors.New("it builds too much text to be followed")

// Read returns what a script does: first in the order of execution, then what is in
// functions that nothing was seen to call. It accepts any text. With ErrTooIntricate
// come the findings up to where it gave up.
func Read(language Language, source string, c Context) ([]Finding, error) {
	e := newEvaluator(language, c)
	e.eval(parse(language, source, 1))
	e.visitUncalled()
	if e.steps > lastStep {
		return e.findings, ErrTooIntricate
	}
	return e.findings, nil
}
