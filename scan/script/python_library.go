package script

import (
	"os"
	"path/filepath"
	"strings"

	"mvdan.cc/sh/v3/shell"
)

func (e *evaluator) pythonValue(name string) value {
	switch name {
	case "True", "False":
		return boolean(name == "True")
	case "None":
		return value{kind: noneValue}
	case "__name__":
		return text("__main__")
	case "__file__":
		return text(e.file())
	case "sys.argv":
		return e.argv(e.file())
	case "sys.executable":
		return text("python3")
	case "os.sep", "os.path.sep":
		return text("/")
	case "os.pardir":
		return text("..")
	case "os.curdir":
		return text(".")
	}
	return symbol(name)
}

// pythonFunction is the table of Python's library.
func pythonFunction(name string) builtin {
	switch name {
	case "os.system", "os.popen", "subprocess.getoutput", "subprocess.getstatusoutput",
		"asyncio.create_subprocess_shell", "pexpect.run", "pexpect.spawn", "invoke.run":
		return runShell
	case "subprocess.run", "subprocess.call", "subprocess.check_call", "subprocess.check_output", "subprocess.Popen", "pty.spawn":
		return subprocess
	case "asyncio.create_subprocess_exec":
		return func(e *evaluator, c *call) value { return e.run(c, words(c.args)...) }
	case "os.execl", "os.execlp", "os.execv", "os.execvp", "os.execve", "os.execvpe", "os.posix_spawn", "os.posix_spawnp",
		"os.spawnl", "os.spawnlp", "os.spawnv", "os.spawnvp", "os.spawnve", "os.spawnvpe":
		return execute

	case "shutil.rmtree", "distutils.dir_util.remove_tree":
		return removeTree
	case "os.remove", "os.unlink":
		return removeFile
	case "shutil.move", "os.rename", "os.replace":
		return move
	case "shutil.copy", "shutil.copy2", "shutil.copyfile":
		return copyFile
	case "os.truncate":
		return overwrite
	case "open", "io.open", "codecs.open":
		return func(e *evaluator, c *call) value {
			return e.open(c, c.arg(0, "file").String(), c.arg(1, "mode").String())
		}
	case "print", "sys.stdout.write":
		return printValues

	case "os.chdir":
		return changeDir
	case "contextlib.chdir", "os.fchdir":
		return func(e *evaluator, _ *call) value { return changeDir(e, &call{}) }
	case "sys.exit", "os._exit", "os.abort", "exit", "quit":
		return exit
	case "unittest.mock.patch", "unittest.mock.patch.object", "mock.patch", "mock.patch.object":
		return mock
	case "exec", "eval":
		return evalText
	case "__import__", "importlib.import_module":
		return func(_ *evaluator, c *call) value { return symbol(c.first()) }
	case "getattr":
		return func(e *evaluator, c *call) value { return e.member(c.arg(0, ""), c.arg(1, "")) }
	case "os.getenv", "os.environ.get":
		return getenvOr
	case "dotenv.load_dotenv", "os.environ.update", "os.environ.setdefault", "os.environ.pop":
		return loadEnvironment
	}
	return pythonFolding(name)
}

// pythonFolding is the part of the table that only computes values.
func pythonFolding(name string) builtin {
	switch name {
	case "str", "os.fspath":
		return toText
	case "list", "tuple", "sorted":
		return func(_ *evaluator, c *call) value { return list(c.arg(0, "").elements()) }
	case "os.listdir":
		return listFolder
	case "os.walk":
		return walk
	case "glob.glob", "glob.iglob":
		return glob
	case "os.getcwd":
		return workingDir
	case "os.path.join":
		return func(_ *evaluator, c *call) value { return text(joinPath(words(c.args)...)) }
	case "os.path.abspath", "os.path.realpath":
		return absolutePath
	case "os.path.dirname":
		return pathFunction(dirname)
	case "os.path.basename":
		return pathFunction(filepath.Base)
	case "os.path.normpath":
		return pathFunction(filepath.Clean)
	case "os.path.exists", "os.path.isdir", "os.path.isfile":
		return exists
	case "os.path.expanduser":
		return func(e *evaluator, c *call) value { return text(e.expandUser(c.first())) }
	case "os.path.expandvars":
		return func(e *evaluator, c *call) value {
			return text(os.Expand(c.first(), func(name string) string { return e.getenv(name).String() }))
		}
	case "pathlib.Path", "pathlib.PosixPath":
		return func(_ *evaluator, c *call) value {
			return path(onPath(filepath.Clean, joinPath(words(c.args)...)))
		}
	case "pathlib.Path.home":
		return func(e *evaluator, _ *call) value { return path(e.getenv("HOME").String()) }
	case "pathlib.Path.cwd":
		return func(e *evaluator, _ *call) value { return path(e.dir.String()) }
	case "shutil.which":
		return firstArgument
	case "shlex.quote":
		return func(_ *evaluator, c *call) value { return text(quote(c.first())) }
	case "shlex.split":
		return splitWords
	}
	return nil
}

func subprocess(e *evaluator, c *call) value {
	command := c.arg(0, "args")
	throughShell, _ := c.option("shell").truth()
	switch {
	case command.kind == listValue && throughShell:
		return e.report(c, Finding{Shell: item(command, 0).String()})
	case command.kind == listValue:
		return e.run(c, words(command.elements())...)
	case throughShell || !c.option("shell").constant():
		return e.report(c, Finding{Shell: command.String()})
	}
	return e.run(c, command.String())
}

// execute is the exec and spawn families: the program, then argv as a list or one by one.
func execute(e *evaluator, c *call) value {
	args := c.args
	if strings.HasPrefix(c.name, "os.spawn") && len(args) > 0 {
		args = args[1:]
	}
	if len(args) < 2 {
		return value{}
	}
	argv := words(args[1:])
	if args[1].kind == listValue {
		argv = words(args[1].elements())
	}
	if len(argv) > 0 {
		argv[0] = args[0].String()
	}
	e.run(c, argv...)
	if strings.HasPrefix(c.name, "os.exec") {
		return exit(e, c)
	}
	return value{kind: outcomeValue}
}

func getenvOr(e *evaluator, c *call) value {
	v := e.getenv(c.arg(0, "key").String())
	if v.kind == noneValue && len(c.args)+len(c.keywords) > 1 {
		return c.arg(1, "default")
	}
	return v
}

func splitWords(_ *evaluator, c *call) value {
	// shlex expands nothing, so what a shell would expand is left unknown.
	if s := c.first(); !strings.ContainsAny(s, hole+"$`~{") {
		if fields, err := shell.Fields(s, func(string) string { return "" }); err == nil {
			return texts(fields)
		}
	}
	return texts(strings.Fields(c.first()))
}
