package interp

import (
	"strconv"
	"strings"

	"gshell/interp/quote"
)

// trace prints one line of set -x.
func (sh *Shell) trace(text string) {
	status, substStatus := sh.status, sh.substStatus
	if sh.flow != flowOn {
		return
	}
	sh.options[optXtrace] = false // PS4 may run commands
	prefix := sh.expandPrompt(sh.value("PS4"))
	sh.options[optXtrace] = true
	if sh.flow == flowOn || sh.flow == flowAbandon {
		sh.flow, sh.status, sh.substStatus = flowOn, status, substStatus
	}
	if prefix != "" {
		_, size := utf8Mode.Next(prefix)
		prefix = strings.Repeat(prefix[:size], sh.traceUp) + prefix
	}
	fd, err := strconv.Atoi(sh.value("BASH_XTRACEFD"))
	if err != nil || sh.fds.get(fd) == nil {
		fd = 2
	}
	_ = sh.write(fd, prefix+text+"\n") // a trace never fails its command
}

func (sh *Shell) traceCommand(argv []string, compounds map[int][]element) {
	if !sh.is(optXtrace) {
		return
	}
	words := make([]string, len(argv))
	for i, arg := range argv {
		if elements := compounds[i]; elements != nil {
			items := make([]string, len(elements))
			for j, e := range elements {
				if items[j] = quote.Single(e.value); e.keyed {
					items[j] = "[" + quote.Single(e.key) + "]=" + items[j]
				}
			}
			sh.trace(arg + "(" + strings.Join(items, " ") + ")")
			words[i] = strings.TrimRight(arg, "+=")
		} else if words[i] = quote.Word(arg); quote.HasSpecial(arg) {
			words[i] = quote.Single(arg)
		}
	}
	sh.trace(strings.Join(words, " "))
}

func (sh *Shell) traceAssignment(ref reference, operator, value string) {
	if !sh.is(optXtrace) {
		return
	}
	if quote.HasSpecial(value) {
		value = quote.Single(value)
	} else if value != "" {
		value = quote.Word(value)
	}
	sh.trace(ref.String() + operator + value)
}
