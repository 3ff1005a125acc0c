package interp

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

func init() {
	define("dirs", dirs)
	define("pushd", pushd)
	define("popd", popd)
}

func (sh *Shell) folderStack() []string {
	return append([]string{sh.folder.logical}, sh.folder.stack...)
}

func isStackIndex(text string) bool {
	return len(text) > 1 && (text[0] == '+' || text[0] == '-') && isNumber(text[1:])
}

// stackIndex resolves N, +N or -N.
func (sh *Shell) stackIndex(text string) (index int, ok bool) {
	index, err := strconv.Atoi(strings.TrimLeft(text, "+-"))
	if strings.HasPrefix(text, "-") {
		index = len(sh.folder.stack) - index
	}
	return index, err == nil && 0 <= index && index <= len(sh.folder.stack)
}

// stackArguments takes +N or -N out of the arguments before the options are read. index is -1 if there is none.
func (sh *Shell) stackArguments(args []string, spec string) (flags flagSet, index int, rest []string, status int) {
	index = -1
	if at := slices.IndexFunc(args, isStackIndex); at >= 0 {
		var ok bool
		if index, ok = sh.stackIndex(args[at]); !ok {
			return nil, 0, nil, sh.fail(1, "%s: directory stack index out of range", args[at])
		}
		args = slices.Delete(slices.Clone(args), at, at+1)
	}
	flags, rest, ok := sh.flags(args, spec)
	if !ok || len(rest) > 0 && sh.builtin != "pushd" {
		status = sh.usage(sh.builtin + " [-" + spec + "] [+N | -N]")
	}
	return flags, index, rest, status
}

func (sh *Shell) abbreviate(path string) string {
	if home := sh.value("HOME"); len(home) > 1 && (path == home || strings.HasPrefix(path, home+"/")) {
		return "~" + path[len(home):]
	}
	return path
}

func dirs(sh *Shell, args []string) int {
	flags, index, _, status := sh.stackArguments(args, "clpv")
	if status != 0 {
		return status
	}
	if flags.has('c') {
		sh.folder.stack = nil
		return 0
	}
	var entries []string
	for i, path := range sh.folderStack() {
		if !flags.has('l') {
			path = sh.abbreviate(path)
		}
		if flags.has('v') {
			path = fmt.Sprintf("%2d  %s", i, path)
		}
		if index < 0 || index == i {
			entries = append(entries, path)
		}
	}
	if flags.has('p') || flags.has('v') {
		return sh.print(joinLines(entries))
	}
	return sh.print(strings.Join(entries, " ") + "\n")
}

func pushd(sh *Shell, args []string) int {
	flags, index, args, status := sh.stackArguments(args, "n")
	stack := sh.folderStack()
	switch {
	case status != 0:
		return status
	case len(args) > 1:
		return sh.fail(1, "too many arguments")
	case index >= 0:
		stack = slices.Concat(stack[index:], stack[:index])
	case len(args) == 1 && flags.has('n'):
		stack = slices.Insert(stack, 1, args[0])
	case len(args) == 1 && args[0] == "-":
		stack = slices.Insert(stack, 0, sh.value("OLDPWD"))
	case len(args) == 1:
		stack = slices.Insert(stack, 0, sh.searchFolder(args[0]))
	case len(stack) == 1:
		return sh.fail(1, "no other directory")
	default:
		stack[0], stack[1] = stack[1], stack[0]
	}
	return sh.adoptStack(stack, !flags.has('n'))
}

func popd(sh *Shell, args []string) int {
	flags, index, _, status := sh.stackArguments(args, "n")
	if status != 0 {
		return status
	}
	if len(sh.folder.stack) == 0 {
		return sh.fail(1, "directory stack empty")
	}
	if index = max(index, 0); index == 0 && flags.has('n') {
		index = 1
	}
	return sh.adoptStack(slices.Delete(sh.folderStack(), index, index+1), index == 0)
}

func (sh *Shell) adoptStack(stack []string, move bool) int {
	if move && sh.changeFolder(stack[0], sh.is(optPhysical)) != 0 {
		return 1
	}
	sh.folder.stack = stack[1:]
	return dirs(sh, nil)
}
