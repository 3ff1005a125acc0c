package interp

import (
	"errors"
	"io"
	"strings"

	"gshell/interp/parse"

	"golang.org/x/sys/unix"
)

func init() {
	define("eval", eval)
	define("source", source)
	define(".", source)
}

// next reads a chunk with the aliases and options that are in force now.
func (sh *Shell) next(r *parse.Reader) (parse.Chunk, error) {
	r.Extglob, r.Alias = sh.is(optExtglob), nil
	if sh.is(optExpandAliases) && len(sh.aliases.all) > 0 {
		r.Alias = func(name string) (string, bool) {
			value, ok := sh.aliases.all[name]
			return value, ok
		}
	}
	return r.Next()
}

// An input is source to interpret.
type input struct {
	lines     func(continued bool) string
	firstLine int
	label     string      // for syntax errors
	exhausted func() bool // if set, says when the last line has been read
	inMemory  bool        // reading ahead takes nothing from anyone
	stream    bool        // the gate is told of each complete command as a Line
}

// interpret runs source line by line, so that each line can change how the next is read.
func (sh *Shell) interpret(in input) int {
	r := parse.Reader{Line: in.firstLine - 1, Source: func(continued bool) string {
		line := in.lines(continued)
		if sh.is(optVerbose) && line != "" {
			sh.printError(strings.TrimSuffix(line, "\n") + "\n")
		}
		return line
	}}
	status := 0
	for sh.flow == flowOn {
		r.Listings = in.inMemory && !sh.is(optVerbose) && !sh.is(optNoexec)
		chunk, err := sh.next(&r)
		if errors.Is(err, io.EOF) {
			sh.status = status
			break
		}
		if err != nil {
			return sh.syntaxError(err, in.label)
		}
		if l := chunk.Listing; l.Name != "" {
			status = sh.defineFunction(l.Name, functionFromSource(l.Body, sh.file, chunk.Line+2))
			sh.status = status
		}
		if len(chunk.Stmts) == 0 {
			continue
		}
		if in.exhausted != nil && in.exhausted() && !r.Pending() {
			sh.tail = lastCommand(chunk.Stmts)
		}
		if in.stream {
			status = sh.runLine(chunk.Text.Statements(chunk.Stmts), chunk)
		} else {
			status = sh.run(chunkBlock(chunk))
		}
		if sh.flow == flowAbandon && sh.is(optErrexit) && sh.tested == 0 {
			sh.flow = flowExit
		} else if sh.flow == flowAbandon && sh.level == 0 {
			sh.flow = flowOn
		}
		if sh.is(optOnecmd) && sh.nesting == 0 && sh.flow == flowOn {
			sh.flow = flowExit
		}
	}
	return sh.status
}

// runLine runs a chunk as a command line of its own.
func (sh *Shell) runLine(text string, chunk parse.Chunk) int {
	if finish, ok := sh.admitLine(Line{Text: text, Piped: !sh.proc.interactive}); ok {
		sh.run(chunkBlock(chunk))
		finish()
	}
	return sh.status
}

func (sh *Shell) interpretText(text string, firstLine int, label string) int {
	return sh.interpret(input{lines: parse.Lines(text), firstLine: firstLine, label: label, inMemory: true})
}

func (sh *Shell) syntaxError(err error, label string) int {
	e, _ := errors.AsType[*parse.Error](err)
	line := sh.line
	sh.line = e.Line
	message := sh.location(label) + e.Message
	if e.CRLF {
		message += crlfHint
	}
	if e.Source != "" && (!sh.proc.interactive || sh.file != "") {
		message += "\n" + sh.location(label) + "`" + e.Source + "'"
	}
	sh.printError(message + "\n")
	sh.line, sh.status = line, 2
	return 2
}

func eval(sh *Shell, args []string) int {
	_, args, ok := sh.flags(args, "")
	if !ok {
		return 2
	}
	text := strings.Join(args, " ")
	sh.pushFrame(FrameEval, "", sh.file)
	defer sh.popFrame()
	finish, ok := sh.admitLine(Line{Text: text, Eval: true})
	if !ok {
		return sh.status
	}
	defer finish()
	sh.traceUp++
	defer func() { sh.traceUp-- }()
	return sh.interpretText(text, sh.line, "eval: ")
}

func source(sh *Shell, args []string) int {
	_, args, ok := sh.flags(args, "")
	if !ok {
		return 2
	}
	if len(args) == 0 {
		sh.fail(2, "filename argument required")
		return sh.usage(sh.builtin + " filename [arguments]")
	}
	name := args[0]
	if !strings.Contains(name, "/") && sh.is(optSourcepath) {
		for candidate := range sh.candidates(name, sh.value("PATH")) {
			name = candidate
			break
		}
	}
	text, err := sh.readScript(name)
	switch {
	case errors.Is(err, unix.EISDIR):
		return sh.fail(1, "%s: is a directory", name)
	case errors.Is(err, errBinary):
		return sh.fail(126, "%s: %v", name, err)
	case err != nil:
		if sh.warn("%s: %s%s", name, describe(err), encodingHint(name)); sh.is(optPosix) && !sh.proc.interactive {
			sh.leave(1)
		}
		return 1
	}
	if len(args) > 1 {
		params := sh.params
		sh.setParams(args[1:])
		defer func() {
			// bash keeps parameters that the file has set, except in a function.
			if n := len(sh.params); sh.vars.function() > 0 || n == 0 || &sh.params[n-1] == &args[len(args)-1] {
				sh.setParams(params)
			}
		}()
	}
	return sh.runFile(FrameSource, name, text)
}

var errBinary = errors.New("cannot execute binary file")

func (sh *Shell) readScript(name string) (string, error) {
	f, err := sh.open(name, unix.O_RDONLY)
	if err != nil {
		return "", err
	}
	defer f.release()
	text, err := sh.readAll(f)
	if looksBinary(text) {
		return "", errBinary
	}
	return text, err
}

func (sh *Shell) runFile(kind FrameKind, name, text string) int {
	sh.pushFrame(kind, "", name)
	var hidden map[string]string
	if action, set := sh.traps.all[trapDebug]; set && !sh.is(optFunctrace) {
		hidden = map[string]string{trapDebug: action}
		sh.removeTrap(trapDebug)
	}
	sh.traceUp++
	sh.interpretText(text, 1, "")
	sh.traceUp--
	sh.returned()
	sh.restoreTraps(hidden)
	sh.popFrame()
	return sh.status
}
