package interp

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"gshell/interp/parse"

	"golang.org/x/sys/unix"
	"golang.org/x/term"
)

// Config says how to start the shell.
type Config struct {
	Args    []string // bash's command line, with the program's name
	Version string   // gshell's own, for --version
	NewGate func(Start) Gate
	Mask    func(string) string // hides secrets in a line before it enters the history file
}

// A Start is what a new Gate is told about its shell.
type Start struct {
	Name        string // that the shell was started under, without its folder
	Human       bool   // --human was given
	Interactive bool
	Inheritance string // from the Gate of the gshell that started this one

	// Interrupted reports, to any goroutine, whether the shell has been told to stop
	// what it is doing, so that a question can be withdrawn.
	Interrupted func() bool
}

// Main is the whole life of a shell process, and returns its status. It takes
// over the process's descriptors, working folder and signals, and it may exec.
func Main(config Config) int {
	sh := newShell()
	sh.proc.mask = config.Mask
	args, env := config.Args, os.Environ()
	var h *handoff
	if IsChild() || len(args) > 2 && args[1] == innerMark {
		h = sh.receiveHandoff()
		env = slices.DeleteFunc(env, func(pair string) bool { return pair == handoffVariable+"=1" })
		_ = os.Unsetenv(handoffVariable) // it fails only for an empty name
	}
	start := Start{Name: (&invocation{name: args[0]}).baseName(), Interrupted: sh.proc.signals.interrupting}
	if h != nil {
		start.Inheritance = h.inheritance
		sh.proc.follows = h.role != roleFork && sh.proc.parentStop >= 0
		sh.proc.ignoredAtStart = h.state.list()
		sh.proc.asDash = h.role == roleDash
	}
	if sh.proc.parentStop < 0 {
		sh.proc.stderr = sh.fds.get(2).retain()
	}
	switch {
	case h != nil && h.role == roleFork:
		sh.proc.gate = config.NewGate(start)
		sh.proc.ignoredAtStart = nil // its traps say what it ignores, and it may change them
		sh.beFork(h.state)
	case len(args) > 2 && args[1] == innerMark:
		sh.proc.gate = config.NewGate(start)
		sh.importEnvironment(env)
		sh.beLauncher(args[2:], h)
	default:
		inv, err := parseInvocation(args)
		if sh.name = args[0]; err != nil {
			sh.warn("%v", err)
			return 2
		}
		if inv.version || inv.help {
			return sh.print(banner(inv, config.Version))
		}
		sh.importEnvironment(env)
		sh.configure(inv)
		start.Human, start.Interactive = inv.human, sh.proc.interactive && inv.stdin
		sh.proc.gate = config.NewGate(start)
		sh.beShell(inv)
	}
	return sh.shutDown()
}

// IsChild reports whether another gshell started this process to be a shell, under whatever name.
func IsChild() bool { return os.Getenv(handoffVariable) == "1" }

func newShell() *Shell {
	p := newProcess()
	sh := &Shell{proc: p}
	p.root = sh
	p.busy.Lock()
	sh.fds, sh.umask, sh.options, sh.epoch = inheritDescriptors(), p.umask, defaultOptions(), time.Now().Unix()
	p.stdin = sh.fds.get(0)
	sh.vars.owner = owners.Add(1)
	sh.vars.scopes = []scope{{shared: shared[*variable]{make(map[string]*variable, 128), true}}}
	sh.folder.current = true
	return sh
}

func banner(inv *invocation, version string) string {
	cpu, vendor, system := machine()
	text := fmt.Sprintf("GNU bash, version %s (%s-%s-%s)\ngshell %s, a guarded shell that behaves like that release of bash\n",
		bashVersion, cpu, vendor, system, version)
	if inv.help {
		text += "Usage: " + inv.name + " [option ...] [-c command | script] [argument ...]\n"
	}
	return text
}

func (sh *Shell) configure(inv *invocation) {
	p := sh.proc
	sh.options = inv.options
	for variable, table := range map[string][]optionName{"SHELLOPTS": setOptions, "BASHOPTS": shoptOptions} {
		for name := range strings.SplitSeq(sh.value(variable), ":") {
			if o, ok := optionNamed(table, name); ok {
				sh.options.set(o, true)
			}
		}
	}
	if _, set := sh.get("POSIXLY_CORRECT"); set || inv.isSh() || p.asDash {
		sh.options.set(optPosix, true)
	}
	sh.options[optXpgEcho] = sh.options[optXpgEcho] || p.asDash
	sh.options[optBraceexpand] = sh.options[optBraceexpand] && !p.asDash
	operands := inv.operands
	switch {
	case inv.command:
		p.mode = 'c'
		sh.set("BASH_EXECUTION_STRING", operands[0])
		if operands = operands[1:]; len(operands) > 0 {
			sh.name, operands = operands[0], operands[1:]
		}
	case inv.stdin:
		p.mode = 's'
	default:
		p.script, operands = operands[0], operands[1:]
	}
	sh.params = operands
	p.interactive = inv.interactive || inv.stdin && term.IsTerminal(0) && term.IsTerminal(2)
	sh.keepIgnoring()
	sh.initFolder()
	program := inv.name
	if !strings.Contains(program, "/") {
		program, _ = p.self() // $BASH is a convenience, which a failure may leave empty
	}
	sh.setDefaultVariables(sh.absolute(program))
	if p.interactive {
		sh.becomeInteractive(inv)
	} else {
		delete(sh.vars.scopes[0].all, "PS1")
		delete(sh.vars.scopes[0].all, "PS2")
	}
}

func (sh *Shell) beShell(inv *invocation) {
	if sh.runStartupFiles(inv); sh.flow != flowOn && (sh.flow == flowExit || !sh.proc.interactive || !inv.stdin) {
		return
	}
	switch {
	case inv.command:
		text := inv.operands[0]
		lines, left := parse.Lines(text), len(strings.TrimRight(text, " \t\n"))
		if sh.beginMain(Line{Text: text}) {
			sh.interpret(input{firstLine: 1, label: "-c: ", exhausted: func() bool { return left <= 0 }, lines: func(continued bool) string {
				line := lines(continued)
				left -= len(line)
				return line
			}})
		}
	case !inv.stdin:
		sh.runScript(sh.proc.script)
	case sh.proc.interactive:
		sh.converse()
	default:
		// What comes through a pipe may be a harness's commands, each a line of its own.
		stream := !sh.newByteReader(sh.fds.get(0)).seekable
		if stream || sh.beginMain(Line{Script: "-"}) {
			sh.interpret(input{firstLine: 1, stream: stream, lines: func(bool) string {
				r := sh.newByteReader(sh.fds.get(0))
				defer r.giveBack()
				return r.line('\n')
			}})
		}
	}
}

// beginMain admits the text that the process was started to run. Its record ends with the process.
func (sh *Shell) beginMain(line Line) bool {
	finish, ok := sh.admitLine(line)
	sh.proc.finishLine = finish
	return ok
}

func (p *process) endLine(status int) {
	if finish := p.finishLine; finish != nil {
		p.finishLine, p.root.status = nil, status
		finish()
	}
}

func (sh *Shell) runScript(name string) {
	path := name
	if !strings.Contains(name, "/") && !sh.isFile(name) {
		path = cmp.Or(sh.search(name, sh.value("PATH")), name)
	}
	text, err := sh.readScript(path)
	if err != nil {
		sh.warn("%s: %s", name, describe(err))
		if sh.status = 126; errors.Is(err, unix.ENOENT) {
			sh.status = 127
		}
		return
	}
	sh.name, sh.file, sh.proc.script = name, path, path
	if sh.beginMain(Line{Script: path}) {
		sh.interpretText(text, 1, "")
	}
}

// beLauncher runs one command for xargs or its kin, or under the resource limits of a shell.
func (sh *Shell) beLauncher(argv []string, h *handoff) {
	sh.name = "gshell"
	sh.initFolder()
	sh.keepIgnoring()
	sh.proc.forked, sh.proc.launching = true, true
	c := &call{argv: argv, replaces: true}
	if h != nil && h.role == roleLimited && len(argv) > 1 {
		sh.limits = h.state.limits()
		c.argv, c.name = append(argv[:1:1], argv[2:]...), argv[1]
	}
	if _, set := sh.get("PATH"); !set {
		c.searchPath = standardPath
	}
	sh.status = sh.dispatch(c)
}

func (sh *Shell) shutDown() int {
	p := sh.proc
	if sh.flow != flowStop {
		flow := sh.flow
		sh.flow = flowOn
		if sh.collectStops(); sh.flow == flowOn {
			sh.flow = flow
		}
	}
	sh.runExitTrap()
	if p.stops.Load() != sh.stopsSeen {
		sh.flow, sh.status = flowStop, StopStatus
	}
	sh.hangUp(0)
	if p.endLine(sh.status); p.death != 0 && sh.status == 128+int(p.death) {
		dieOf(p.death)
	}
	return sh.status
}
