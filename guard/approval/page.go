package approval

import (
	"fmt"
	"os"
	"strings"
	"time"
	"unicode/utf8"

	"gshell/audit"
)

// A page lays out text for one terminal. Everything that it is given is made
// printable and indented, so no command can pass for a part of the prompt.
type page struct {
	width, height int
	columns       func(string) int
	colour        bool
}

func pageFor(c Console) page {
	width, height := c.Size()
	colour := os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb"
	return page{width, height, c.Columns, colour}
}

const (
	bold    = "1"
	faint   = "2"
	warning = "1;33"
	danger  = "31"

	margin     = "  "
	labelWidth = len("instead: ")
	narrow     = 40 // below this, labels get a line of their own
)

func (p page) styled(style, text string) string {
	if !p.colour || style == "" {
		return text
	}
	return "\x1b[" + style + "m" + text + "\x1b[m"
}

// wrap breaks text into lines of at most width columns, at spaces where it can.
func (p page) wrap(text string, width int) []string {
	var lines []string
	text = audit.Printable(text)
	for text != "" {
		end, space := 0, 0
		for used := 0; end < len(text); {
			r, size := utf8.DecodeRuneInString(text[end:])
			if r == ' ' {
				space = end
			}
			if used += p.columns(text[end : end+size]); used > width && end > 0 {
				break
			}
			end += size
		}
		next := end
		if end < len(text) && space > 0 {
			end, next = space, space+1
		}
		lines, text = append(lines, text[:end]), text[next:]
	}
	return lines
}

func (p page) paragraph(text string) string {
	return p.render(block{lines: p.wrap(text, p.width-len(margin))})
}

// A block is one part of a question.
type block struct {
	label, style string
	lines        []string
	cut          int // lines left out before the last
}

func (p page) block(label, style string, texts ...string) block {
	width := p.width - len(margin)
	if label != "" && p.width >= narrow {
		width -= labelWidth
	}
	b := block{label: label, style: style}
	for _, text := range texts {
		b.lines = append(b.lines, p.wrap(text, width)...)
	}
	return b
}

func (p page) render(b block) string {
	if len(b.lines) == 0 {
		return ""
	}
	var out strings.Builder
	first, rest := margin, margin
	if b.label != "" && p.width >= narrow {
		first += p.styled(faint, fmt.Sprintf("%-*s", labelWidth, b.label+":"))
		rest += strings.Repeat(" ", labelWidth)
	} else if b.label != "" {
		first = p.styled(faint, b.label+":") + "\n" + margin
	}
	for i, line := range b.lines {
		if b.cut > 0 && i == len(b.lines)-1 {
			out.WriteString(rest + p.styled(warning, fmt.Sprintf("[%d more lines]", b.cut)) + "\n")
		}
		out.WriteString(first + p.styled(b.style, line) + "\n")
		first = rest
	}
	return out.String()
}

func (p page) blocks(r *Request) []block {
	why, losses := r.Why, r.Losses
	if r.Rule != "" {
		why += " (rule " + r.Rule + ")"
	}
	if r.Omitted > 0 {
		losses = append(losses[:len(losses):len(losses)], fmt.Sprintf("and %d more", r.Omitted))
	}
	return []block{
		p.block("", bold, r.Command),
		p.block("input", "", r.Input),
		p.block("in", "", r.Dir),
		p.block("where", "", r.Where),
		p.block("why", "", why),
		p.block("loses", danger, losses...),
		p.block("instead", "", r.Instead),
	}
}

// question lays out a request so that it fits the screen together with its keys.
func (p page) question(r *Request) string {
	title := "gshell: run this?"
	if left := time.Until(r.Expires).Seconds(); r.State == Waiting {
		title += fmt.Sprintf(" (request %s, %.0f s to answer)", r.ID, left)
	} else if left > 0 {
		title += fmt.Sprintf(" (%.0f s to answer)", left)
	}
	head := "\n" + p.styled(warning, strings.Join(p.wrap(title, p.width), "\n")) + "\n\n"
	blocks := p.blocks(r)
	layOut := func() string {
		text := head + p.render(blocks[0]) + "\n"
		for _, b := range blocks[1:] {
			text += p.render(b)
		}
		return text + "\n"
	}
	const fewest = 2
	room := p.height - strings.Count(p.keys(choices(r)), "\n") - 1
	for most := p.height; most >= fewest && strings.Count(layOut(), "\n") > room; most-- {
		for i := range blocks {
			blocks[i].shorten(most)
		}
	}
	return layOut()
}

// shorten keeps the start and the last line, and counts what lay between.
func (b *block) shorten(most int) {
	if extra := len(b.lines) - most; extra > 1 || extra > 0 && b.cut > 0 {
		b.lines, b.cut = append(b.lines[:most-1], b.lines[len(b.lines)-1]), b.cut+extra
	}
}

// keys lays out options in as few lines as they fit.
func (p page) keys(options []Option) string {
	var out strings.Builder
	used := 0
	for _, option := range options {
		const keyWidth = len(margin + "[y] ")
		lines := p.wrap(option.Label, p.width-keyWidth)
		if used > 0 && used+keyWidth+len(option.Label) > p.width {
			out.WriteString("\n")
			used = 0
		}
		label := strings.Join(lines, "\n"+strings.Repeat(" ", keyWidth))
		out.WriteString(margin + p.styled(bold, "["+string(option.Key)+"]") + " " + label)
		used += keyWidth + len(option.Label)
	}
	return out.String() + "\n"
}

// Describe returns the whole of a request as plain text, for a list.
func Describe(r *Request) string {
	p := page{width: 1 << 30, columns: func(string) int { return 1 }}
	blocks := p.blocks(r)
	text := fmt.Sprintf("%s %s: %s\n", r.ID, r.State, audit.Printable(r.Command))
	for _, b := range blocks[1:] {
		text += p.render(b)
	}
	return text
}
