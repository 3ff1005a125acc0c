package scan

import (
	"path/filepath"
	"strings"
)

// Unknown stands for text that only execution can tell. No real argument or
// path contains it.
const Unknown = "\x00"

// Known reports whether a word or a path is certain.
func Known(word string) bool { return !strings.Contains(word, Unknown) }

// A Command is one simple command with its words expanded. With no Argv it
// stands for bare redirections.
type Command struct {
	Argv    []string
	Path    string // absolute path of the program, where it is known
	Builtin bool   // a shell builtin or function, so no program starts
	Dir     string // working folder, with links resolved
	Writes  []Write
	Reads   []string // absolute paths that its redirections read

	// These may be nil. Input may block, so call it only where input matters.
	Getenv        func(name string) (value string, set bool)
	Input         func() Input
	Substitutions func() []Substitution
}

// Name is the program's name without its folder, or "" for bare redirections.
func (c *Command) Name() string {
	if len(c.Argv) == 0 {
		return ""
	}
	return baseName(c.Argv[0])
}

func baseName(word string) string { return word[strings.LastIndexByte(word, '/')+1:] }

// Abs makes a path absolute. It does not clean it, because what ".." and a last
// slash mean depends on links.
func (c *Command) Abs(path string) string {
	if filepath.IsAbs(path) || strings.HasPrefix(path, Unknown) {
		return path
	}
	return strings.TrimSuffix(c.Dir, "/") + "/" + path
}

// Variable is the value of a variable that the command sees, or "".
func (c *Command) Variable(name string) string {
	if c.Getenv == nil {
		return ""
	}
	value, _ := c.Getenv(name)
	return value
}

// Stdin is what is known about the command's input. It may block.
func (c *Command) Stdin() Input {
	if c.Input == nil {
		return Input{}
	}
	return c.Input()
}

// Producers lists the programs whose output is in a word, or behind the
// /dev/fd path that the word is.
func (c *Command) Producers(word string) (argvs [][]string) {
	if c.Substitutions == nil {
		return nil
	}
	for _, s := range c.Substitutions() {
		if s.Value != "" && strings.Contains(word, s.Value) {
			argvs = append(argvs, s.Writers...)
		}
	}
	return argvs
}

// With returns the command that c would start with these arguments: it has c's
// folder, variables and input, and none of its redirections.
func (c *Command) With(argv ...string) *Command {
	return &Command{Argv: argv, Dir: c.Dir, Getenv: c.Getenv, Input: c.Input, Substitutions: c.Substitutions}
}

// A Write is a redirection that may create or change a file.
type Write struct {
	Path       string // absolute, with links unresolved
	Overwrites bool
}

// Effect is what the redirection does to its file.
func (w Write) Effect() Effect {
	if w.Overwrites {
		return Effect{Op: Overwrite, Path: w.Path}
	}
	return Effect{Op: Append, Path: w.Path}
}

// Input is what is known in advance about a command's standard input.
type Input struct {
	Text    string     // a here-document, or what builtins wrote to the pipe
	Files   []string   // files redirected into the command or earlier stages
	Writers [][]string // arguments of the programs in earlier stages
}

// A Substitution says which programs produced a piece of a command's words.
type Substitution struct {
	Value   string // the output of $(…), or the /dev/fd/N of <(…)
	Writers [][]string
}

// An Effect is one thing done to one file or folder.
type Effect struct {
	Op   Op
	Path string // absolute
	To   string // the new name, for Move, Link and Copy
	Mode string // for Permit: chmod's mode, or "" for a new owner

	// Recursive says that a folder is treated with all that it holds. Without
	// it, Delete leaves a folder that is not empty alone.
	Recursive bool
	// Found says that a search or a list chose the file, and nobody named it.
	Found bool
	// Edits says that an Overwrite starts from the file's own content.
	Edits bool
}

// Op is a kind of Effect.
type Op string

// The operations on files.
const (
	Read      Op = "read"
	Append    Op = "append"    // creates the file or adds to it
	Overwrite Op = "overwrite" // creates the file or changes it in place
	Delete    Op = "delete"
	Move      Op = "move"
	Link      Op = "link"
	Replace   Op = "replace" // puts a new file under the name, even that of a link
	Copy      Op = "copy"    // reads Path, and overwrites To
	Pack      Op = "pack"    // reads the file into another one
	Send      Op = "send"    // reads the file for another machine
	Permit    Op = "permit"  // changes the mode or the owner
)
