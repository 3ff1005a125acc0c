package interp

import "syscall"

// A Gate is asked before anything happens. It may be called from several
// goroutines at once. An error stops the whole command line with status 126,
// and its text is printed as it is on the shell's original standard error.
type Gate interface {
	// Line is told of text that is about to run: a -c string, a command typed at
	// the prompt or piped in, a script that the shell was started on, or an eval's argument.
	// done, which may be nil, receives its status.
	Line(*Line) (done func(status int), err error)

	// Command is asked about a simple command after expansion and before any of
	// its redirections is opened, and about the redirections of a compound one.
	Command(*Command) (Permit, error)

	// Inheritance is handed to Config.NewGate in each gshell that this one starts:
	// a job, a process substitution, a child shell or a Permit's Inner command.
	// It must not contain NUL.
	Inheritance() string
}

// A Line is shell text that has not begun to run.
type Line struct {
	Text   string // empty for a script
	Script string // the script's name, or "-" for a file on standard input
	Eval   bool
	Piped  bool // one of a stream of commands on standard input
	State
}

// A Command is one simple command, or bare redirections if Argv is empty.
// It is valid only until the Gate returns.
type Command struct {
	Argv   []string
	Kind   Kind
	Path   string   // absolute path of an External program; empty if there is none
	Writes []Write  // what its redirections would open for writing
	Reads  []string // absolute paths that its redirections would open for reading

	// Input describes standard input. It may wait for earlier pipeline stages to
	// start, so call it only for a program whose input matters.
	Input func() Input

	State
}

// Kind says what a command's name resolved to.
type Kind uint8

// The kinds of command.
const (
	Redirection Kind = iota
	Builtin
	Function
	External
)

// A Write is a redirection that may create or change a file.
type Write struct {
	Path       string // absolute, with links unresolved
	Overwrites bool   // false for >>
}

// Input is what is known in advance about the data that a command will read.
type Input struct {
	Text    string     // a here-document, or what builtins have written to the pipe
	Files   []string   // files redirected into the command or into earlier stages
	Writers [][]string // arguments of the programs in earlier stages, first to last
}

// A Substitution is a recent $(…), or a <(…) that is still open.
type Substitution struct {
	Value   string     // what it expanded to: the output, or /dev/fd/N
	Writers [][]string // arguments of the programs that produced the output
}

// State is a view of the shell that asks.
type State interface {
	// Dir is the working folder, with links resolved.
	Dir() string
	// Variable reads a shell variable, the command's own assignments included.
	Variable(name string) (value string, set bool)
	// Variables lists the scalar variables, so that secrets among them can be masked.
	Variables(yield func(name, value string) bool)
	// Defines reports whether name is a function or an alias.
	Defines(name string) bool
	// Origin is where the shell is in its source, innermost frame first.
	Origin() []Frame
	// Substitutions lists where text in the command's words may have come from.
	Substitutions() []Substitution
	// StopFiles are the descriptors through which other processes end this command
	// line, with ReportStop: this shell's, then that of the gshell above it, if any.
	StopFiles() ([]int, error)
}

// A Frame is one step of the chain that led to a command.
type Frame struct {
	Kind FrameKind
	Name string // of the function or the trap's signal
	File string // empty in a -c string
	Line int
}

// FrameKind says how a frame was entered.
type FrameKind string

// The kinds of frame. The outermost is always FrameMain.
const (
	FrameMain         FrameKind = "main"
	FrameSource       FrameKind = "source"
	FrameEval         FrameKind = "eval"
	FrameFunction     FrameKind = "function"
	FrameTrap         FrameKind = "trap"
	FrameSubstitution FrameKind = "substitution"
	FrameStartup      FrameKind = "startup"
)

// A Permit lets a command run, and says how.
type Permit struct {
	// Done, if set, receives the command's status. It is not called if the
	// program replaces the shell, which then never learns the status.
	Done func(status int)

	// Inner lists indexes in Argv at which another command starts, such as the
	// one that xargs runs. The shell starts each through a gshell of its own,
	// which asks its Gate.
	Inner []int

	// Inheritance, if set, replaces the Gate's own for this command's children.
	Inheritance string

	// Watcher, if set, starts the program. Child shells then run as the real
	// programs, where otherwise gshell would interpret their scripts itself.
	Watcher Watcher
}

// A Watcher starts programs so that it can see what they and their children do.
type Watcher interface {
	// Start is like syscall.ForkExec.
	Start(path string, argv []string, attr *syscall.ProcAttr) (pid int, err error)
	// Prepare is called before the shell replaces itself with a program, on the
	// locked thread that will do so.
	Prepare() error
}
