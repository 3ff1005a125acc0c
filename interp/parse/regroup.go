package parse

import "mvdan.cc/sh/v3/syntax"

// Regroup corrects the parser's reading of f() { …; } && g, in which it takes
// the whole list for the function's body. It leaves the given tree unchanged.
func Regroup(stmt *syntax.Stmt) *syntax.Stmt {
	with := func(cmd syntax.Command) *syntax.Stmt {
		changed := *stmt
		changed.Cmd = cmd
		return &changed
	}
	switch c := stmt.Cmd.(type) {
	case *syntax.FuncDecl:
		if _, list := c.Body.Cmd.(*syntax.BinaryCmd); list {
			return with(replaceFirst(c.Body, true, func(body *syntax.Stmt) syntax.Command {
				declaration := *c
				declaration.Body = body
				return &declaration
			}).Cmd)
		}
	case *syntax.BinaryCmd:
		if _, declares := c.Y.Cmd.(*syntax.FuncDecl); !declares {
			break
		}
		if right := Regroup(c.Y); right != c.Y {
			return with(replaceFirst(right, c.Op == syntax.Pipe, func(first *syntax.Stmt) syntax.Command {
				return &syntax.BinaryCmd{OpPos: c.OpPos, Op: c.Op, X: c.X, Y: first}
			}).Cmd)
		}
	}
	return stmt
}

// replaceFirst replaces the first member of an && and || list, or with pipes set its first command.
func replaceFirst(stmt *syntax.Stmt, pipes bool, replace func(*syntax.Stmt) syntax.Command) *syntax.Stmt {
	var cmd syntax.Command
	if c, ok := stmt.Cmd.(*syntax.BinaryCmd); ok && (pipes || c.Op == syntax.AndStmt || c.Op == syntax.OrStmt) {
		cmd = &syntax.BinaryCmd{OpPos: c.OpPos, Op: c.Op, X: replaceFirst(c.X, pipes, replace), Y: c.Y}
	} else {
		cmd = replace(stmt)
	}
	return &syntax.Stmt{Cmd: cmd, Position: cmd.Pos()}
}
