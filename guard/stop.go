package guard

import (
	"fmt"
	"slices"
	"strings"

	"gshell/audit"
	"gshell/scan"
)

// StopStatus is the status of a command that was stopped.
const StopStatus = 126

// A Stop is the error for an action that may not run. Its text is the whole message.
type Stop struct {
	Action   *Action
	Decision *Decision
}

func (s *Stop) Error() string {
	a, d := s.Action, s.Decision
	var text strings.Builder
	headline := "blocked"
	if d.Verdict == Ask {
		headline = "approval needed"
	}
	fmt.Fprintf(&text, "gshell: %s: %s\n", headline, s.Subject())
	text.WriteString(s.Reasons())
	switch {
	case a.Ahead:
		text.WriteString("  Nothing on this line ran.")
	case a.Effects != nil && a.Actor != Descendant:
		text.WriteString("  Nothing was changed.")
	default:
		text.WriteString("  Earlier commands on this line ran; later ones did not.")
	}
	if a.Actor != Human {
		text.WriteString(" Do not work around this.")
	}
	if d.Verdict == Ask && d.Request != "" {
		text.WriteString("\n  Ask the user, who can run this in another terminal: gshell approve " + d.Request)
	}
	return text.String() + "\n"
}

// Subject is the command at fault as one line, masked and safe to print.
func (s *Stop) Subject() string {
	a, d := s.Action, s.Decision
	if len(d.Origin) > 0 && len(d.Command) > 0 {
		return commandLine(d.Command)
	}
	return a.describe()
}

// Reasons is the indented lines that say why, where and what to do instead.
func (s *Stop) Reasons() string {
	d := s.Decision
	why := d.Why
	if d.Rule != "" {
		why += " (rule " + d.Rule + ")"
	}
	var text strings.Builder
	for _, field := range [][2]string{{"why:", why}, {"where:", s.Where()}, {"instead:", d.Instead}, {"reply:", d.Reply}} {
		if field[1] != "" {
			fmt.Fprintf(&text, "  %-8s %s\n", field[0], shown(audit.Mask(field[1])))
		}
	}
	return text.String()
}

// Where is the file and line of the command at fault, and what would have run it.
func (s *Stop) Where() string {
	origin := s.Decision.Origin
	if s.Action.Origin != nil {
		origin = slices.Concat(origin, s.Action.Origin())
	}
	var parts []string
	if i := slices.IndexFunc(origin, func(f audit.Frame) bool { return f.File != "" }); i >= 0 {
		parts = append(parts, fmt.Sprintf("%s:%d", origin[i].File, origin[i].Line))
	}
	if len(s.Decision.Origin) > 0 && len(s.Action.Argv) > 0 {
		parts = append(parts, "run by "+s.Action.describe())
	}
	var parents []string
	for _, frame := range slices.Backward(origin) {
		if frame.Kind == "process" {
			parents = append(parents, frame.Name)
		}
	}
	if parents != nil {
		parts = append(parts, "under "+strings.Join(parents, " > "))
	}
	return strings.Join(parts, ", ")
}

func (a *Action) describe() string {
	parts := []string{commandLine(a.Argv)}
	for _, w := range a.Writes {
		operator := ">>"
		if w.Overwrites {
			operator = ">"
		}
		if w.Path != "/dev/null" {
			parts = append(parts, operator, commandLine([]string{strings.TrimPrefix(w.Path, a.Dir+"/")}))
		}
	}
	return strings.TrimSpace(strings.Join(parts, " "))
}

func commandLine(argv []string) string {
	const maxLength = 400
	masked := audit.MaskArgs(argv[:min(len(argv), maxLength)])
	for i, word := range masked {
		masked[i] = withoutUnknown(word)
	}
	line := audit.CommandLine(masked)
	if len(line) > maxLength {
		return strings.ToValidUTF8(line[:maxLength], "") + "…"
	}
	return line
}

func shown(text string) string { return audit.Printable(withoutUnknown(text)) }

// withoutUnknown writes what only execution can tell as an ellipsis.
func withoutUnknown(text string) string {
	parts := strings.Split(text, scan.Unknown)
	if len(parts) > 2 { // a substitution's number stands between two marks
		parts = slices.Concat(parts[:1], slices.DeleteFunc(parts[1:len(parts)-1], func(part string) bool {
			return strings.Trim(part, "0123456789") == ""
		}), parts[len(parts)-1:])
	}
	return strings.Join(parts, "…")
}
