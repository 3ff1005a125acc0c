package session

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"time"

	"golang.org/x/sys/unix"
)

// A Session is one agent's run.
type Session struct {
	ID        string
	Dir       string // its folder under the state folder; empty if there is no state folder
	Workspace string // pinned by its first command; empty if that ran in the home or /
	Started   time.Time
	Kind      Kind
	Harness   string // the harness's name, where it is known

	record fields
}

const recordFile = "session"

func sessionsDir() string {
	if state := StateDir(); state != "" {
		return state + "/sessions"
	}
	return ""
}

func named(id string) *Session {
	s := &Session{ID: id}
	if dir := sessionsDir(); dir != "" {
		s.Dir = dir + "/" + id
	}
	return s
}

// Current returns this process's session. If it has no workspace yet, the one
// around dir, whose links must be resolved, is pinned. Where the state folder
// cannot be written the session is still usable, but nothing is remembered.
func Current(dir string) (*Session, error) { return open(identify(dir), dir) }

// BeginRun starts the session of gshell run, and marks this process.
func BeginRun(program, dir string) (*Session, error) {
	holdOwn(OfRun)
	if err := Enter(Run, dir); err != nil {
		return nil, err
	}
	s := named(own.id())
	s.adopt(own.newRecord(filepath.Base(program), dir))
	return s, s.amend(func(fields) fields { return s.record })
}

func (id identity) id() string { return fmt.Sprintf("%08x", id.number) }

func (id identity) newRecord(harness, dir string) fields {
	return fields{
		{"kind", string(cmp.Or(id.kind, OfShell))},
		{"harness", harness},
		{"process", id.process},
		{"started", time.Now().UTC().Format(time.RFC3339Nano)},
		{"folder", dir},
	}
}

func open(id identity, dir string) (*Session, error) {
	if _, err := Where(); err != nil {
		return nil, err
	}
	s := named(id.id())
	complete := func(f fields) fields {
		if f == nil {
			f = id.newRecord(Harness(), dir)
		}
		if _, pinned := f.lookup("workspace"); !pinned {
			f = append(f, field{"workspace", WorkspaceAround(dir)})
		}
		if known := (field{"harness-session", id.harness}); id.harness != "" && !slices.Contains(f, known) {
			f = append(f, known)
		}
		return f
	}
	stored, err := s.read()
	if err != nil {
		return nil, err
	}
	s.adopt(complete(stored))
	if len(s.record) == len(stored) {
		if id.kind != "" || inherited.role == Run {
			_ = unix.Utimes(s.Dir, nil) // its last use, by which sessions are chosen and pruned
		}
	} else if s.amend(complete) == nil {
		s.resume(id.harness)
		prune()
	}
	if s.Kind == OfShell {
		s.Started = time.Now()
	}
	return s, nil
}

// read returns nil for a session that has no readable record.
func (s *Session) read() (fields, error) {
	if s.Dir == "" {
		return nil, nil
	}
	f, err := readFields(s.Dir + "/" + recordFile)
	if _, unreadable := errors.AsType[*fs.PathError](err); unreadable || errors.Is(err, errEmpty) {
		return nil, nil
	}
	if err != nil {
		return nil, fmt.Errorf("%w; remove its folder to start the session afresh", err)
	}
	return f, nil
}

// amend changes the record under the lock, so that the first of many shells pins the workspace.
func (s *Session) amend(change func(fields) fields) error {
	unlock, err := Lock(s.Dir)
	if err != nil {
		return err
	}
	defer unlock()
	f, err := s.read()
	if err != nil {
		return err
	}
	s.adopt(change(f))
	return Replace(s.Dir+"/"+recordFile, []byte(s.record.document()))
}

func (s *Session) adopt(f fields) {
	s.record = f
	s.Kind, s.Harness, s.Workspace = Kind(f.get("kind")), f.get("harness"), f.get("workspace")
	s.Started, _ = time.Parse(time.RFC3339Nano, f.get("started"))
}
