package script

import (
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"gshell/scan"
)

// A call is the arguments of one call, and where it is.
type call struct {
	name     string
	line     int
	args     []value
	keywords map[string]*value
}

// A builtin does what a library's function would, as far as it matters here.
type builtin func(e *evaluator, c *call) value

func (e *evaluator) arguments(n *node) *call {
	c := &call{line: int(n.line), keywords: map[string]*value{}}
	for _, kid := range n.kids[1:] {
		switch {
		case kid != nil && kid.kind == pairNode:
			*slotIn(c.keywords, kid.text) = e.eval(kid.kids[0])
		case kid != nil && kid.kind == spreadNode && kid.text == "**":
			spread := e.eval(kid.kids[0])
			if spread.kind != objectValue {
				slotIn(c.keywords, unknownFields)
			}
			maps.Copy(c.keywords, spread.fields)
		case len(c.args) <= maxItems:
			c.args = append(c.args, e.values([]*node{kid})...)
		default:
			e.eval(kid)
		}
	}
	return c
}

// arg is the argument at a position or, failing that, with a keyword.
func (c *call) arg(position int, keyword string) value {
	if slot := c.keywords[keyword]; slot != nil {
		return *slot
	}
	return item(value{kind: listValue, items: &c.args}, position)
}

func (c *call) first() string { return c.arg(0, "path").String() }

// option is a keyword argument, or a field of JavaScript's options object. It is none when absent.
func (c *call) option(name string) value {
	fields := c.keywords
	for _, arg := range c.args {
		if arg.kind == objectValue {
			fields = arg.fields
		}
	}
	switch {
	case fields[name] != nil:
		return *fields[name]
	case fields[unknownFields] != nil:
		return value{}
	}
	return value{kind: noneValue}
}

func (e *evaluator) call(callee value, c *call) value {
	c.name = callee.text
	if e.printsHelp(c.name) {
		return exit(e, c)
	}
	switch callee.kind {
	case functionValue:
		return e.invoke(callee.function, callee.self, c)
	case classValue:
		object := value{kind: objectValue, fields: map[string]*value{}}
		for name, slot := range callee.fields {
			e.steps++
			if e.steps < maxSteps {
				*slotIn(object.fields, name) = *slot
			}
		}
		for _, name := range []string{"__init__", "constructor"} {
			if constructor := e.member(object, text(name)); constructor.kind == functionValue {
				e.call(constructor, c)
			}
		}
		return object
	case methodValue:
		return e.method(*callee.self, c)
	case outcomeValue:
		return callee
	case symbolValue:
		if f := e.builtin(callee.text); f != nil {
			return f(e, c)
		}
	default:
	}
	return value{}
}

func (e *evaluator) builtin(name string) builtin {
	if e.language == Python {
		return pythonFunction(name)
	}
	return javascriptFunction(name)
}

// library is the value of a name from outside the script.
func (e *evaluator) library(name string) value {
	if e.language == Python {
		return e.pythonValue(name)
	}
	return e.javascriptValue(name)
}

func (e *evaluator) file() string {
	if e.File == "" {
		return hole
	}
	return e.File
}

// argv is the script's arguments after these leading ones.
func (e *evaluator) argv(leading ...string) value {
	if !e.Eager {
		return value{}
	}
	return texts(append(leading, e.Args...))
}

func (e *evaluator) absolute(parts ...string) string {
	return joinPath(append([]string{e.dir.String()}, parts...)...)
}

func (e *evaluator) expandUser(p string) string {
	if p == "~" || strings.HasPrefix(p, "~/") {
		return e.getenv("HOME").String() + p[1:]
	}
	return p
}

// report records a finding, in the folder that the call's options name.
func (e *evaluator) report(c *call, f Finding) value {
	f.Line, f.Call, f.Certain, f.Dir = c.line, c.name, e.certain() && !e.mocked, e.dir.String()
	if dir := c.option("cwd"); dir.kind != noneValue {
		f.Dir = e.absolute(dir.String())
	}
	if input := c.option("input"); input.kind == textValue {
		f.Input = input.text
	}
	if c.option("dir_fd").kind != noneValue {
		f.Dir = hole
	}
	f.Dir = onPath(filepath.Clean, f.Dir)
	switch n := len(e.findings); {
	case n > 0 && e.findings[n-1].absorbs(&f):
	case n < maxSteps && (f.Shell != "" || f.Write != "" || len(f.Argv) > 0):
		e.findings = append(e.findings, f)
	}
	return value{kind: outcomeValue}
}

// absorbs joins the deletions of a loop into one command, so that they are weighed together.
func (f *Finding) absorbs(next *Finding) bool {
	last := len(next.Argv) - 1
	same := f.Line == next.Line && f.Call == next.Call && f.Dir == next.Dir && f.Certain == next.Certain
	if !same || last < 2 || next.Argv[0] != "rm" || len(f.Argv) <= last || !slices.Equal(f.Argv[:last], next.Argv[:last]) ||
		hasHole(f.Argv[last]+next.Argv[last]) {
		return false
	}
	f.Argv = append(f.Argv, next.Argv[last])
	return true
}

func (e *evaluator) run(c *call, argv ...string) value { return e.report(c, Finding{Argv: argv}) }

// printsHelp reports whether a function is an argument parser that would print help and exit.
func (e *evaluator) printsHelp(function string) bool {
	const parsers, options scan.Words = "parse_args parse_known_args docopt parse parseSync parseAsync", "-h --help --version"
	return parsers.Has(function[strings.LastIndexByte(function, '.')+1:]) && slices.ContainsFunc(e.Args, options.Has)
}
