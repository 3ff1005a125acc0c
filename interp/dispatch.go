package interp

import (
	"slices"
	"strings"
)

// A call is a simple command on its way to being run.
type call struct {
	argv      []string
	compounds map[int][]element
	plan      []redirection
	undo      []replaced
	tail      bool // nothing follows it in this process

	noFunction  bool   // after command
	onlyBuiltin bool   // after builtin
	searchPath  string // after command -p
	replaces    bool   // after exec
	name        string // after exec -a or -l
	cleanEnv    bool   // after exec -c
}

// standardPath is what command -p searches.
const standardPath = "/bin:/usr/bin"

// dispatch finds what a command's name means, asks the gate, and runs it.
func (sh *Shell) dispatch(c *call) int {
	var f *function
	var b builtinFunc
	for !c.replaces {
		name := c.argv[0]
		if !c.noFunction && (!sh.is(optPosix) || !isSpecialBuiltin(name)) {
			f = sh.functions.all[name]
		}
		if f != nil {
			break
		}
		if b = sh.builtinNamed(name); b == nil || !c.unwrap() {
			break
		}
		b = nil
	}
	kind, program := External, program{}
	switch {
	case f != nil:
		kind = Function
	case b != nil:
		kind = Builtin
	case c.onlyBuiltin && !c.replaces:
		kind, b = Builtin, notABuiltin
	default:
		if sh.collectStops(); sh.flow != flowOn {
			return sh.status
		}
		program = sh.findProgram(c)
		if c.name != "" {
			c.argv = append([]string{c.name}, c.argv[1:]...)
		}
	}
	permit, ok := sh.admit(kind, c.argv, program.absolute, c.plan)
	if !ok {
		return sh.status
	}
	c.undo, ok = sh.apply(c.plan)
	status := 1
	switch {
	case !ok:
		if kind == Builtin && sh.is(optPosix) && isSpecialBuiltin(c.argv[0]) && !c.noFunction {
			sh.leave(1)
		}
	case kind == Function:
		status = sh.callFunction(f, c.argv)
	case kind == External:
		status = sh.runProgram(c, program, &permit)
	default:
		sh.compounds = c.compounds
		if status = sh.callBuiltin(b, c.argv); c.argv[0] == "exec" && status == 0 {
			for _, u := range c.undo {
				u.old.release()
			}
			c.undo = nil
		}
	}
	sh.restore(c.undo)
	if sh.flow != flowOn {
		status = sh.status
	}
	if permit.Done != nil {
		permit.Done(status)
	}
	return status
}

// unwrap strips a leading command, builtin or exec with its options, so that the
// gate sees what will really run. It leaves any other use to those builtins.
func (c *call) unwrap() bool {
	name := c.argv[0]
	i := slices.Index([]string{"command", "builtin", "exec"}, name)
	if i < 0 {
		return false
	}
	flags, rest, problem := parseFlags(c.argv[1:], []string{"p", "", "cla:"}[i])
	if problem != "" || len(rest) == 0 {
		return false
	}
	if c.compounds != nil {
		shifted := map[int][]element{}
		for at, elements := range c.compounds {
			shifted[at-len(c.argv)+len(rest)] = elements
		}
		c.compounds = shifted
	}
	c.argv, c.noFunction, c.onlyBuiltin, c.replaces = rest, true, name == "builtin", name == "exec"
	if flags.has('p') {
		c.searchPath = standardPath
	}
	c.name, c.cleanEnv = flags.value('a'), flags.has('c')
	if flags.has('l') {
		if c.name == "" {
			c.name = rest[0][strings.LastIndexByte(rest[0], '/')+1:]
		}
		c.name = "-" + c.name
	}
	return true
}

func init() {
	define("builtin", func(sh *Shell, args []string) int { return sh.onlyFlags(args, "") })
	define("exec", func(sh *Shell, args []string) int { return sh.onlyFlags(args, "cla:") })
}

func (sh *Shell) onlyFlags(args []string, spec string) int {
	if _, _, ok := sh.flags(args, spec); !ok {
		return 2
	}
	return 0
}

func notABuiltin(sh *Shell, _ []string) int {
	sh.warn("builtin: %s: not a shell builtin", sh.builtin)
	return 1
}
