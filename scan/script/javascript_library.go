package script

import (
	"path/filepath"
	"strings"
)

// javascriptModule gives one name to the modules that offer the same functions.
func javascriptModule(specifier string) string {
	switch name := strings.TrimPrefix(specifier, "node:"); name {
	case "fs/promises", "fs-extra", "graceful-fs":
		return "fs"
	case "path/posix":
		return "path"
	case "bun":
		return "Bun"
	default:
		return name
	}
}

func (e *evaluator) javascriptValue(name string) value {
	switch name = strings.TrimSuffix(name, ".default"); name {
	case "true", "import.meta.main":
		return boolean(true)
	case "false":
		return boolean(false)
	case "null", "undefined", "module.parent":
		return value{kind: noneValue}
	case "require.main":
		return symbol("module")
	case "__filename", "import.meta.filename", "import.meta.path":
		return text(e.file())
	case "__dirname", "import.meta.dirname", "import.meta.dir":
		return text(onPath(filepath.Dir, e.file()))
	case "import.meta.url":
		return text("file://" + e.file())
	case "process.argv":
		if e.File == "" {
			return e.argv("node")
		}
		return e.argv("node", e.File)
	case "process.execPath":
		return text("node")
	case "path.sep":
		return text("/")
	case "fs.promises":
		return symbol("fs")
	case "path.posix":
		return symbol("path")
	case "dotenv", "dotenv/config":
		loadEnvironment(e, nil)
	}
	return symbol(name)
}

// javascriptFunction is the table of the libraries of Node, Bun and Deno, and of common packages.
// A function and its Sync twin do the same.
func javascriptFunction(name string) builtin {
	switch strings.TrimSuffix(strings.TrimSuffix(name, "Sync"), ".sync") {
	case "child_process.exec", "shelljs.exec", "execa.execaCommand", "execa.command":
		return runShell
	case "child_process.spawn", "child_process.execFile", "cross-spawn", "execa", "execa.execa", "Bun.spawn", "Deno.Command":
		return spawn

	case "fs.rm", "fs.rmdir", "Deno.remove":
		return removeByOptions
	case "fs.unlink":
		return removeFile
	case "fs.remove", "fs.emptyDir", "rimraf", "rimraf.rimraf":
		return removeTree
	case "shelljs.rm":
		return func(e *evaluator, c *call) value { return e.run(c, append([]string{"rm"}, words(c.args)...)...) }
	case "fs.rename", "fs.move":
		return move
	case "fs.copyFile":
		return copyFile
	case "fs.writeFile", "fs.truncate", "Bun.write":
		return overwrite
	case "fs.appendFile":
		return func(e *evaluator, c *call) value { return e.open(c, c.first(), "a") }
	case "fs.readFile":
		return func(e *evaluator, c *call) value { return e.content(c.first()) }
	case "Bun.file":
		return func(_ *evaluator, c *call) value { return path(c.first()) }
	case "console.log", "process.stdout.write":
		return printValues

	case "process.chdir", "shelljs.cd", "zx.cd", "cd":
		return changeDir
	case "process.exit", "process.abort", "Deno.exit":
		return exit
	case "jest.mock", "jest.spyOn", "vitest.vi.mock", "sinon.stub", "test.mock.method":
		return mock
	case "eval":
		return evalText
	case "require", "import":
		return func(e *evaluator, c *call) value { return e.library(javascriptModule(c.first())) }
	case "module.createRequire":
		return func(*evaluator, *call) value { return symbol("require") }
	case "util.promisify":
		return firstArgument

	case "String":
		return toText
	case "os.homedir":
		return homeDir
	case "process.cwd":
		return workingDir
	case "fs.exists", "fs.pathExists":
		return exists
	case "fs.readdir":
		return listFolder
	case "fs.glob", "glob", "glob.glob":
		return glob
	case "path.join":
		return func(_ *evaluator, c *call) value { return joinSegments(words(c.args)) }
	case "path.resolve":
		return absolutePath
	case "path.normalize":
		return pathFunction(filepath.Clean)
	case "path.dirname":
		return pathFunction(filepath.Dir)
	case "path.basename":
		return pathFunction(filepath.Base)
	case "url.fileURLToPath":
		return pathFunction(func(url string) string { return strings.TrimPrefix(url, "file://") })
	}
	return nil
}

func joinSegments(segments []string) value {
	if joined := strings.Join(segments, "/"); hasHole(joined) {
		return text(joined)
	}
	return text(filepath.Join(segments...))
}

// spawn takes a program and a list, one list, or an object with cmd.
func spawn(e *evaluator, c *call) value {
	command, rest := c.arg(0, ""), c.arg(1, "")
	if command.kind == objectValue {
		command = c.option("cmd")
	}
	if rest.kind == objectValue {
		rest = c.option("args")
	}
	argv := []string{command.String()}
	switch {
	case command.kind == listValue:
		argv = words(command.elements())
	case len(c.args) > 1 && rest.kind != noneValue && rest.kind != functionValue:
		argv = append(argv, words(rest.elements())...)
	}
	if throughShell, _ := c.option("shell").truth(); throughShell {
		return e.report(c, Finding{Shell: strings.Join(argv, " ")})
	}
	return e.run(c, argv...)
}

func removeByOptions(e *evaluator, c *call) value {
	if recursive, _ := c.option("recursive").truth(); recursive {
		return removeTree(e, c)
	}
	if strings.Contains(c.name, "rmdir") {
		return value{} // only an empty folder goes
	}
	return removeFile(e, c)
}

// tagged reads the $`command` of Bun, zx and execa, which quote what they interpolate.
func (e *evaluator) tagged(n *node) value {
	tag := e.eval(n.kids[0])
	var parts []value
	for _, kid := range n.kids[1].kids {
		v := e.eval(kid)
		if kid.kind != stringNode {
			items := []value{v}
			if v.kind == listValue {
				items = v.elements()
			}
			var quoted []value
			for _, word := range words(items) {
				quoted = append(quoted, text(quote(word)))
			}
			v = join(quoted, " ")
		}
		parts = append(parts, v)
	}
	switch tag.text {
	case "$", "$.sync", "Bun.$", "zx.$", "zx.$.sync", "execa.$", "execa.$.sync", "execa.execa":
		if tag.kind == symbolValue {
			return e.report(&call{name: tag.text, line: int(n.line)}, Finding{Shell: concatenate(parts).String()})
		}
	}
	return value{}
}
