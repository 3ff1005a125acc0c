package terminal

import (
	"bytes"
	"strconv"
)

const (
	bell   = 0x07
	cancel = 0x18 // abandons an escape sequence
	escape = 0x1b
)

// sequenceLength measures the escape sequence at the start of b, by the grammar
// of ECMA-48. It returns 0 if b ends before the sequence does.
func sequenceLength(b []byte) int {
	if len(b) < 2 {
		return 0
	}
	switch b[1] {
	case '[':
		return throughFinal(b, 2, '@')
	case ']', 'P', 'X', '^', '_':
		return throughTerminator(b)
	}
	return throughFinal(b, 1, '0')
}

func throughFinal(b []byte, start int, firstFinal byte) int {
	for i := start; i < len(b); i++ {
		switch c := b[i]; {
		case c < ' ' || c > '~':
			return i // cut short
		case c >= firstFinal:
			return i + 1
		}
	}
	return 0
}

func throughTerminator(b []byte) int {
	for i := 2; i < len(b); i++ {
		switch c := b[i]; {
		case c == cancel, c == bell && b[1] == ']':
			return i + 1
		case c != escape || i+1 == len(b):
		case b[i+1] == '\\':
			return i + 2
		default:
			return i
		}
	}
	return 0
}

// A control is a sequence that starts with ESC [.
type control struct {
	private    byte // one of < = > ?, or 0
	parameters []byte
	final      byte
}

func parseControl(sequence []byte) (c control, ok bool) {
	if len(sequence) < 3 || sequence[1] != '[' {
		return c, false
	}
	c.parameters, c.final = sequence[2:len(sequence)-1], sequence[len(sequence)-1]
	if len(c.parameters) > 0 && c.parameters[0] >= '<' {
		c.private, c.parameters = c.parameters[0], c.parameters[1:]
	}
	return c, c.final >= '@'
}

// numbers returns the parameters without their sub-parameters. A missing one is 0.
func (c control) numbers() []int {
	var numbers []int
	for parameter := range bytes.SplitSeq(c.parameters, []byte(";")) {
		parameter, _, _ = bytes.Cut(parameter, []byte(":"))
		n, _ := strconv.Atoi(string(parameter))
		numbers = append(numbers, n)
	}
	return numbers
}

// Private modes, as xterm numbers them.
const (
	autoWrap        = 7
	cursorVisible   = 25
	alternateScreen = 1049
	bracketedPaste  = 2004
	synchronized    = 2026
)

func setMode(mode int, on bool) string {
	if on {
		return "\x1b[?" + strconv.Itoa(mode) + "h"
	}
	return "\x1b[?" + strconv.Itoa(mode) + "l"
}
