package approval

import (
	"strings"
	"unicode"

	"gshell/guard/settings"
)

// A Console is a person's terminal for the length of one question.
// Its readers return false when the question is over.
type Console interface {
	Size() (width, height int)
	Columns(text string) int
	Print(text string)
	Settle() bool // waits out what was being typed for something else
	Key() (rune, bool)
	Line(prompt string) (string, bool)
}

// catastropheWord is long enough that no reflex types it.
const catastropheWord = "destroy"

// Prompt shows a request and returns the person's answer, which is the zero
// Answer if the question ends first.
func Prompt(c Console, r *Request) Answer {
	p := pageFor(c)
	c.Print(p.question(r))
	var answer Answer
	switch {
	case !c.Settle():
	case r.Catastrophe:
		answer = confirm(c, p)
	default:
		answer = choose(c, p, r)
	}
	c.Print("\n" + p.paragraph(outcome(answer)) + "\n")
	return answer
}

func outcome(a Answer) string {
	switch a.Choice {
	case Once:
		return "Allowed once."
	case Always:
		return "Allowed for this session."
	case No:
		return "Refused."
	case ChangeLevel:
		return "The level is now " + a.Level + "."
	}
	return "The question is over."
}

func confirm(c Console, p page) Answer {
	c.Print(p.paragraph("This cannot be undone. Type " + catastropheWord + " to run it."))
	if word, _ := c.Line("  > "); strings.TrimSpace(word) == catastropheWord {
		return Answer{Choice: Once}
	}
	return Answer{Choice: No}
}

// backsOut is true of Enter, Escape, Ctrl-C and Ctrl-D.
func backsOut(key rune) bool { return strings.ContainsRune("\r\x1b\x03\x04", key) }

func choose(c Console, p page, r *Request) Answer {
	c.Print(p.keys(choices(r)))
	for {
		key, ok := c.Key()
		switch key = unicode.ToLower(key); {
		case !ok:
			return Answer{}
		case key == 'y':
			return Answer{Choice: Once}
		case key == 'a' && !r.OnceOnly:
			return Answer{Choice: Always}
		case key == 'n' || backsOut(key):
			return Answer{Choice: No}
		case key == 'm':
			if message, ok := c.Line("  message: "); ok {
				return Answer{Choice: No, Message: strings.TrimSpace(message)}
			}
			c.Print(p.keys(choices(r)))
		case key == 'l':
			if level, ok := Menu(c, LevelOptions(r.Level)); ok {
				return Answer{Choice: ChangeLevel, Level: settings.Levels[level]}
			}
			c.Print("\n" + p.keys(choices(r)))
		}
	}
}

func choices(r *Request) []Option {
	options := []Option{{'y', "yes, once"}}
	if !r.OnceOnly {
		options = append(options, Option{'a', "yes, for this session"})
	}
	return append(options, Option{'n', "no (Enter)"}, Option{'m', "no, with a message"}, Option{'l', "level"})
}

// An Option is a key and what it does.
type Option struct {
	Key   rune
	Label string
}

// LevelOptions has an option for each of settings.Levels.
func LevelOptions(current string) []Option {
	meaning := map[string]string{
		"none":   "ask about everything but the allow list",
		"low":    "ask before any loss",
		"medium": "run small losses, saved for undo",
		"high":   "run everything that is not blocked",
	}
	var options []Option
	for i, level := range settings.Levels {
		label := "level " + level + ": " + meaning[level]
		if level == current {
			label += " (now)"
		}
		options = append(options, Option{'1' + rune(i), label})
	}
	return options
}

// Menu lists options and returns the index of the chosen one.
func Menu(c Console, options []Option) (int, bool) {
	p := pageFor(c)
	c.Print("\n")
	for _, option := range options {
		c.Print(p.keys([]Option{option}))
	}
	for {
		key, ok := c.Key()
		if !ok || backsOut(key) {
			return 0, false
		}
		for i, option := range options {
			if option.Key == key {
				return i, true
			}
		}
	}
}
