package terminal

import (
	"bytes"
	"strings"
	"testing"
)

func after(chunks ...string) *screen {
	s := new(screen)
	for _, chunk := range chunks {
		s.follow([]byte(chunk))
	}
	return s
}

func TestReplayDrawsAndDoesNothingElse(t *testing.T) {
	const drawing = "\x1b[2;3H\x1b[1;31mrød\x1b[K\r\n\x1b(0q\x1b]8;;x\x1b\\"
	const once = "\a\x1b[6n\x1b[c\x1b[?u\x1b[>1u\x1b[22t\x1b[?2026$p\x1b]52;c;eA==\a\x1b]11;?\x1b\\\x1bP+q54\x1b\\"
	s := after("before\x1b[?1049h" + once + drawing + once)
	if got := string(appendDrawing(nil, s.journal)); got != drawing {
		t.Errorf("replayed %q", got)
	}
}

func TestUnfinishedOutputIsSentAgain(t *testing.T) {
	for _, tail := range []string{"\x1b", "\x1b[3", "\x1b]0;tit", "\xe4\xb8"} {
		s := after("text" + tail)
		if s.cover()[0] != cancel || !bytes.HasSuffix(s.uncover(), []byte(tail)) {
			t.Errorf("%q: cover %q, uncover %q", tail, s.cover(), s.uncover())
		}
	}
}

func TestMemoryIsBounded(t *testing.T) {
	s := after("\x1b[?1049h")
	for range 1000 {
		s.follow(bytes.Repeat([]byte("\x1b[Hframe"), 500))
	}
	s.follow([]byte("\x1bP"))
	for range 100 {
		s.follow(make([]byte, 4096))
	}
	if len(s.journal) > journalLimit || len(s.unfinished) > sequenceLimit || !s.inexact {
		t.Errorf("journal %d, unfinished %d, inexact %t", len(s.journal), len(s.unfinished), s.inexact)
	}
}

func TestTidy(t *testing.T) {
	const on, off = "\x1b[?1049h\x1b[?1000;2004h\x1b[?25l\x1b[>1u", "\x1b[<u\x1b[?25h\x1b[?1000;2004l\x1b[?1049l"
	if got := after(on, off).tidy(); len(got) > 0 {
		t.Errorf("a program that tidied up is followed by %q", got)
	}
	for _, want := range []string{"\x1b[<1u", "\x1b[?1049l", "\x1b[?1000l", "\x1b[?2004l", "\x1b[?25h"} {
		if got := string(after(on).tidy()); !strings.Contains(got, want) {
			t.Errorf("no %q in %q", want, got)
		}
	}
}

func FuzzWhereOutputIsCutDoesNotMatter(f *testing.F) {
	sample := "\x1b[?1049h\x1b[2;9r中\x1b]8;;x\x1b\\\x1b[?25l\x1b[>1u\x1b[3"
	for cut := range len(sample) {
		f.Add(sample[:cut], sample[cut:])
	}
	f.Fuzz(func(t *testing.T, first, second string) {
		if len(first+second) > sequenceLimit {
			t.Skip()
		}
		cut, whole := after(first, second), after(first+second)
		if !bytes.Equal(cut.uncover(), whole.uncover()) || !bytes.Equal(cut.tidy(), whole.tidy()) {
			t.Errorf("cut: %q\nwhole: %q", cut.uncover(), whole.uncover())
		}
	})
}
