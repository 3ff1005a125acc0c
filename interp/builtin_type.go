package interp

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"gshell/interp/quote"
)

func init() {
	define("type", typeBuiltin)
	define("command", command)
	define("hash", hash)
	define("enable", enable)
	define("help", func(sh *Shell, args []string) int { return sh.runnerBuiltin(append([]string{"help"}, args...)...) })
}

var keywords = []string{
	"if", "then", "else", "elif", "fi", "case", "esac", "for", "select", "while", "until", "do", "done",
	"in", "function", "time", "{", "}", "!", "[[", "]]", "coproc",
}

// A meaning is one thing that a command's name could stand for.
type meaning struct {
	kind     string // as type -t says
	brief    string // as command -v says
	sentence string // as type says
}

// meanings lists what a name stands for, in the order in which the shell looks.
func (sh *Shell) meanings(name string, flags flagSet, path string) (found []meaning) {
	if !flags.has('P') {
		if value, ok := sh.aliases.all[name]; ok && sh.is(optExpandAliases) {
			found = append(found, meaning{"alias", "alias " + name + "=" + quote.Single(value), "aliased to `" + value + "'"})
		}
		if slices.Contains(keywords, name) {
			found = append(found, meaning{"keyword", name, "a shell keyword"})
		}
		if f := sh.functions.all[name]; f != nil && !flags.has('f') {
			found = append(found, meaning{kind: "function", brief: name})
		}
		if sh.builtinNamed(name) != nil && sh.is(optPosix) && isSpecialBuiltin(name) {
			found = append(found, meaning{"builtin", name, "a special shell builtin"})
		} else if sh.builtinNamed(name) != nil {
			found = append(found, meaning{"builtin", name, "a shell builtin"})
		}
	}
	h, hashed := sh.remembered(name)
	switch {
	case len(found) > 0 && !flags.has('a'):
		return found[:1]
	case strings.Contains(name, "/"):
		if sh.isExecutable(name) {
			found = append(found, meaning{"file", name, name})
		}
	case flags.has('a'):
		for file := range sh.candidates(name, path) {
			if sh.isExecutable(file) {
				found = append(found, meaning{"file", file, file})
			}
		}
	case hashed && path == h.search:
		found = append(found, meaning{"file", h.path, "hashed (" + h.path + ")"})
	default:
		if file := sh.search(name, path); file != "" {
			found = append(found, meaning{"file", file, file})
		}
	}
	return found
}

func (sh *Shell) explain(name string, m meaning) string {
	if m.kind == "function" {
		return name + " is a function\n" + sh.functions.all[name].listing(name) + "\n"
	}
	return name + " is " + m.sentence + "\n"
}

func typeBuiltin(sh *Shell, args []string) int {
	flags, args, ok := sh.flags(args, "afptP")
	if !ok {
		return 2
	}
	paths := flags.has('p') || flags.has('P')
	status := 0
	for _, name := range args {
		found := sh.meanings(name, flags, sh.value("PATH"))
		if len(found) == 0 {
			if status = 1; !paths && !flags.has('t') {
				sh.fail(1, "%s: not found", name)
			}
		}
		for _, m := range found {
			switch {
			case flags.has('t'):
				sh.print(m.kind + "\n")
			case !paths:
				sh.print(sh.explain(name, m))
			case m.kind == "file":
				sh.print(m.brief + "\n")
			}
		}
	}
	return status
}

// command is reached only for -v and -V, or an error: dispatch unwraps its other uses.
func command(sh *Shell, args []string) int {
	flags, args, ok := sh.flags(args, "pvV")
	if !ok {
		return 2
	}
	path := sh.value("PATH")
	if flags.has('p') {
		path = standardPath
	}
	status := statusOf(len(args) == 0)
	for _, name := range args {
		switch found := sh.meanings(name, nil, path); {
		case len(found) > 0 && flags.has('V'):
			status = sh.print(sh.explain(name, found[0]))
		case len(found) > 0:
			status = sh.print(found[0].brief + "\n")
		case flags.has('V'):
			sh.fail(1, "%s: not found", name)
		}
	}
	return status
}

func hash(sh *Shell, args []string) int {
	flags, args, ok := sh.flags(args, "dlp:rt")
	if !ok {
		return 2
	}
	if flags.has('r') {
		sh.hashed = shared[hashedProgram]{}
	} else if len(args) == 0 {
		return sh.listHashed(flags.has('l'))
	}
	status := 0
	for _, name := range args {
		h, known := sh.remembered(name)
		switch {
		case flags.has('p'):
			sh.hashed.own()[name] = hashedProgram{path: flags.value('p'), search: sh.value("PATH")}
		case flags.has('t') && known && len(args) > 1:
			sh.print(name + "\t" + h.path + "\n")
		case flags.has('t') && known:
			sh.print(h.path + "\n")
		case flags.has('t') || flags.has('d') && !known:
			status = sh.fail(1, "%s: not found", name)
		case strings.Contains(name, "/") || sh.builtinNamed(name) != nil || sh.functions.all[name] != nil:
		default:
			if delete(sh.hashed.own(), name); !flags.has('d') && !sh.isExecutable(sh.locateProgram(name, 0)) {
				status = sh.fail(1, "%s: not found", name)
			}
		}
	}
	return status
}

func (sh *Shell) listHashed(reusable bool) int {
	var lines []string
	for _, name := range sh.hashed.names() {
		if h, ok := sh.remembered(name); ok && reusable {
			lines = append(lines, "builtin hash -p "+quote.Word(h.path)+" "+quote.Word(name))
		} else if ok {
			lines = append(lines, fmt.Sprintf("%4d\t%s", h.hits, h.path))
		}
	}
	if reusable {
		return sh.print(joinLines(lines))
	}
	if len(lines) > 0 {
		lines = slices.Insert(lines, 0, "hits\tcommand")
	}
	return sh.print(cmp.Or(joinLines(lines), "hash: hash table empty\n"))
}

func builtinNames() []string { return slices.Sorted(maps.Keys(builtins)) }

func enable(sh *Shell, args []string) int {
	flags, args, ok := sh.flags(args, "anpsdf:")
	if !ok {
		return 2
	}
	if flags.has('f') || flags.has('d') {
		return sh.fail(1, "gshell does not support loadable builtins")
	}
	status := 0
	for _, name := range args {
		switch {
		case builtins[name] == nil:
			status = sh.fail(1, "%s: not a shell builtin", name)
		case flags.has('n'):
			sh.disabled.own()[name] = true
		default:
			delete(sh.disabled.own(), name)
		}
	}
	if len(args) > 0 {
		return status
	}
	var lines []string
	for _, name := range builtinNames() {
		switch off := sh.disabled.all[name]; {
		case flags.has('s') && !isSpecialBuiltin(name), !flags.has('a') && off != flags.has('n'):
		case off:
			lines = append(lines, "enable -n "+name)
		default:
			lines = append(lines, "enable "+name)
		}
	}
	return sh.print(joinLines(lines))
}
