package interp

import (
	"sync"

	"gshell/interp/parse"

	"mvdan.cc/sh/v3/syntax"
)

// reserved is the name that every lowered call runs. The call's position is the index of its step.
const reserved = "gshell-step"

// A block is statements that the Runner interprets in one go. It is lowered when
// first run, so functions that are never called cost nothing.
type block struct {
	stmts []*syntax.Stmt
	lowerer

	once  sync.Once
	root  *syntax.Block
	steps []*step

	needsOnce sync.Once
	needed    needs
}

// A step is the Go code that stands for one lowered node.
type step struct {
	run  func(*Shell) int
	stmt *syntax.Stmt
	text parse.Text
	kind stepKind
	line int
	use  use
}

// use says what becomes of a command's status. Only a plain one's failure is an error.
type use uint8

const (
	usePlain use = iota
	useNegated
	useTested // by if, && or ||
)

type stepKind uint8

const (
	stepCommand  stepKind = iota // its failure fires errexit and the ERR trap
	stepPipeline                 // likewise, and it sets PIPESTATUS itself
	stepCompound                 // the commands within it answer for themselves
)

// A lowerer turns nodes into Go code.
type lowerer struct {
	base int // added to the parser's line numbers
	text parse.Text
}

func chunkBlock(chunk parse.Chunk) *block {
	return lowerer{chunk.Line, chunk.Text}.block(chunk.Stmts...)
}

// lowerer serves text that turns up while the shell runs, such as a subscript in a value.
func (sh *Shell) lowerer() lowerer { return lowerer{base: sh.line - 1} }

// detached lowers nodes whose positions are not in the chunk's text.
func (l lowerer) detached() lowerer { return lowerer{base: l.base} }

func (l lowerer) line(node syntax.Node) int { return l.base + int(node.Pos().Line()) }

func (l lowerer) block(stmts ...*syntax.Stmt) *block { return &block{stmts: stmts, lowerer: l} }

func (b *block) lower() { b.root = &syntax.Block{Stmts: b.list(b.stmts, usePlain)} }

func (b *block) list(stmts []*syntax.Stmt, u use) []*syntax.Stmt {
	lowered := make([]*syntax.Stmt, len(stmts))
	for i, stmt := range stmts {
		lowered[i] = b.stmt(stmt, u)
	}
	return lowered
}

// stmt keeps the nodes that the Runner gets right, and replaces the others.
func (b *block) stmt(stmt *syntax.Stmt, u use) *syntax.Stmt {
	stmt = parse.Regroup(stmt)
	out := &syntax.Stmt{Negated: stmt.Negated && !stmt.Background}
	if out.Negated {
		u = max(u, useNegated)
	}
	if !stmt.Background && len(stmt.Redirs) == 0 {
		switch c := stmt.Cmd.(type) {
		case *syntax.Block:
			out.Cmd = &syntax.Block{Stmts: b.list(c.Stmts, u)}
		case *syntax.IfClause:
			out.Cmd = b.ifClause(c, u)
		case *syntax.BinaryCmd:
			if c.Op == syntax.AndStmt || c.Op == syntax.OrStmt {
				out.Cmd = &syntax.BinaryCmd{Op: c.Op, X: b.stmt(c.X, useTested), Y: b.stmt(c.Y, u)}
			}
		}
	}
	if out.Cmd == nil {
		s := &step{stmt: stmt, text: b.text, line: b.line(stmt), use: u}
		words := b.step(s)
		name := &syntax.Lit{ValuePos: syntax.NewPos(uint(len(b.steps)), 1, 1), Value: reserved}
		out.Cmd = &syntax.CallExpr{Args: append([]*syntax.Word{{Parts: []syntax.WordPart{name}}}, words...)}
		b.steps = append(b.steps, s)
	}
	return out
}

func (b *block) ifClause(c *syntax.IfClause, u use) *syntax.IfClause {
	if c == nil {
		return nil
	}
	return &syntax.IfClause{Cond: b.list(c.Cond, useTested), Then: b.list(c.Then, u), Else: b.ifClause(c.Else, u)}
}

// step fills in s, and returns any words that the Runner is to expand for it.
func (l lowerer) step(s *step) []*syntax.Word {
	stmt := s.stmt
	if stmt.Background {
		s.run = l.background(stmt)
		return nil
	}
	switch stmt.Cmd.(type) {
	case nil, *syntax.CallExpr, *syntax.DeclClause, *syntax.LetClause:
		c := l.simple(stmt)
		s.run = c.run
		return c.plain
	}
	s.run, s.kind = l.compound(stmt)
	if len(stmt.Redirs) > 0 {
		s.run = l.redirected(s.run, stmt.Redirs, s.kind)
	}
	return nil
}

func (l lowerer) compound(stmt *syntax.Stmt) (func(*Shell) int, stepKind) {
	switch c := stmt.Cmd.(type) {
	case *syntax.Subshell:
		return l.subshell(c), stepCommand
	case *syntax.BinaryCmd:
		if c.Op == syntax.Pipe || c.Op == syntax.PipeAll {
			return l.pipeline(stmt), stepPipeline
		}
	case *syntax.WhileClause:
		return l.while(c), stepCompound
	case *syntax.ForClause:
		return l.forClause(c), stepCompound
	case *syntax.CaseClause:
		return l.caseClause(c), stepCompound
	case *syntax.FuncDecl:
		return l.function(c), stepCommand
	case *syntax.ArithmCmd:
		return l.arithmeticCommand(c.X), stepCommand
	case *syntax.TestClause:
		return l.conditional(c), stepCommand
	case *syntax.TimeClause:
		return l.time(c), stepCompound
	case *syntax.CoprocClause:
		return l.coproc(c), stepCommand
	}
	// What is left is the Runner's own, and is here only for its redirections.
	body := l.block(&syntax.Stmt{Cmd: stmt.Cmd, Position: stmt.Position})
	return func(sh *Shell) int { return sh.run(body) }, stepCompound
}
