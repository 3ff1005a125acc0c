package interp

import (
	"context"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strconv"

	runner "mvdan.cc/sh/v3/interp"
	"mvdan.cc/sh/v3/syntax"
)

// A Shell is one execution environment: the main shell or a subshell.
type Shell struct {
	proc *process
	inherited

	runner   *runner.Runner
	handler  context.Context // of the Runner's latest call, for reaching its builtins
	block    *block          // whose steps the Runner is calling
	entered  bool            // the Runner has not called any of them yet
	stale    bool            // the Runner's latest Run failed or exited
	declined bool            // the Runner's expansion of the current command must be redone
	expanded []string        // the Runner's expansion of the current command

	flow       flow
	flowLevels int // loops still to leave
	loops      int

	substStatus int               // of the current command's last $(…), or -1
	builtin     string            // the running builtin, for messages
	writeFailed bool              // its output was lost
	compounds   map[int][]element // array values among its arguments, by position
	planned     []redirection     // of the command that the gate is asked about
	question    Command
	spare       []*expansion
	temporary   []int // descriptors of process substitutions, closed with their command
	tail        *syntax.Stmt
	forwarding  bool // signals for this process go on to its programs
	inPipeline  bool // it is a stage that bash would have replaced with its program
	exiting     bool // the EXIT trap has begun

	expressionDepth int
}

// inherited is the part of a Shell that a subshell starts with a copy of.
type inherited struct {
	vars      variables
	functions shared[*function]
	aliases   shared[string]
	hashed    shared[hashedProgram]
	disabled  shared[bool] // builtins turned off with enable -n
	traps     shared[string]
	limits    []limit
	params    []string
	name      string // $0
	options   options
	fds       descriptors
	folder    folder
	umask     int

	parentTraps map[string]string // what trap lists until this subshell sets one
	jobs        []*job
	lastJob     int // $!
	getopts     getoptsState
	random      uint32
	epoch       int64 // when SECONDS was 0

	status        int
	pipeStatus    []int
	lastArgument  string
	substitutions []Substitution

	step   *step
	frames []frame
	file   string
	line   int

	tested    int  // errexit and the ERR trap are off while this is positive
	level     int  // BASH_SUBSHELL
	nesting   int  // blocks within blocks, against runaway recursion
	traceUp   int  // extra copies of PS4's first character
	inTrap    bool // BASH_COMMAND stays the command that was interrupted
	trapEntry int  // $? when the running trap began
	stopsSeen int32
	dying     bool // a fatal signal is being acted on
}

// flow is a reason to stop running commands. Code that runs anything checks it afterwards.
type flow uint8

const (
	flowOn flow = iota
	flowBreak
	flowContinue
	flowReturn
	flowAbandon   // after an error: go on with the next line of the file or eval
	flowInterrupt // Ctrl-C: back to the prompt
	flowExit
	flowStop // the gate ended the command line
)

// shared is a map that a subshell copies only when it first changes it.
type shared[V any] struct {
	all   map[string]V
	owned bool
}

func (s *shared[V]) own() map[string]V {
	if !s.owned {
		s.all, s.owned = maps.Clone(s.all), true
	}
	if s.all == nil {
		s.all = map[string]V{}
	}
	return s.all
}

func (s *shared[V]) names() []string { return slices.Sorted(maps.Keys(s.all)) }

// disown makes the next change to any shared part copy it first.
func (in *inherited) disown() {
	in.vars.disown()
	in.functions.owned, in.aliases.owned, in.hashed.owned = false, false, false
	in.disabled.owned, in.traps.owned = false, false
}

// subshell copies the shell. The parent must stay idle while the copy runs, or call disown.
func (sh *Shell) subshell() *Shell {
	sub := &Shell{proc: sh.proc, inherited: sh.inherited}
	sub.disown()
	sub.fds = sh.fds.clone()
	sub.frames = slices.Clip(sh.frames)
	sub.jobs = slices.Clone(sh.jobs)
	sub.substitutions = slices.Clip(sh.substitutions)
	sub.pipeStatus = slices.Clone(sh.pipeStatus)
	sub.random = 0
	sub.level++
	sub.resetTraps()
	return sub
}

// finish runs the EXIT trap and releases the shell's descriptors.
func (sh *Shell) finish() int {
	sh.runExitTrap()
	sh.fds.release()
	return sh.status
}

func (sh *Shell) isRoot() bool { return sh == sh.proc.root }

// warn prints a message as bash does, naming the file and line.
func (sh *Shell) warn(format string, args ...any) {
	sh.printError(sh.location("") + fmt.Sprintf(format, args...) + "\n")
}

func (sh *Shell) location(label string) string {
	name := sh.file
	if name == "" {
		if name = sh.name; sh.callDepth() > 0 && !sh.proc.interactive {
			name = sh.proc.unnamedSource()
		}
	}
	if sh.proc.interactive && sh.file == "" {
		return filepath.Base(name) + ": "
	}
	if sh.line == 0 {
		return name + ": "
	}
	return name + ": " + label + "line " + strconv.Itoa(sh.line) + ": "
}

// fail reports an error of the running builtin, and returns status.
func (sh *Shell) fail(status int, format string, args ...any) int {
	sh.warn("%s: %s", sh.builtin, fmt.Sprintf(format, args...))
	return status
}

// abandon reports an error that ends the current line, but not the shell.
func (sh *Shell) abandon(format string, args ...any) {
	if sh.flow == flowOn {
		sh.warn(format, args...)
		sh.flow, sh.status = flowAbandon, 1
	}
}

// fatal reports an error that ends a shell that is not interactive.
func (sh *Shell) fatal(format string, args ...any) {
	if sh.flow != flowOn {
		return
	}
	sh.abandon(format, args...)
	if sh.proc.interactive && sh.level == 0 {
		return
	}
	sh.flow = flowExit
	if sh.proc.mode == 'c' && sh.level == 0 && !sh.is(optErrexit) {
		sh.status = 127
	}
}

// leave ends the shell with a status.
func (sh *Shell) leave(status int) int {
	sh.flow, sh.status = flowExit, status
	return status
}
