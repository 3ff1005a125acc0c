package interp

import (
	"errors"
	"io"
	"slices"
	"strings"

	"gshell/interp/quote"

	"golang.org/x/sys/unix"
	"golang.org/x/term"
)

// A lineEditor reads what is typed at the prompt.
type lineEditor struct {
	sh         *Shell
	atKeyboard bool

	input     *byteReader
	terminal  *term.Terminal
	cancelled bool
}

const ctrlC = 3

// read returns a line with its newline, or "" at the end of input and after Ctrl-C.
func (e *lineEditor) read(prompt string) string {
	sh := e.sh
	e.input = sh.newByteReader(sh.fds.get(0))
	modes, err := unix.IoctlGetTermios(e.input.fd, getTermios)
	e.atKeyboard = err == nil
	if e.atKeyboard {
		e.input.seekable = false
	}
	// A harness that turns echo off, or has no terminal to speak of, expects none of the editor's output.
	if e.atKeyboard && modes.Lflag&unix.ECHO != 0 && sh.value("TERM") != "dumb" && (sh.is(optEmacs) || sh.is(optVi)) {
		if saved, err := term.MakeRaw(e.input.fd); err == nil {
			defer func() { _ = term.Restore(e.input.fd, saved) }() // the terminal may have gone
			return e.edit(prompt)
		}
	}
	sh.printError(prompt)
	defer e.input.giveBack()
	line := e.input.line('\n')
	if sh.flow == flowInterrupt {
		sh.printError("\n")
		return ""
	}
	return line
}

func (e *lineEditor) edit(prompt string) string {
	sh := e.sh
	// The editor redraws its prompt, so it gets only the last line, without a window title.
	cut := strings.LastIndexAny(prompt, "\n\a") + 1
	sh.printError(strings.ReplaceAll(prompt[:cut], "\n", "\r\n"))
	e.terminal, e.cancelled = term.NewTerminal(e, prompt[cut:]), false
	e.terminal.History, e.terminal.AutoCompleteCallback = &sh.proc.history, e.complete
	if width, height, err := term.GetSize(e.input.fd); err == nil && width > 0 {
		_ = e.terminal.SetSize(width, height) // nothing is drawn yet
	}
	line, err := e.terminal.ReadLine()
	switch {
	case e.cancelled:
		sh.printError("^C\r\n")
		sh.flow, sh.status = flowInterrupt, 128+int(unix.SIGINT)
	case err == nil || errors.Is(err, term.ErrPasteIndicator):
		return line + "\n"
	default:
		sh.printError("\r\n")
	}
	return ""
}

// Read hands the editor one byte at a time, so that keys typed ahead stay for the command.
func (e *lineEditor) Read(p []byte) (int, error) {
	c, ok := e.input.next()
	if e.cancelled = ok && c == ctrlC; !ok || e.cancelled {
		return 0, io.EOF
	}
	if p[0] = c; c == '\n' {
		p[0] = '\r'
	}
	return 1, nil
}

func (e *lineEditor) Write(p []byte) (int, error) { return len(p), e.sh.write(2, string(p)) }

// complete extends the word before the cursor to what its completions share, and else lists them.
func (e *lineEditor) complete(line string, cursor int, key rune) (string, int, bool) {
	if key != '\t' {
		return "", 0, false
	}
	sh := e.sh
	start := cursor
	for start > 0 && (strings.IndexByte(" \t;|&()<>=", line[start-1]) < 0 || start > 1 && line[start-2] == '\\') {
		start--
	}
	prefix, before := strings.ReplaceAll(line[start:cursor], `\`, ""), strings.TrimRight(line[:start], " \t")
	action := "file"
	if (before == "" || strings.ContainsAny(before[len(before)-1:], ";|&(")) && !strings.Contains(prefix, "/") {
		action = "command"
	}
	words, _ := sh.completions(action, prefix)
	slices.Sort(words)
	if words = slices.DeleteFunc(slices.Compact(words), quote.Unprintable); len(words) == 0 {
		return line, cursor, true
	}
	common := words[0]
	for !strings.HasPrefix(words[len(words)-1], common) || quote.Unprintable(common) {
		common = common[:len(common)-1]
	}
	added := ""
	if common != prefix {
		added = quote.Backslash(common[len(prefix):])
	}
	switch path := strings.Replace(common, "~/", sh.home("")+"/", 1); {
	case len(words) == 1 && action == "file" && sh.isFolder(path):
		added += "/"
	case len(words) == 1:
		added += " "
	case added == "":
		_, _ = e.terminal.Write([]byte(strings.Join(words[:min(len(words), maxListed)], "  ") + "\n"))
	}
	return line[:cursor] + added + line[cursor:], cursor + len(added), true
}

const maxListed = 200
