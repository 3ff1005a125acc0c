package scan

import (
	"maps"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"
)

const builtins Words = `. : [ alias bg bind break builtin caller cd command compgen complete compopt continue
	declare dirs disown echo enable eval exec exit export false fc fg getopts hash help history jobs kill let
	local logout mapfile popd printf pushd pwd read readarray readonly return set shift shopt source suspend
	test times trap true type typeset ulimit umask unalias unset wait`

// Beyond this many variables the reader gives up on them, to stay linear in the text's length.
const maxVariables = 200

func (r *reader) variable(name string) (value string, set bool) {
	if value, ok := r.variables[name]; ok {
		return value, true
	}
	if n, err := strconv.Atoi(name); err == nil && len(r.start.Args) > 0 {
		if n >= 0 && n < len(r.start.Args) {
			return r.start.Args[n], true
		}
		return "", false
	}
	const changing Words = "RANDOM SRANDOM SECONDS LINENO OLDPWD BASHPID PPID REPLY OPTARG BASH_SOURCE BASH_REMATCH _"
	switch {
	case name == "PWD":
		return r.dir, true
	case name == "IFS" || strings.HasPrefix(name, "HOME "): // expand's way of asking about ~user
		return "", false
	case r.start.Getenv == nil, r.forgotten && name != "HOME", changing.Has(name), !syntax.ValidName(name):
		return Unknown, true
	}
	return r.start.Getenv(name)
}

func (r *reader) set(name, value string) {
	if len(r.variables) >= maxVariables {
		r.variables, r.forgotten = map[string]string{}, true
	}
	r.variables = maps.Clone(r.variables)
	r.variables[name] = value
}

// forget accounts for code that has not been read, which may have changed anything.
func (r *reader) forget() {
	home, moved := r.variables["HOME"]
	r.dir, r.variables, r.forgotten = Unknown, map[string]string{}, true
	if moved {
		r.variables["HOME"] = home
	}
}

func (r *reader) assign(assign *syntax.Assign, at context) {
	if assign.Name == nil || assign.Naked {
		r.opaque(assign, at)
		if assign.Value != nil && assign.Value.Lit() == "" { // as in export $(cat .env)
			dir := r.dir
			r.forget()
			r.dir = dir
		}
		return
	}
	name, value := assign.Name.Value, ""
	switch {
	case assign.Array != nil || assign.Index != nil || assign.Append:
		r.opaque(assign, at)
		value = Unknown
	case assign.Value != nil:
		value = r.text(expand.AssignValue, assign.Value, at)
	}
	r.set(name, value)
}

// builtin follows what a builtin does to the shell's state.
func (r *reader) builtin(argv []string) {
	args := Grammar{}.Parse(argv[1:])
	switch argv[0] {
	case "cd", "pushd":
		r.changeDir(args.Operand(0))
	case "popd":
		r.dir = Unknown
	case "exit", "return", "logout":
		r.mayBeOver = true
	case "exec":
		r.mayBeOver = r.mayBeOver || len(argv) > 1
	case "eval", "source", ".":
		r.forget()
	case "command", "builtin":
		if len(argv) > 1 && builtins.Has(argv[1]) {
			r.builtin(argv[1:])
		}
	case "shift", "set":
		if argv[0] == "shift" || args.Dashes >= 0 {
			r.start.Args = nil
		}
	case "alias":
		for _, definition := range args.Operands {
			name, _, _ := strings.Cut(definition, "=")
			r.functions[name] = true
		}
	case "read", "unset", "mapfile", "readarray", "getopts", "printf":
		for _, name := range args.Operands {
			if syntax.ValidName(name) && (argv[0] != "printf" || args.Has("-v")) {
				r.set(name, Unknown)
			}
		}
	}
}

func (r *reader) changeDir(to string) {
	if to == "" {
		to, _ = r.variable("HOME")
	}
	dir := (&Command{Dir: r.dir}).Abs(to)
	if to == "-" || to == "" || !Known(dir) {
		r.dir = Unknown
		return
	}
	r.dir = filepath.Clean(dir)
	if real, err := filepath.EvalSymlinks(r.dir); err == nil {
		r.dir = real
	} else if !os.IsNotExist(err) { // a missing folder may be made by an earlier command
		r.dir = Unknown
	}
}
