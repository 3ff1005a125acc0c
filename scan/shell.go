package scan

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// A Step is a command found in shell text. Its words and its folder may hold [Unknown].
type Step struct {
	Command
	Line int
	// Certain says that it runs if the commands before it succeed. A command in
	// a branch, a loop or a function's body is not certain.
	Certain bool
	// Detached says that it runs in a job or a process substitution.
	Detached bool
	// Captured says that its output goes to a $(…).
	Captured bool
	// ForkBomb says that it is a function's call to itself in a new process.
	ForkBomb bool
}

// A Start is the state in which shell text begins. With the zero value nothing is known.
type Start struct {
	Dir     string
	Args    []string // $0, $1 and so on
	Getenv  func(name string) (value string, set bool)
	Defines func(name string) bool // is name a function or an alias?
	Input   func() Input           // of the shell, for commands with none of their own
	Glob    bool                   // read folders to expand patterns, which are otherwise unknown
	Zsh     bool
	// Settled says to assume that a function is called in the state in which it is defined.
	Settled bool
}

// ReadShell lists the simple commands in shell text in the order in which they
// would start, and runs nothing. It follows assignments and cd. After a syntax
// error it returns the steps before it too, since a shell would run them.
func ReadShell(text string, start Start) ([]Step, error) {
	dialect := syntax.LangBash
	if start.Zsh {
		dialect = syntax.LangZsh
	}
	r := &reader{start: start, functions: map[string]bool{}}
	r.state = state{dir: cmp.Or(start.Dir, Unknown), variables: map[string]string{}}
	for stmt, err := range syntax.NewParser(syntax.Variant(dialect)).StmtsSeq(strings.NewReader(text)) {
		if err != nil {
			return r.steps, err
		}
		r.statement(stmt, context{})
	}
	return r.steps, nil
}

type reader struct {
	state
	start         Start
	functions     map[string]bool
	steps         []Step
	substitutions []Substitution
	blind         bool // the word being expanded has drawn on something unknown
}

// state is what a subshell changes only for itself.
type state struct {
	dir       string
	variables map[string]string // shared with earlier steps, so replaced and never changed
	forgotten bool              // unread code may have changed any variable
	mayBeOver bool              // an exit or a return may have been reached
}

// context is where a statement stands.
type context struct {
	branch, detached, captured bool
	forked                     bool   // in a pipeline or a job
	function                   string // whose body this is, outside any branch
	input                      *Input // nil for the shell's own
}

func (c context) inBranch() context {
	c.branch, c.function = true, ""
	return c
}

func (r *reader) statements(stmts []*syntax.Stmt, at context) {
	for _, stmt := range stmts {
		r.statement(stmt, at)
	}
}

// subshell reads statements that cannot change the shell's state, and returns their steps.
func (r *reader) subshell(at context, stmts ...*syntax.Stmt) []Step {
	saved, first := r.state, len(r.steps)
	r.statements(stmts, at)
	r.state = saved
	return r.steps[first:]
}

// branch reads code that may or may not run. What it changes is unknown afterwards.
func (r *reader) branch(read func()) {
	before := r.state
	read()
	if r.dir != before.dir {
		r.dir = Unknown
	}
	r.variables = maps.Clone(r.variables)
	for name, value := range r.variables {
		if old, ok := before.variables[name]; !ok || old != value {
			r.variables[name] = Unknown
		}
	}
}

func (r *reader) statement(stmt *syntax.Stmt, at context) {
	if stmt.Background || stmt.Coprocess || stmt.Disown {
		job := *stmt
		job.Background, job.Coprocess, job.Disown = false, false, false
		at.detached, at.forked = true, true
		r.subshell(at, &job)
		return
	}
	step := Step{Line: int(stmt.Pos().Line())}
	r.redirect(&step.Command, stmt.Redirs, &at)
	if call, ok := stmt.Cmd.(*syntax.CallExpr); ok {
		r.call(step, call, at)
		return
	}
	if len(step.Writes) > 0 || len(step.Reads) > 0 {
		r.add(step, at)
	}
	if stmt.Cmd != nil {
		r.compound(stmt.Cmd, at)
	}
}

func (r *reader) compound(cmd syntax.Command, at context) {
	switch cmd := cmd.(type) {
	case *syntax.Block:
		r.statements(cmd.Stmts, at)
	case *syntax.Subshell:
		r.subshell(at, cmd.Stmts...)
	case *syntax.BinaryCmd:
		r.binary(cmd, at)
	case *syntax.TimeClause:
		if cmd.Stmt != nil {
			r.statement(cmd.Stmt, at)
		}
	case *syntax.IfClause:
		r.statements(cmd.Cond, at)
		r.branch(func() { r.statements(cmd.Then, at.inBranch()) })
		if cmd.Else != nil {
			r.branch(func() { r.compound(cmd.Else, at.inBranch()) })
		}
	case *syntax.WhileClause:
		r.statements(cmd.Cond, at)
		r.branch(func() { r.statements(cmd.Do, at.inBranch()) })
	case *syntax.ForClause:
		r.opaque(cmd.Loop, at)
		if loop, ok := cmd.Loop.(*syntax.WordIter); ok {
			r.set(loop.Name.Value, Unknown)
		}
		r.branch(func() { r.statements(cmd.Do, at.inBranch()) })
	case *syntax.CaseClause:
		r.opaque(cmd.Word, at)
		for _, item := range cmd.Items {
			r.branch(func() { r.statements(item.Stmts, at.inBranch()) })
		}
	case *syntax.FuncDecl:
		r.function(cmd, at)
	case *syntax.DeclClause:
		for _, assign := range cmd.Args {
			r.assign(assign, at)
		}
	case *syntax.CoprocClause:
		at.detached = true
		r.subshell(at, cmd.Stmt)
	case *syntax.TestClause:
		r.opaque(cmd, at)
	default: // arithmetic, which may assign to any name in it
		r.opaque(cmd, at)
		syntax.Walk(cmd, func(node syntax.Node) bool {
			if lit, ok := node.(*syntax.Lit); ok && syntax.ValidName(lit.Value) {
				r.set(lit.Value, Unknown)
			}
			return true
		})
	}
}

func (r *reader) binary(cmd *syntax.BinaryCmd, at context) {
	if cmd.Op == syntax.Pipe || cmd.Op == syntax.PipeAll {
		at.forked = true
		at.input = new(output(r.subshell(at, cmd.X)))
		r.subshell(at, cmd.Y)
		return
	}
	r.statement(cmd.X, at)
	if cmd.Op == syntax.AndStmt && !isQuestion(cmd.X) {
		r.statement(cmd.Y, at)
		return
	}
	r.branch(func() { r.statement(cmd.Y, at.inBranch()) })
}

// isQuestion reports whether a statement is run for its status, so that "&&"
// after it is a branch rather than the next step.
func isQuestion(stmt *syntax.Stmt) bool {
	const questions Words = "[ test false grep egrep rg cmp diff command type which hash pgrep read"
	switch cmd := stmt.Cmd.(type) {
	case *syntax.TestClause, *syntax.ArithmCmd:
		return true
	case *syntax.BinaryCmd:
		return isQuestion(cmd.Y) || cmd.Op == syntax.AndStmt && isQuestion(cmd.X)
	case *syntax.CallExpr:
		return stmt.Negated || len(cmd.Args) > 0 && questions.Has(cmd.Args[0].Lit())
	}
	return stmt.Negated
}

func (r *reader) function(decl *syntax.FuncDecl, at context) {
	at = context{branch: true, detached: at.detached}
	if decl.Name != nil {
		at.function = decl.Name.Value
		r.functions[at.function] = true
	}
	saved, args := r.state, r.start.Args
	if !r.start.Settled {
		r.forget()
	}
	r.start.Args = nil
	r.statement(decl.Body, at)
	r.state, r.start.Args = saved, args
}

func (r *reader) call(step Step, call *syntax.CallExpr, at context) {
	for _, word := range call.Args {
		step.Argv = append(step.Argv, r.fields(word, at)...)
	}
	before := r.variables
	for _, assign := range call.Assigns {
		r.assign(assign, at)
	}
	if len(step.Argv) == 0 {
		if len(step.Writes) > 0 || len(step.Reads) > 0 {
			r.add(step, at)
		}
		return
	}
	name := step.Argv[0]
	defined := r.functions[name] || r.start.Defines != nil && r.start.Defines(name)
	step.Builtin = defined || builtins.Has(name)
	step.ForkBomb = at.forked && name == at.function
	if defined {
		at = at.inBranch() // the name no longer means the program
	}
	r.add(step, at)
	r.variables = before
	if defined || !Known(name) {
		r.forget()
	} else if step.Builtin {
		r.builtin(step.Argv)
	}
}

func (r *reader) add(step Step, at context) {
	seen := reader{state: r.state, start: r.start}
	substitutions := slices.Clip(r.substitutions[max(len(r.substitutions)-maxVariables, 0):])
	step.Dir, step.Getenv = r.dir, seen.variable
	if step.Input = r.start.Input; at.input != nil {
		step.Input = func() Input { return *at.input }
	}
	step.Substitutions = func() []Substitution { return substitutions }
	step.Certain, step.Detached, step.Captured = !at.branch && !r.mayBeOver, at.detached, at.captured
	r.steps = append(r.steps, step)
}
