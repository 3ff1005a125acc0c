package audit

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"
)

// Everything that this file returns or prints is Printable.

// What gives the record's command as one line.
func (r *Record) What() string {
	switch {
	case r.Type == TypeLine && r.Script != "":
		return "script " + Printable(r.Script)
	case r.Type == TypeLine:
		return Printable(strings.TrimSpace(r.Text))
	case r.Type == TypeFiles || len(r.Argv) == 0:
		var effects []string
		for _, e := range r.Effects {
			effects = append(effects, e.String())
		}
		if len(r.Argv) == 0 {
			return strings.Join(effects, ", ")
		}
		return Printable(r.Argv[0]) + ": " + strings.Join(effects, ", ")
	}
	return CommandLine(r.Argv)
}

func (e Effect) String() string {
	if e.Op == "append" {
		e.Op = "write" // as often as not it creates the file
	}
	if e.To != "" {
		return Printable(e.Op + " " + e.Path + " to " + e.To)
	}
	return Printable(e.Op + " " + e.Path)
}

// stop names the verdict of a record that is Stopped.
func (r *Record) stop() string {
	switch {
	case r.Observed && r.Verdict == "deny":
		return "would be blocked"
	case r.Observed:
		return "would need approval"
	case r.Verdict == "deny":
		return "blocked"
	}
	return "unapproved"
}

// outcome says in a word or two how the action ended.
func (r *Record) outcome() string {
	switch {
	case r.Stopped() && !r.Observed:
		return r.stop()
	case r.Ahead:
		return "approved"
	case r.Type == TypeFiles:
		return "allowed"
	case r.Status != nil:
		return fmt.Sprint("exit ", *r.Status)
	case len(r.Origin) > 0 && r.Origin[0].Kind == "process":
		return "ran" // only its own parent learns its status
	}
	return "started"
}

func (r *Record) failed() bool { return r.Status != nil && *r.Status != 0 }

func (r *Record) duration() time.Duration { return time.Duration(r.Microseconds) * time.Microsecond }

// ran reports whether the action was let run.
func (r *Record) ran() bool { return !r.Ahead && (!r.Stopped() || r.Observed) }

// took is the duration, or "" if the action has not run to its end.
func (r *Record) took() string {
	if r.Status == nil || !r.ran() || r.Type == TypeFiles {
		return ""
	}
	return brief(r.duration())
}

func brief(d time.Duration) string {
	switch {
	case d < time.Second:
		return fmt.Sprintf("%.1fms", d.Seconds()*1000)
	case d < time.Minute:
		return fmt.Sprintf("%.1fs", d.Seconds())
	}
	return d.Round(time.Second).String()
}

// where is the file and line of the innermost frame, if it has them.
func (r *Record) where() string {
	if len(r.Origin) == 0 {
		return ""
	}
	return r.Origin[0].place()
}

func (f Frame) place() string {
	switch {
	case f.Line == 0:
		return Printable(f.File)
	case f.File == "":
		return fmt.Sprint("line ", f.Line)
	}
	return fmt.Sprintf("%s:%d", Printable(f.File), f.Line)
}

// notes gives the reasons for the verdict and who had a say in it, a line each.
func (r *Record) notes() (notes []string) {
	add := func(when bool, format string, args ...any) {
		if when {
			notes = append(notes, Printable(fmt.Sprintf(format, args...)))
		}
	}
	add(r.Ahead, "judged before its line began")
	add(r.Observed, "ran, but %s", r.stop())
	add(r.Why != "" && r.Rule != "", "%s (rule %s)", r.Why, r.Rule)
	add(r.Why != "" && r.Rule == "", "%s", r.Why)
	if c := r.Classified; c != nil {
		add(c.Error != "", "classifier: %s", c.Error)
		for _, signal := range c.Signals {
			add(true, "classifier: %s (%.2f)", signal.Says, signal.Score)
		}
	}
	if v := r.Review; v != nil {
		add(true, "reviewer %s: %s: %s", v.Model, v.Outcome, cmp.Or(v.Failure, v.Rationale))
	}
	add(r.AnsweredBy != "" && !r.Stopped(), "approved by: %s", r.AnsweredBy)
	add(r.AnsweredBy != "" && r.Stopped(), "refused by: %s", r.AnsweredBy)
	add(r.Reply != "" && r.Review == nil, "reply: %s", r.Reply)
	add(r.Request != "", "request %s", r.Request)
	return notes
}

// details gives the files that What does not name, and the notes.
func (r *Record) details() (lines []string) {
	if r.Type != TypeFiles && len(r.Argv) > 0 {
		for _, e := range r.Effects {
			if r.ran() {
				lines = append(lines, e.String())
			} else {
				lines = append(lines, "would "+e.String())
			}
		}
	}
	return append(firstOf(lines, 10), r.notes()...)
}

func firstOf(lines []string, most int) []string {
	if len(lines) > most {
		return slices.Concat(lines[:most], []string{fmt.Sprintf("and %d more", len(lines)-most)})
	}
	return lines
}

// widest is how much of a command a terminal is shown. JSON has all of it.
const widest = 400

func shorten(text string) string {
	if len(text) <= widest {
		return text
	}
	return strings.ToValidUTF8(text[:widest], "") + "…"
}

// WriteRow prints the record as `gshell log` shows it: a line, with its details below.
func (r *Record) WriteRow(w io.Writer) error {
	mark := " "
	if r.Type == TypeLine {
		mark = "$"
	}
	front := fmt.Sprintf("%s  %s  %-10s %7s  ", r.Time.Local().Format(time.DateTime), Printable(r.Session), r.outcome(), r.took())
	row := front + mark + " " + shorten(r.What()) + "\n"
	for _, detail := range r.details() {
		row += strings.Repeat(" ", len(front)+4) + shorten(detail) + "\n"
	}
	_, err := io.WriteString(w, row)
	return err
}
