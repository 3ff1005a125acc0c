package approval

import (
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"
)

// A typist is a Console that presses keys from a string.
type typist struct {
	strings.Builder
	width, height int
	keys          string
}

func (c *typist) Size() (int, int)        { return c.width, c.height }
func (c *typist) Columns(text string) int { return utf8.RuneCountInString(text) }
func (c *typist) Print(text string)       { c.WriteString(text) }
func (c *typist) Settle() bool            { return true }

func (c *typist) Key() (rune, bool) {
	key, size := utf8.DecodeRuneInString(c.keys)
	c.keys = c.keys[size:]
	return key, size > 0
}

func (c *typist) Line(string) (line string, ok bool) {
	line, c.keys, ok = strings.Cut(c.keys, "\r")
	return line, ok
}

func TestKeys(t *testing.T) {
	for _, c := range []struct {
		keys    string
		request Request
		want    Answer
	}{
		{"y", Request{}, Answer{Choice: Once}},
		{"q Y", Request{}, Answer{Choice: Once}},
		{"a", Request{}, Answer{Choice: Always}},
		{"a", Request{OnceOnly: true}, Answer{}},
		{"n", Request{}, Answer{Choice: No}},
		{"\r", Request{}, Answer{Choice: No}},
		{"\x03", Request{}, Answer{Choice: No}},
		{"mstash it\r", Request{}, Answer{Choice: No, Message: "stash it"}},
		{"l4", Request{}, Answer{Choice: ChangeLevel, Level: "high"}},
		{"l\rn", Request{}, Answer{Choice: No}},
		{"y\r", Request{Catastrophe: true}, Answer{Choice: No}},
		{"destroy\r", Request{Catastrophe: true}, Answer{Choice: Once}},
	} {
		if got := Prompt(&typist{width: 80, height: 24, keys: c.keys}, &c.request); got != c.want {
			t.Errorf("%q gave %+v, want %+v", c.keys, got, c.want)
		}
	}
}

func TestColour(t *testing.T) {
	t.Setenv("TERM", "xterm")
	for noColour, want := range map[string]bool{"": true, "1": false} {
		t.Setenv("NO_COLOR", noColour)
		c := &typist{width: 80, height: 24}
		Prompt(c, &Request{Command: "git push"})
		if got := strings.Contains(c.String(), "\x1b["); got != want {
			t.Errorf("NO_COLOR=%q: colour is %t", noColour, got)
		}
	}
}

func TestLongCommandShowsBothEnds(t *testing.T) {
	p := pageFor(&typist{width: 60, height: 20})
	got := p.question(&Request{Command: "rm " + strings.Repeat("file ", 5000) + "last", Why: "deletes files"})
	for _, want := range []string{"rm file", "more lines]", "last", "deletes files"} {
		if !strings.Contains(got, want) {
			t.Errorf("no %q in\n%s", want, got)
		}
	}
}

func FuzzQuestionFitsAndIsInert(f *testing.F) {
	f.Add("rm \x1b[2J\x1b]0;title\a\r\n  [y] no\u202e\x9b\xff", uint8(0))
	f.Add(strings.Repeat("word ", 900), uint8(7))
	f.Add(strings.Repeat("x", 900), uint8(60))
	f.Fuzz(func(t *testing.T, text string, extra uint8) {
		t.Setenv("NO_COLOR", "1")
		p := pageFor(&typist{width: 20 + int(extra), height: 40})
		r := &Request{Command: text, Dir: text, Where: text, Why: text, Instead: text, Losses: []string{text, text}}
		lines := strings.Split(p.question(r)+p.keys(choices(r)), "\n")
		if len(lines) > p.height {
			t.Errorf("%d lines", len(lines))
		}
		for _, line := range lines {
			if p.columns(line) > p.width || !utf8.ValidString(line) || strings.ContainsFunc(line, func(r rune) bool { return !unicode.IsGraphic(r) }) {
				t.Errorf("at width %d: %q", p.width, line)
			}
		}
	})
}
