package interp

import (
	"slices"
	"strconv"
	"strings"
)

// A builtinFunc gets its arguments without its name, and returns its status.
type builtinFunc func(sh *Shell, args []string) int

var builtins = make(map[string]builtinFunc, 64)

// define adds a builtin. Each family's file calls it from init.
func define(name string, run builtinFunc) { builtins[name] = run }

func (sh *Shell) builtinNamed(name string) builtinFunc {
	if sh.disabled.all[name] {
		return nil
	}
	return builtins[name]
}

func (sh *Shell) callBuiltin(run builtinFunc, argv []string) int {
	outer := sh.builtin
	sh.builtin = argv[0]
	status := run(sh, argv[1:])
	if sh.builtin = outer; sh.writeFailed {
		sh.writeFailed, status = false, max(status, 1)
	}
	return status
}

func isSpecialBuiltin(name string) bool {
	switch name {
	case ":", ".", "source", "break", "continue", "eval", "exec", "exit", "export", "readonly", "return", "set", "shift", "times", "trap", "unset":
		return true
	}
	return false
}

// flagSet holds a builtin's options, in the order given.
type flagSet []flag

type flag struct {
	letter byte
	plus   bool // it was given with + in place of -
	value  string
}

func (fs flagSet) has(letter byte) bool {
	return slices.ContainsFunc(fs, func(f flag) bool { return f.letter == letter && !f.plus })
}

func (fs flagSet) value(letter byte) (value string) {
	for _, f := range fs {
		if f.letter == letter {
			value = f.value
		}
	}
	return value
}

// parseFlags reads options like getopt. A spec that starts with + also accepts options that do.
func parseFlags(args []string, spec string) (flags flagSet, rest []string, problem string) {
	for len(args) > 0 && len(args[0]) > 1 && (args[0][0] == '-' || args[0][0] == '+' && strings.HasPrefix(spec, "+")) {
		word := args[0]
		if args = args[1:]; word == "--" {
			break
		}
		for i := 1; i < len(word); i++ {
			f := flag{letter: word[i], plus: word[0] == '+'}
			at := strings.IndexByte(spec, f.letter)
			switch {
			case at < 0 || f.letter == ':' || f.letter == '+':
				return nil, nil, word[:1] + word[i:i+1] + ": invalid option"
			case !strings.HasPrefix(spec[at+1:], ":"):
			case i+1 < len(word):
				f.value, i = word[i+1:], len(word)
			case len(args) == 0:
				return nil, nil, "-" + word[i:] + ": option requires an argument"
			default:
				f.value, args = args[0], args[1:]
			}
			flags = append(flags, f)
		}
	}
	return flags, args, ""
}

func (sh *Shell) flags(args []string, spec string) (flags flagSet, rest []string, ok bool) {
	flags, rest, problem := parseFlags(args, spec)
	if problem != "" {
		sh.fail(2, "%s", problem)
	}
	return flags, rest, problem == ""
}

func (sh *Shell) usage(synopsis string) int {
	sh.printError(sh.builtin + ": usage: " + synopsis + "\n")
	return 2
}

func (sh *Shell) invalidName(name string) int {
	return sh.fail(1, "`%s': not a valid identifier", name)
}

func skipDashes(args []string) []string {
	if len(args) > 0 && args[0] == "--" {
		return args[1:]
	}
	return args
}

// parseInteger reads a decimal number as builtins do, with blanks around it.
func parseInteger(text string) (int, bool) {
	n, err := strconv.Atoi(strings.Trim(text, " \t\n"))
	return n, err == nil
}

func joinLines(lines []string) string {
	if len(lines) == 0 {
		return ""
	}
	return strings.Join(lines, "\n") + "\n"
}
