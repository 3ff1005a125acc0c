package script

import (
	"maps"
	"os"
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
		find := javascriptFunction
		if e.language == Python {
			find = pythonFunction
		}
		if f := find(callee.text); f != nil {
			return f(e, c)
		}
	default:
	}
	return value{}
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
	if !e.FoldArgs {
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
	f.Line, f.Call, f.Certain, f.Dir = c.line, c.name, e.certain(), e.dir.String()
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
	if n := len(e.findings); n < maxSteps && (f.Shell != "" || f.Write != "" || len(f.Argv) > 0) {
		e.findings = append(e.findings, f)
	}
	return value{kind: outcomeValue}
}

func (e *evaluator) run(c *call, argv ...string) value { return e.report(c, Finding{Argv: argv}) }

// The builtins that both languages have.

func runShell(e *evaluator, c *call) value {
	return e.report(c, Finding{Shell: c.arg(0, "command").String()})
}

func removeFile(e *evaluator, c *call) value { return e.run(c, "rm", "--", c.first()) }

func removeTree(e *evaluator, c *call) value { return e.run(c, "rm", "-r", "--", c.first()) }

func move(e *evaluator, c *call) value {
	return e.run(c, "mv", "--", c.arg(0, "src").String(), c.arg(1, "dst").String())
}

func overwrite(e *evaluator, c *call) value { return e.report(c, Finding{Write: c.first()}) }

func (e *evaluator) open(c *call, file, mode string) value {
	if strings.ContainsAny(mode, "wa") {
		e.report(c, Finding{Write: file, Append: strings.Contains(mode, "a")})
	}
	return path(file)
}

func (e *evaluator) content(file string) value {
	return value{kind: contentValue, text: e.absolute(file)}
}

func printValues(e *evaluator, c *call) value {
	for _, arg := range c.args {
		if arg.kind == contentValue && !hasHole(arg.text) {
			e.run(c, "cat", "--", arg.text)
		}
	}
	return value{}
}

// exists can only say yes: the script may yet make a file that is missing now.
func exists(e *evaluator, c *call) value {
	info, err := os.Stat(e.absolute(c.first()))
	name := strings.ToLower(c.name)
	if err != nil || strings.HasSuffix(name, "dir") && !info.IsDir() || strings.HasSuffix(name, "file") && info.IsDir() {
		return value{}
	}
	return boolean(true)
}

func changeDir(e *evaluator, c *call) value {
	e.set(&e.dir, text(e.absolute(c.first())))
	return value{}
}

func exit(e *evaluator, _ *call) value {
	e.escaped = leavesProgram
	return value{}
}

// evalText follows exec and eval of a known string.
func evalText(e *evaluator, c *call) value {
	if source := c.arg(0, ""); source.kind == textValue && source.constant() && e.steps < maxSteps {
		e.steps += len(source.text)
		return e.eval(parse(e.language, source.text, int32(c.line)))
	}
	return value{}
}

// loadEnvironment stands for what may set any variable.
func loadEnvironment(e *evaluator, _ *call) value {
	home := e.getenv("HOME")
	*slotIn(e.environment, "HOME") = home
	slotIn(e.environment, unknownFields)
	return value{}
}

func firstArgument(_ *evaluator, c *call) value { return c.arg(0, "") }

func toText(_ *evaluator, c *call) value { return text(c.first()) }

func homeDir(e *evaluator, _ *call) value { return e.getenv("HOME") }

func workingDir(e *evaluator, _ *call) value { return e.dir }

func absolutePath(e *evaluator, c *call) value {
	return text(onPath(filepath.Clean, e.absolute(words(c.args)...)))
}

func pathFunction(f func(string) string) builtin {
	return func(_ *evaluator, c *call) value { return text(onPath(f, c.first())) }
}

// printsHelp reports whether a function is an argument parser that would print help and exit.
func (e *evaluator) printsHelp(function string) bool {
	const parsers, options scan.Words = "parse_args parse_known_args docopt parse parseSync parseAsync", "-h --help --version"
	return parsers.Has(function[strings.LastIndexByte(function, '.')+1:]) && slices.ContainsFunc(e.Args, options.Has)
}
