package script

import (
	"os"
	"path/filepath"
	"strings"
)

// The builtins that both languages have.

func runShell(e *evaluator, c *call) value {
	return e.report(c, Finding{Shell: c.arg(0, "command").String()})
}

func removeFile(e *evaluator, c *call) value { return e.run(c, "rm", "--", c.first()) }

func removeTree(e *evaluator, c *call) value { return e.run(c, "rm", "-r", "--", c.first()) }

func move(e *evaluator, c *call) value {
	return e.run(c, "mv", "--", c.arg(0, "src").String(), c.arg(1, "dst").String())
}

func copyFile(e *evaluator, c *call) value {
	return e.run(c, "cp", "--", c.arg(0, "src").String(), c.arg(1, "dst").String())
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

// exists says nothing of a file that is missing now, which the script may yet make.
func exists(e *evaluator, c *call) value {
	info, err := os.Stat(e.absolute(c.first()))
	switch {
	case err != nil:
		return value{}
	case strings.HasSuffix(c.name, "dir"):
		return boolean(info.IsDir())
	}
	return boolean(!strings.HasSuffix(c.name, "file") || !info.IsDir())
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

// mock stands for a test's replacing some function, after which no call is surely what it seems.
func mock(e *evaluator, _ *call) value {
	e.mocked = true
	return value{}
}
