package interp

import (
	"errors"
	"io"
	"slices"
	"strconv"
	"strings"

	"gshell/interp/parse"

	"golang.org/x/sys/unix"
)

func (sh *Shell) becomeInteractive(inv *invocation) {
	for _, o := range []option{optExpandAliases, optHistory, optEmacs} {
		sh.options[o] = true
	}
	sh.options[optEmacs] = !inv.noEditing && !sh.is(optVi)
	for name, value := range map[string]string{"PS1": `\s-\v\$ `, "PS2": "> ", "HISTFILE": sh.home("") + "/.gshell_history"} {
		if _, set := sh.get(name); !set {
			sh.set(name, value)
		}
	}
	sh.proc.watchSignals()
	sh.takeTerminal()
}

// converse reads, runs and records one command line after another.
func (sh *Shell) converse() {
	sh.loadHistory()
	var typed strings.Builder
	editor := &lineEditor{sh: sh}
	r := parse.Reader{Source: func(continued bool) string {
		line := editor.read(sh.prompt(continued))
		typed.WriteString(line)
		return line
	}}
	for sh.flow != flowExit {
		sh.flow = flowOn
		sh.beginLine()
		typed.Reset()
		if !r.Pending() {
			sh.reportJobs()
			sh.runPromptCommands()
		}
		if sh.flow == flowExit {
			return
		}
		chunk, err := sh.next(&r)
		text := strings.TrimRight(typed.String(), "\n")
		switch {
		case sh.flow != flowOn: // Ctrl-C, or a trap that left
			r = parse.Reader{Source: r.Source, Line: r.Line}
		case errors.Is(err, io.EOF) && editor.atKeyboard && sh.is(optIgnoreeof):
			sh.printError("Use \"exit\" to leave the shell.\n")
		case errors.Is(err, io.EOF):
			sh.printError("exit\n")
			return
		case err != nil:
			sh.addHistory(text)
			sh.syntaxError(err, "")
		case len(chunk.Stmts) > 0:
			sh.addHistory(text)
			sh.printError(sh.expandPrompt(sh.value("PS0")))
			if sh.runLine(text, chunk); sh.flow == flowInterrupt {
				sh.printError("\n")
			}
		}
	}
}

func (sh *Shell) prompt(continued bool) string {
	name := "PS1"
	if continued {
		name = "PS2"
	}
	status := sh.status
	text := sh.expandPrompt(sh.value(name))
	sh.carryOn(status)
	return text
}

// carryOn goes on after an error or a stop in the prompt's own commands.
func (sh *Shell) carryOn(status int) {
	if sh.flow != flowExit {
		sh.flow, sh.status = flowOn, status
		sh.beginLine()
	}
}

func (sh *Shell) runPromptCommands() {
	status, pipeStatus, last := sh.status, slices.Clone(sh.pipeStatus), sh.lastArgument
	if size, err := unix.IoctlGetWinsize(2, unix.TIOCGWINSZ); err == nil && size.Col > 0 {
		sh.set("COLUMNS", strconv.Itoa(int(size.Col)))
		sh.set("LINES", strconv.Itoa(int(size.Row)))
	}
	for _, text := range slices.Clone(sh.lookup("PROMPT_COMMAND").values()) {
		sh.interpretText(text, 1, "PROMPT_COMMAND: ")
		sh.carryOn(status)
		sh.pipeStatus, sh.lastArgument = slices.Clone(pipeStatus), last
	}
}
