package session

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"
)

// Switches are what the human has changed for one session. An empty one leaves
// the setting in force.
type Switches struct {
	Enabled  *bool
	Level    string
	AutoDeny *bool
	Allowed  []Allowance
}

// An Allowance lets one exact command run for the rest of the session.
type Allowance struct {
	Key     string // a hash of the command
	Command string // masked, for people to read
}

const switchesFile = "switches"

// Switches reads the session's switches. When none is set it costs one system call.
func (s *Session) Switches() (Switches, error) {
	if s.Dir == "" {
		return Switches{}, nil
	}
	f, err := readFields(s.Dir + "/" + switchesFile)
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, unix.ENOTDIR) || errors.Is(err, fs.ErrPermission) {
		return Switches{}, nil
	}
	if err != nil {
		return Switches{}, fmt.Errorf("%w; gshell reset clears the session's switches", err)
	}
	var w Switches
	for _, field := range f {
		switch field.name {
		case "enabled":
			w.Enabled = new(field.value != "false")
		case "level":
			w.Level = field.value
		case "auto-deny":
			w.AutoDeny = new(field.value != "false")
		case "allow":
			key, command, _ := strings.Cut(field.value, " ")
			w.Allowed = append(w.Allowed, Allowance{key, command})
		}
	}
	return w, nil
}

// Switch changes the session's switches.
func (s *Session) Switch(change func(*Switches)) error {
	unlock, err := Lock(s.Dir)
	if err != nil {
		return err
	}
	defer unlock()
	w, err := s.Switches()
	if err != nil {
		return err
	}
	change(&w)
	var f fields
	if w.Enabled != nil {
		f = append(f, field{"enabled", strconv.FormatBool(*w.Enabled)})
	}
	if w.Level != "" {
		f = append(f, field{"level", w.Level})
	}
	if w.AutoDeny != nil {
		f = append(f, field{"auto-deny", strconv.FormatBool(*w.AutoDeny)})
	}
	for _, allowed := range w.Allowed {
		f = append(f, field{"allow", allowed.Key + " " + allowed.Command})
	}
	if f == nil {
		return s.Reset()
	}
	return Replace(s.Dir+"/"+switchesFile, []byte(f.document()))
}

// Reset clears the session's switches.
func (s *Session) Reset() error {
	if s.Dir == "" {
		return nil
	}
	return os.RemoveAll(s.Dir + "/" + switchesFile)
}

func (w *Switches) fillFrom(other Switches) {
	w.Enabled = cmp.Or(w.Enabled, other.Enabled)
	w.Level = cmp.Or(w.Level, other.Level)
	w.AutoDeny = cmp.Or(w.AutoDeny, other.AutoDeny)
	for _, allowance := range other.Allowed {
		w.Allow(allowance)
	}
}

// Allow adds an allowance, unless it is there.
func (w *Switches) Allow(a Allowance) {
	if !w.Allows(a.Key) {
		w.Allowed = append(w.Allowed, a)
	}
}

// Allows reports whether an allowance has that key.
func (w *Switches) Allows(key string) bool {
	return slices.ContainsFunc(w.Allowed, func(a Allowance) bool { return a.Key == key })
}
