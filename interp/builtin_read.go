package interp

import (
	"cmp"
	"errors"
	"io"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"gshell/interp/quote"

	"golang.org/x/sys/unix"
	"mvdan.cc/sh/v3/syntax"
)

func init() {
	define("read", read)
	define("mapfile", mapfile)
	define("readarray", mapfile)
}

// inputFile is the descriptor that -u names.
func (sh *Shell) inputFile(flags flagSet) (f *file, ok bool) {
	if !flags.has('u') {
		return sh.fds.get(0), true
	}
	n, ok := parseInteger(flags.value('u'))
	if !ok || n < 0 {
		sh.fail(1, "%s: invalid file descriptor specification", flags.value('u'))
	} else if f = sh.fds.get(n); f == nil {
		sh.fail(1, "%d: invalid file descriptor: Bad file descriptor", n)
	}
	return f, f != nil
}

// countFlag reads an option's number, which may not be negative.
func (sh *Shell) countFlag(flags flagSet, letter byte, fallback int) (int, bool) {
	if !flags.has(letter) {
		return fallback, true
	}
	n, ok := parseInteger(flags.value(letter))
	if !ok || n < 0 {
		sh.fail(1, "%s: invalid number", flags.value(letter))
	}
	return n, ok && n >= 0
}

func delimiterOf(flags flagSet) byte {
	if flags.has('d') {
		return (flags.value('d') + "\x00")[0]
	}
	return '\n'
}

func read(sh *Shell, args []string) int {
	flags, names, ok := sh.flags(args, "ersa:d:i:n:N:p:t:u:")
	if !ok {
		return 2
	}
	f, ok := sh.inputFile(flags)
	most, okMost := sh.countFlag(flags, 'n', maxValue)
	most, okExact := sh.countFlag(flags, 'N', most)
	if !ok || !okMost || !okExact {
		return 1
	}
	r := sh.newByteReader(f)
	if flags.has('t') {
		seconds, err := strconv.ParseFloat(flags.value('t'), 64)
		if err != nil || seconds < 0 {
			return sh.fail(1, "%s: invalid timeout specification", flags.value('t'))
		}
		if seconds == 0 {
			return statusOf(readable(r.fd, 0))
		}
		r.deadline = time.Now().Add(time.Duration(seconds * float64(time.Second)))
	}
	if flags.has('p') || flags.has('s') || flags.has('d') || most < maxValue {
		defer sh.prepareTerminal(r.fd, flags, most < maxValue || flags.has('d'))()
	}
	line := r.record(flags, most)
	r.giveBack()
	status := 0
	switch {
	case r.err == nil:
	case errors.Is(r.err, errTimeout):
		status = 128 + int(unix.SIGALRM)
	case errors.Is(r.err, errInterrupted):
		return sh.status
	case errors.Is(r.err, io.EOF):
		status = 1
	default:
		return sh.fail(1, "read error: %s: %s", cmp.Or(flags.value('u'), "0"), describe(r.err))
	}
	return max(sh.distribute(line, flags, names), status)
}

// prepareTerminal shows the prompt and sets the modes that read's options ask for, if fd is a terminal.
func (sh *Shell) prepareTerminal(fd int, flags flagSet, byCharacter bool) (restore func()) {
	saved, err := unix.IoctlGetTermios(fd, getTermios)
	if err != nil {
		return func() {}
	}
	modes := *saved
	if flags.has('s') {
		modes.Lflag &^= unix.ECHO
	}
	if byCharacter {
		modes.Lflag &^= unix.ICANON
		modes.Cc[unix.VMIN], modes.Cc[unix.VTIME] = 1, 0
	}
	// A terminal that refuses the modes can still be read.
	_ = unix.IoctlSetTermios(fd, setTermios, &modes)
	sh.printError(flags.value('p'))
	return func() { _ = unix.IoctlSetTermios(fd, setTermios, saved) }
}

// An inputLine is what read has taken, without its backslashes.
type inputLine struct {
	text    string
	escaped []int // offsets of the bytes that had one
}

func (r *byteReader) record(flags flagSet, most int) (line inputLine) {
	delimiter, raw, exact := delimiterOf(flags), flags.has('r'), flags.has('N')
	text := make([]byte, 0, 64)
	for count, start := 0, 0; count < most; {
		c, ok := r.next()
		if !ok || c == delimiter && !exact {
			break
		}
		if c == '\\' && !raw {
			if c, ok = r.next(); !ok {
				break
			} else if c == '\n' {
				continue
			}
			line.escaped = append(line.escaped, len(text))
		}
		if c == 0 {
			continue
		}
		text = append(text, c)
		if most == maxValue || utf8.FullRune(text[start:]) || r.sh.characters(string(text[start:])) != utf8Mode {
			count, start = count+1, len(text)
		}
	}
	line.text = string(text)
	return line
}

func (sh *Shell) distribute(line inputLine, flags flagSet, names []string) int {
	s := lineSplitter{inputLine: line}
	if !flags.has('N') {
		s.ifs = sh.ifs()
	}
	if flags.has('a') {
		if !syntax.ValidName(flags.value('a')) {
			return sh.invalidName(flags.value('a'))
		}
		var fields []string
		for s.skipBlanks(); s.at < len(s.text); {
			fields = append(fields, s.field())
		}
		return statusOf(sh.setList(flags.value('a'), fields))
	}
	if len(names) == 0 {
		return statusOf(sh.set("REPLY", line.text))
	}
	s.skipBlanks()
	for i, name := range names {
		ref, ok := sh.parseReference(name)
		if !ok {
			return sh.invalidName(name)
		}
		take := s.field
		if i == len(names)-1 {
			take = s.rest
		}
		if !sh.assign(ref, take(), false) {
			return 1
		}
	}
	return 0
}

type lineSplitter struct {
	inputLine
	ifs separators
	at  int
}

// separator is the size of the unescaped separator at an offset, or 0.
func (s *lineSplitter) separator(at int) int {
	if at >= len(s.text) {
		return 0
	}
	_, size := s.ifs.mode.Next(s.text[at:])
	if _, escaped := slices.BinarySearch(s.escaped, at); escaped || !strings.Contains(s.ifs.set, s.text[at:at+size]) {
		return 0
	}
	return size
}

func (s *lineSplitter) blank(at int) bool { return s.separator(at) > 0 && isBlank(s.text[at]) }

func (s *lineSplitter) skipBlanks() {
	for s.blank(s.at) {
		s.at++
	}
}

func (s *lineSplitter) field() string {
	start := s.at
	for s.at < len(s.text) && s.separator(s.at) == 0 {
		_, size := s.ifs.mode.Next(s.text[s.at:])
		s.at += size
	}
	field := s.text[start:s.at]
	s.skipBlanks()
	s.at += s.separator(s.at)
	s.skipBlanks()
	return field
}

// rest is the last name's share: one field if only one is left, else everything but trailing blanks.
func (s *lineSplitter) rest() string {
	start := s.at
	if s.ifs.set == "" {
		return s.text[start:]
	}
	if field := s.field(); s.at == len(s.text) {
		return field
	}
	end := len(s.text)
	for end > start && s.blank(end-1) {
		end--
	}
	return s.text[start:end]
}

func mapfile(sh *Shell, args []string) int {
	flags, args, ok := sh.flags(args, "td:n:O:s:u:C:c:")
	if !ok {
		return 2
	}
	name := append(slices.Clip(args), "MAPFILE")[0]
	if !syntax.ValidName(name) {
		return sh.invalidName(name)
	}
	f, ok := sh.inputFile(flags)
	most, okMost := sh.countFlag(flags, 'n', 0)
	origin, okOrigin := sh.countFlag(flags, 'O', 0)
	skip, okSkip := sh.countFlag(flags, 's', 0)
	quantum, okQuantum := sh.countFlag(flags, 'c', 5000)
	if !ok || !okMost || !okOrigin || !okSkip || !okQuantum || quantum == 0 || !flags.has('O') && !sh.setList(name, nil) {
		return 1
	}
	r, delimiter := sh.newByteReader(f), delimiterOf(flags)
	r.seekable = r.seekable || most == 0 // all of it will be used, so reading ahead is safe
	defer r.giveBack()
	for n := -skip; (most == 0 || n < most) && sh.flow == flowOn; n++ {
		line := r.line(delimiter)
		if line == "" {
			break
		}
		if n < 0 {
			continue
		}
		if flags.has('t') {
			line = strings.TrimSuffix(line, string([]byte{delimiter}))
		}
		line, _, _ = strings.Cut(line, "\x00")
		index := strconv.Itoa(origin + n)
		if flags.has('C') && (n+1)%quantum == 0 {
			eval(sh, []string{"--", flags.value('C'), index, quote.Single(line)})
		}
		if !sh.assign(reference{name: name, subscript: index, indexed: true}, line, false) {
			return 1
		}
	}
	return 0
}
