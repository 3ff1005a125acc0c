package terminal

import (
	"context"
	"strings"
	"time"
	"unicode"

	"golang.org/x/term"
)

// A Dialog is the use of a terminal for one question. Its readers return false
// once its context is done or the terminal has gone.
type Dialog struct {
	terminal *Terminal
	ctx      context.Context
	pass     func([]byte) // takes input that was not meant for the dialog
	input    []byte
	pasting  bool
}

const (
	tick = 50 * time.Millisecond
	// reactionTime is shorter than anyone needs to notice a question and read it.
	reactionTime = 400 * time.Millisecond
)

// Size returns the terminal's columns and rows.
func (d *Dialog) Size() (width, height int) {
	width, height, err := term.GetSize(d.terminal.fd)
	if err != nil || width == 0 || height == 0 {
		return 80, 24
	}
	return width, height
}

// Print writes text as it is, so the caller must have made it printable.
func (d *Dialog) Print(text string) {
	d.terminal.write([]byte(strings.ReplaceAll(text, "\n", "\r\n")))
}

// Settle waits until the keyboard has been still for a moment. What is typed
// until then was meant for something else, and is passed on.
func (d *Dialog) Settle() bool {
	for still := time.Now().Add(reactionTime); ; {
		e, err := d.next()
		switch {
		case err != nil:
			return false
		case e.raw == nil && time.Now().After(still):
			d.Print(setMode(bracketedPaste, true))
			return true
		case e.raw != nil && e.kind != pointer:
			d.pass(e.raw)
			still = time.Now().Add(reactionTime)
		}
	}
}

// Key waits for one key. Pasted text holds none.
func (d *Dialog) Key() (rune, bool) {
	for {
		key, ok := d.character()
		if !ok || !d.pasting {
			return key, ok
		}
	}
}

// Line reads a line after a prompt, and returns false if the person backs out.
func (d *Dialog) Line(prompt string) (string, bool) {
	var line []rune
	for {
		// Only the end is shown, in a space that even wide characters cannot overflow.
		width, _ := d.Size()
		shown := line
		for room := max(2, width-len(prompt)-1); Width(string(shown)) > room; {
			shown = shown[max(1, len(shown)-room):]
		}
		d.Print("\r" + prompt + string(shown) + "\x1b[K")
		key, ok := d.character()
		switch {
		case !ok:
			return "", false
		case unicode.IsGraphic(key):
			line = append(line, key)
		case d.pasting:
			line = append(line, ' ')
		case key == Enter:
			d.Print("\n")
			return string(line), true
		case key == Escape || key == Interrupt || key == EndOfFile:
			d.Print("\n")
			return "", false
		case key == backspace || key == '\b':
			line = line[:max(0, len(line)-1)]
		case key == eraseLine:
			line = nil
		}
	}
}

func (d *Dialog) character() (rune, bool) {
	for {
		e, err := d.next()
		switch {
		case err != nil:
			return 0, false
		case e.raw == nil:
		case e.kind == keyPress && e.key == '\n':
			return Enter, true
		case e.kind == keyPress:
			return e.key, true
		case e.kind == pasteStart || e.kind == pasteEnd:
			d.pasting = e.kind == pasteStart
		case e.kind == report:
			d.pass(e.raw)
		}
	}
}

// next returns an event, or an empty one after a tick without any.
func (d *Dialog) next() (event, error) {
	for d.ctx.Err() == nil {
		if e := decode(d.input); e.raw != nil {
			d.input = d.input[len(e.raw):]
			return e, nil
		}
		var chunk [1024]byte
		n, err := d.terminal.read(chunk[:], tick)
		if n > 0 {
			d.input = append(d.input, chunk[:n]...)
			continue
		}
		// Silence ends a sequence: it was Escape, or a key with Alt.
		e := event{kind: otherKey, raw: d.input}
		switch string(d.input) {
		case "":
			e.raw = nil
		case "\x1b":
			e.kind, e.key = keyPress, Escape
		}
		d.input = nil
		return e, err
	}
	return event{}, d.ctx.Err()
}

// Columns is Width, for callers that know only the Dialog.
func (*Dialog) Columns(text string) int { return Width(text) }
