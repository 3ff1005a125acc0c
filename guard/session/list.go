package session

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"
)

const (
	day     = 24 * time.Hour
	keepFor = 30 * day // how long an idle session can be resumed
)

// ByID returns a stored session, by its own id or by its harness's.
func ByID(id string) (*Session, error) {
	if s := named(id); filepath.Base(id) == id {
		if f, _ := s.read(); f != nil {
			s.adopt(f)
			return s, nil
		}
	}
	for _, s := range List() {
		if s.continues(id) {
			return s, nil
		}
	}
	return nil, fmt.Errorf("there is no session %q; gshell status --all lists them", id)
}

// List returns the stored sessions, the last used first.
func List() []*Session {
	entries, _ := os.ReadDir(sessionsDir())
	var all []*Session
	used := map[*Session]time.Time{}
	for _, entry := range entries {
		s := named(entry.Name())
		if f, _ := s.read(); f != nil {
			s.adopt(f)
			all, used[s] = append(all, s), s.LastUsed()
		}
	}
	slices.SortFunc(all, func(a, b *Session) int { return used[b].Compare(used[a]) })
	return all
}

// LastUsed is when the session's latest shell started, or its folder last changed.
func (s *Session) LastUsed() time.Time {
	info, err := os.Stat(s.Dir)
	if err != nil {
		return s.Started
	}
	return info.ModTime()
}

// Ended reports whether the process that held the session together has gone.
func (s *Session) Ended() bool {
	process := s.record.get("process")
	return process != "" && !alive(process)
}

// Meant returns the session that a subcommand typed in dir is about: the one it
// runs in, else that of the agent that was last at work in this workspace, else
// that of the shells started from the same place.
func Meant(dir string) (*Session, error) {
	_, id := harnessInEnvironment()
	if parent, _ := inspect(os.Getppid()); id != "" || inherited.role != Unmarked || parent.isPersonsShell() {
		return Current(dir)
	}
	here := WorkspaceAround(dir)
	for _, s := range List() {
		workspace, pinned := s.record.lookup("workspace")
		if !pinned {
			workspace = WorkspaceAround(s.record.get("folder"))
		}
		if workspace == here && s.Kind != OfShell && !s.Ended() {
			return s, nil
		}
	}
	return Current(dir)
}

func (s *Session) continues(harnessID string) bool {
	return slices.Contains(s.record, field{"harness-session", harnessID})
}

// resume takes over the switches that a harness's session had under another gshell run.
func (s *Session) resume(harnessID string) {
	if harnessID == "" {
		return
	}
	for _, earlier := range List() {
		if earlier.ID == s.ID || !earlier.continues(harnessID) {
			continue
		}
		// If they cannot be carried over, the settings apply, as in a new session.
		if theirs, err := earlier.Switches(); err == nil {
			_ = s.Switch(func(ours *Switches) { ours.fillFrom(theirs) })
		}
		return
	}
}

// prune removes old sessions, at most once a day.
func prune() {
	stamp := sessionsDir() + "/.pruned"
	if info, err := os.Stat(stamp); err == nil && time.Since(info.ModTime()) < day || Replace(stamp, nil) != nil {
		return
	}
	for _, s := range List() {
		idle := time.Since(s.LastUsed())
		if idle > keepFor || s.Kind == OfShell && idle > day && s.Ended() {
			os.RemoveAll(s.Dir)
		}
	}
}
