package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"sync"

	"golang.org/x/sys/unix"

	"gshell/audit"
	"gshell/guard"
	"gshell/guard/session"
	"gshell/interp"
	"gshell/interp/supervisor"
)

const supervisorFlag = "--supervisor"

var supervision = supervisor.Client{Argv: []string{"gshell", supervisorFlag}}

// runSupervisor is the supervisor process, if the arguments say that this is one.
func runSupervisor(args []string) (status int, ok bool) {
	if len(args) < 2 || args[1] != supervisorFlag {
		supervisor.Nested() // tells a supervisor above, before anything is written, that this is gshell
		return 0, false
	}
	if err := supervisor.Serve(newOverseer); err != nil {
		fmt.Fprintln(os.Stderr, "gshell: only the shell starts its supervisor:", err)
		return 2, true
	}
	return 0, true
}

func dismissSupervisor() { supervision.Close() }

// A brief tells the supervisor about a command that it is to watch. Its
// descriptors are the line's stop files, and then the person's terminal, if any.
type brief struct {
	Inheritance string
	Session     session.Session
	Origin      audit.Origin
	StopFiles   int
}

// watches reports whether a command will run under the supervisor.
func (g *gate) watches(a *guard.Action) bool {
	if a.Path == "" {
		return false
	}
	program, err := os.Stat(a.Path)
	return err == nil && g.guard.NeedsWatching(a, program) && !supervisor.IsSelf(program) &&
		!supervisor.GainsPrivileges(a.Path, program) && supervisor.Available() == nil
}

func (g *gate) watcher(c *interp.Command, a *guard.Action, heir inheritance) (interp.Watcher, error) {
	files, err := c.StopFiles()
	if err != nil {
		return nil, fmt.Errorf("gshell: blocked: %s cannot be supervised: %w", audit.Printable(a.Name()), err)
	}
	b := brief{Inheritance: heir.String(), Session: *g.guard.Session(), Origin: a.Origin(), StopFiles: len(files)}
	if personAtTerminal {
		files = append(files, ownTerminal()...)
	}
	text, err := json.Marshal(b)
	return &supervisor.Watch{Client: &supervision, Brief: text, Files: files}, err
}

// ownTerminal is opened here because the supervisor, which outlives the shell, has none.
var ownTerminal = sync.OnceValue(func() []int {
	fd, err := unix.Open("/dev/tty", unix.O_RDWR|unix.O_CLOEXEC, 0)
	if err != nil {
		return nil
	}
	return []int{fd}
})

// outerInheritance is what a shell below a watched program takes from the line around it.
func outerInheritance() inheritance { return parseInheritance(string(supervisor.Inheritance())) }

// passUp makes a stop in such a shell end that line too, whose own shell then prints the message.
func (g *gate) passUp(stop error) error {
	if stop != nil && g.nested && supervisor.StopOuterLine(stop.Error()) {
		return errors.New("")
	}
	return stop
}
