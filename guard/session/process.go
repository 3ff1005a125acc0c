package session

import (
	"iter"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sys/unix"
)

// A process is what the kernel tells about one.
type process struct {
	pid, parent int
	name        string
	born        string // tells it from a later process with the same pid
}

func (p process) identity() string { return strconv.Itoa(p.pid) + "@" + p.born }

func alive(identity string) bool {
	number, _, _ := strings.Cut(identity, "@")
	pid, _ := strconv.Atoi(number)
	p, ok := inspect(pid)
	return ok && p.identity() == identity
}

// lineage yields a process and its ancestors, as far as they can be seen.
func lineage(pid int) iter.Seq[process] {
	return func(yield func(process) bool) {
		for p, ok := inspect(pid); ok && yield(p) && p.parent > 0; {
			p, ok = inspect(p.parent)
		}
	}
}

// OuterLine is when the guarded command line began that this process is part of,
// or the zero time. It is for a shell that some other program, such as make, has started.
func OuterLine() (began time.Time) {
	if inherited.role > Attended {
		return began
	}
	for p := range lineage(os.Getppid()) {
		if markOf(p.pid) != inherited || p.isInteractiveShell() {
			break
		}
		began = p.started()
	}
	return began
}

func (p process) isShell() bool {
	switch p.name {
	case "bash", "sh", "dash", "ash", "zsh", "ksh", "mksh", "fish", "csh", "tcsh", "nu", "elvish", "xonsh", "gshell":
		return true
	}
	return false
}

// isInteractiveShell is true of a shell that was given neither a command nor a script.
func (p process) isInteractiveShell() bool {
	if !p.isShell() {
		return false
	}
	args := p.arguments()
	for i := 1; i < len(args); i++ {
		switch arg := args[i]; {
		case arg == "--rcfile" || arg == "--init-file" || arg == "-o" || arg == "-O":
			i++
		case strings.HasPrefix(arg, "--"):
		case !strings.HasPrefix(arg, "-") || strings.Contains(arg, "c"):
			return false
		}
	}
	return len(args) > 0
}

func (p process) isPersonsShell() bool { return p.name == "gshell" && p.isInteractiveShell() }

// isTerminal goes by name, because a harness holds a PTY just as a terminal does.
func (p process) isTerminal() bool {
	const terminals = "tmux screen zellij sshd dropbear mosh-server login agetty xterm urxvt rxvt st foot footclient " +
		"gnome-terminal kgx ptyxis konsole yakuake xfce4-terminal mate-terminal lxterminal qterminal " +
		"terminator tilix guake kitty alacritty wezterm ghostty terminal iterm2"
	name := strings.ToLower(p.name)
	return slices.ContainsFunc(strings.Fields(terminals), func(terminal string) bool {
		rest, ok := strings.CutPrefix(name, terminal) // as in "tmux: server" and "sshd-session"
		return ok && (rest == "" || rest[0] == ':' || rest[0] == '-')
	})
}

// StartedByPerson reports whether a person started this process, or the
// attended shell around it, so that its terminal has a person at the keyboard.
func StartedByPerson() bool {
	if Harness() != "" {
		return false
	}
	switch inherited.role {
	case Unmarked:
		parent, ok := inspect(os.Getppid())
		return ok && (parent.isTerminal() || parent.isInteractiveShell()) && !InsideAgent()
	case Attended:
		// A terminal that was opened below the attended shell is not the person's.
		sid, _ := unix.Getsid(0)
		leader, ok := inspect(sid)
		return ok && markOf(leader.parent).role == Unmarked
	}
	return false
}
