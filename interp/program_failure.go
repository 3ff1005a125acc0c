package interp

import (
	"errors"
	"strings"

	"gshell/interp/quote"

	"golang.org/x/sys/unix"
)

func (sh *Shell) notFound(c *call, p program) int {
	if handler := sh.functions.all["command_not_found_handle"]; handler != nil && !c.replaces {
		sub := sh.subshell()
		delete(sub.functions.own(), "command_not_found_handle")
		defer sh.park()()
		sub.callFunction(handler, append([]string{"command_not_found_handle"}, c.argv...))
		return sub.finish()
	}
	name := p.name
	if quote.Unprintable(name) {
		name = quote.Always(name)
	}
	if !c.replaces {
		sh.warn("%s: command not found%s", name, encodingHint(p.name))
		return 127
	}
	if sh.warn("exec: %s: not found", name); !sh.survivesExec() {
		sh.leave(127)
	}
	return 127
}

const (
	byteOrderMark = "\uFEFF"
	crlfHint      = " (the text has Windows line endings; convert it with dos2unix)"
)

// encodingHint names the cause of an error that comes from how a script was saved.
func encodingHint(word string) string {
	switch {
	case strings.HasPrefix(word, byteOrderMark):
		return " (the text starts with a byte-order mark; save it without one)"
	case strings.HasSuffix(word, "\r"):
		return crlfHint
	}
	return ""
}

func (sh *Shell) cannotRun(p program, err error) int {
	switch {
	case errors.Is(err, unix.ENOENT) && sh.isFile(p.path):
		first, _, _ := strings.Cut(sh.head(p.path), "\n")
		sh.warn("%s: cannot execute: required file not found%s", p.path, encodingHint(first))
		return 127
	case errors.Is(err, unix.ENOEXEC):
		sh.warn("%s: cannot execute binary file: %s", p.path, describe(err))
	case sh.isFolder(p.path):
		sh.warn("%s: Is a directory", p.path)
	default:
		sh.warn("%s: %s%s", p.path, describe(err), encodingHint(p.path))
	}
	if errors.Is(err, unix.ENOENT) {
		return 127
	}
	return 126
}
