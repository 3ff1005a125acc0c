package terminal

import (
	"bytes"
	"strconv"
	"strings"
	"unicode/utf8"
)

// A screen follows a program's output just far enough to put its picture back
// after a dialog.
//
// A program on the main screen is covered with the alternate one, which the
// terminal undoes exactly. A terminal has no third screen, so for a program on
// the alternate one the drawing since it went there is played again.
type screen struct {
	unfinished []byte // a sequence or character that the output ended in
	modes      map[int]bool
	region     string // the sequence that set the scrolling region
	keyboards  int    // modes pushed for kitty's keyboard protocol
	otherKeys  bool   // xterm's modifyOtherKeys

	alternate bool
	journal   []byte
	inexact   bool // the journal no longer gives the whole picture
}

const (
	journalLimit  = 1 << 20
	sequenceLimit = 4 << 10 // only images and clipboards are longer

	plainPen  = "\x1b[m\x1b(B\x0f\x1b]8;;\x1b\\" // no colour, line drawing or link
	cleanPage = plainPen + "\x1b[r\x1b[H\x1b[J"
)

func (s *screen) follow(output []byte) {
	if len(s.unfinished) > 0 {
		output, s.unfinished = append(s.unfinished, output...), nil
	}
	for len(output) > 0 {
		text := bytes.IndexByte(output, escape)
		if text < 0 {
			text = wholeCharacters(output)
		}
		s.note(output[:text])
		output = output[text:]
		if len(output) == 0 || output[0] != escape {
			break
		}
		n := sequenceLength(output)
		if n == 0 {
			break
		}
		s.note(output[:n])
		s.obey(output[:n])
		output = output[n:]
	}
	if len(output) > sequenceLimit {
		output = []byte{escape, output[1], output[len(output)-1]}
	}
	s.unfinished = bytes.Clone(output)
}

// wholeCharacters is the length of text less a character that is cut off at its end.
func wholeCharacters(text []byte) int {
	for i := len(text) - 1; i >= max(0, len(text)-utf8.UTFMax); i-- {
		if utf8.RuneStart(text[i]) && !utf8.FullRune(text[i:]) {
			return i
		}
	}
	return len(text)
}

func (s *screen) note(output []byte) {
	if !s.alternate {
		return
	}
	s.journal = append(s.journal, output...)
	if len(s.journal) > journalLimit {
		recent := s.journal[len(s.journal)-journalLimit/2:]
		recent = recent[max(0, bytes.IndexByte(recent, escape)):]
		s.journal, s.inexact = append(s.journal[:0], recent...), true
	}
}

func (s *screen) obey(sequence []byte) {
	c, ok := parseControl(sequence)
	switch {
	case string(sequence) == "\x1bc":
		*s = screen{}
	case !ok:
	case c.private == '?' && (c.final == 'h' || c.final == 'l'):
		for _, mode := range c.numbers() {
			s.setMode(mode, c.final == 'h')
		}
	case c.private == 0 && c.final == 'r':
		s.region = string(sequence)
	case c.private == '>' && c.final == 'u':
		s.keyboards++
	case c.private == '<' && c.final == 'u':
		s.keyboards = max(0, s.keyboards-max(1, c.numbers()[0]))
	case c.private == '>' && c.final == 'm':
		numbers := c.numbers()
		s.otherKeys = len(numbers) > 1 && numbers[0] == 4 && numbers[1] > 0
	}
}

func (s *screen) setMode(mode int, on bool) {
	if mode == alternateScreen || mode == 1047 || mode == 47 {
		if on != s.alternate {
			s.alternate, s.journal, s.inexact = on, s.journal[:0], false
		}
		return
	}
	if s.modes == nil {
		s.modes = map[int]bool{}
	}
	s.modes[mode] = on
}

func usually(mode int) bool { return mode == autoWrap || mode == cursorVisible }

func (s *screen) mode(mode int) bool {
	if on, set := s.modes[mode]; set {
		return on
	}
	return usually(mode)
}

// cover returns what gives a dialog an empty screen.
func (s *screen) cover() []byte {
	var out []byte
	if len(s.unfinished) > 0 {
		out = append(out, cancel)
	}
	out = append(out, setMode(synchronized, false)...)
	if !s.alternate {
		out = append(out, setMode(alternateScreen, true)...)
	}
	return append(out, cleanPage+setMode(autoWrap, true)+setMode(cursorVisible, true)...)
}

// uncover returns what brings the program's picture back.
func (s *screen) uncover() []byte {
	var out []byte
	if s.alternate {
		out = append(out, setMode(synchronized, true)+cleanPage...)
		out = append(appendDrawing(out, s.journal), setMode(synchronized, false)...)
	} else {
		out = append(out, s.region+setMode(alternateScreen, false)...)
	}
	for _, mode := range []int{autoWrap, cursorVisible, bracketedPaste} {
		out = append(out, setMode(mode, s.mode(mode))...)
	}
	return append(out, s.unfinished...)
}

// appendDrawing copies what draws, and leaves out what must not happen twice:
// queries, bells, notifications, writes to the clipboard.
func appendDrawing(out, journal []byte) []byte {
	for len(journal) > 0 {
		n := 1
		if journal[0] == escape {
			n = max(1, sequenceLength(journal))
		}
		if draws(journal[:n]) {
			out = append(out, journal[:n]...)
		}
		journal = journal[n:]
	}
	return out
}

func draws(piece []byte) bool {
	if len(piece) == 1 {
		return piece[0] >= ' ' || strings.IndexByte("\b\t\n\v\f\r\x0e\x0f", piece[0]) >= 0
	}
	c, ok := parseControl(piece)
	switch {
	case !ok:
		return strings.IndexByte("78DEM()#", piece[1]) >= 0 || bytes.HasPrefix(piece, []byte("\x1b]8;"))
	case c.private == '?':
		return string(c.parameters) == strconv.Itoa(autoWrap)
	}
	return c.private == 0 && strings.IndexByte("@ABCDEFGHIJKLMPSTXZ`abdefhlmrsu", c.final) >= 0
}

// tidy returns what undoes the modes that a program has left on, as when it is killed.
func (s *screen) tidy() []byte {
	var out []byte
	if len(s.unfinished) > 0 && s.unfinished[0] == escape {
		out = append(out, cancel)
	}
	if s.keyboards > 0 {
		out = append(out, "\x1b[<"+strconv.Itoa(s.keyboards)+"u"...)
	}
	if s.otherKeys {
		out = append(out, "\x1b[>4m"...)
	}
	if s.alternate {
		out = append(out, "\x1b[r"+setMode(alternateScreen, false)...)
	} else if len(s.region) > len("\x1b[r") {
		out = append(out, "\x1b7\x1b[r\x1b8"...)
	}
	const cursorKeys, focus = 1, 1004
	mouse := []int{1000, 1002, 1003, 1006}
	for _, mode := range append(mouse, cursorKeys, focus, autoWrap, cursorVisible, bracketedPaste, synchronized) {
		if s.mode(mode) != usually(mode) {
			out = append(out, setMode(mode, usually(mode))...)
		}
	}
	return out
}
