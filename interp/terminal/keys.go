package terminal

import (
	"bytes"
	"unicode"
	"unicode/utf8"
)

// Keys that are not letters.
const (
	Enter     = '\r'
	Escape    = escape
	Interrupt = 'C' - '@'
	EndOfFile = 'D' - '@'
	backspace = 0x7f
	eraseLine = 'U' - '@'
)

// An event is one thing that a terminal sends.
type event struct {
	kind eventKind
	key  rune
	raw  []byte
}

type eventKind uint8

const (
	keyPress eventKind = iota
	otherKey           // an arrow, a key with Alt, a key's release
	pointer
	report // an answer to a program's query, or a change of focus
	pasteStart
	pasteEnd
)

// decode returns the first event in input, with no raw bytes if it is not all there yet.
func decode(input []byte) event {
	if len(input) == 0 || !utf8.FullRune(input) {
		return event{}
	}
	if input[0] != escape {
		key, n := utf8.DecodeRune(input)
		return event{keyPress, key, input[:n]}
	}
	n := sequenceLength(input)
	// In these two, bytes that could pass for letters follow the final one.
	for prefix, length := range map[string]int{"\x1b[M": 6, "\x1bO": 3} {
		if bytes.HasPrefix(input, []byte(prefix)) {
			n = length
		}
	}
	if n == 0 || n > len(input) {
		return event{}
	}
	kind, key := classify(input[:n])
	return event{kind, key, input[:n]}
}

func classify(sequence []byte) (eventKind, rune) {
	c, ok := parseControl(sequence)
	switch {
	case len(sequence) == 1:
		return keyPress, Escape
	case bytes.HasPrefix(sequence, []byte("\x1b[M")), c.private == '<':
		return pointer, 0
	case !ok && bytes.IndexByte([]byte("]P_"), sequence[1]) >= 0:
		return report, 0
	case !ok:
		return otherKey, 0
	case c.private != 0 || bytes.IndexByte([]byte("IORnty"), c.final) >= 0:
		return report, 0
	}
	n := append(c.numbers(), 0, 0)
	switch {
	case c.final == '~' && n[0] == 200:
		return pasteStart, 0
	case c.final == '~' && n[0] == 201:
		return pasteEnd, 0
	case c.final == '~' && n[0] == 27: // xterm's modifyOtherKeys
		return modified(rune(n[2]), n[1])
	case c.final == 'u' && !bytes.Contains(c.parameters, []byte(":3")): // kitty's protocol, but for a release
		return modified(rune(n[0]), n[1])
	}
	return otherKey, 0
}

// modified reads a key in the encodings that a program may have turned on.
func modified(key rune, modifiers int) (eventKind, rune) {
	const shift, ctrl, locks = 1, 4, 64 | 128
	held := max(0, modifiers-1) &^ locks
	switch {
	case unicode.Is(unicode.Co, key): // kitty's codes for Shift itself and the like
	case held == 0:
		return keyPress, key
	case held == shift:
		return keyPress, unicode.ToUpper(key)
	case held == ctrl && 'a' <= key && key <= 'z':
		return keyPress, key - 'a' + 1
	}
	return otherKey, 0
}
