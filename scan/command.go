package scan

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

// A Write is a redirection that may create or change a file.
type Write struct {
	Path     string // absolute, with links unresolved
	Truncate bool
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
	To   string // the new name, for Move and Link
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
)
