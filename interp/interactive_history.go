package interp

import (
	"fmt"
	"os"
	"slices"
	"strings"

	"golang.org/x/sys/unix"
)

func init() { define("history", historyBuiltin) }

// history is the lines typed so far. It is the line editor's term.History.
type history struct {
	lines []string
}

// historySize is how many lines are loaded from the file.
const historySize = 1000

// Add does nothing: the shell adds whole commands, where the editor sees single lines.
func (*history) Add(string) {}

func (h *history) Len() int { return len(h.lines) }

func (h *history) At(age int) string {
	return strings.ReplaceAll(h.lines[len(h.lines)-1-age], "\n", "; ")
}

func (sh *Shell) loadHistory() {
	if text, err := os.ReadFile(sh.historyFile()); err == nil && len(text) > 0 {
		lines := strings.Split(strings.TrimSuffix(string(text), "\n"), "\n")
		sh.proc.history.lines = lines[max(0, len(lines)-historySize):]
	}
}

// historyFile is fixed, and not HISTFILE: gshell then never rewrites bash's own
// history, and no command can aim a write past the gate by setting a variable.
func (sh *Shell) historyFile() string {
	home, _ := os.UserHomeDir()
	if home == "" || sh.value("HISTFILE") == "" || sh.value("HISTFILE") == os.DevNull {
		return ""
	}
	return home + "/.gshell_history"
}

func (sh *Shell) addHistory(line string) {
	h, control := &sh.proc.history, sh.value("HISTCONTROL")
	ignores := func(what string) bool {
		return strings.Contains(control, what) || strings.Contains(control, "ignoreboth")
	}
	if !sh.is(optHistory) || line == "" || line[0] == ' ' && ignores("ignorespace") ||
		len(h.lines) > 0 && h.lines[len(h.lines)-1] == line && ignores("ignoredups") {
		return
	}
	h.lines = append(h.lines, line)
	// A history that cannot be written must not get in the way of the command.
	if f, err := os.OpenFile(sh.historyFile(), unix.O_NOFOLLOW|os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600); err == nil {
		defer f.Close()
		_, _ = f.WriteString(sh.proc.mask(line) + "\n")
	}
}

func historyBuiltin(sh *Shell, args []string) int {
	flags, args, ok := sh.flags(args, "acd:nprsw")
	if !ok {
		return 2
	}
	h := &sh.proc.history
	if !sh.isRoot() {
		h = &history{slices.Clone(h.lines)}
	}
	switch {
	case flags.has('p') || len(args) > 0 && len(flags) > 0 && !flags.has('s'):
		return sh.fail(2, "gshell supports neither history expansion nor other history files")
	case flags.has('c'):
		h.lines = nil
	case flags.has('s'):
		h.lines = append(h.lines, strings.Join(args, " "))
	case flags.has('d'):
		n, ok := parseInteger(flags.value('d'))
		if !ok || n < 1 || n > len(h.lines) {
			return sh.fail(1, "%s: history position out of range", flags.value('d'))
		}
		h.lines = slices.Delete(h.lines, n-1, n)
	case len(flags) == 0: // -a and -w have nothing to do, since each line is stored as it is typed
		n, ok := sh.count(args, len(h.lines))
		if !ok {
			return 1
		}
		var b strings.Builder
		for i := max(0, len(h.lines)-n); i < len(h.lines); i++ {
			fmt.Fprintf(&b, "%5d  %s\n", i+1, h.lines[i])
		}
		return sh.print(b.String())
	}
	return 0
}
