package approval

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"golang.org/x/sys/unix"

	"gshell/guard/session"
)

// hold creates a file and locks it for as long as this process lives.
func hold(path string) (release func(), err error) {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return nil, err
	}
	file, err := os.OpenFile(path, os.O_RDWR|os.O_CREATE, 0o600)
	if err != nil {
		return nil, err
	}
	if err := unix.Flock(int(file.Fd()), unix.LOCK_EX); err != nil {
		file.Close()
		return nil, &os.PathError{Op: "lock", Path: path, Err: err}
	}
	return sync.OnceFunc(func() { os.Remove(path); file.Close() }), nil
}

// held asks for a shared lock, so that two who ask do not see each other.
func held(path string) bool {
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	return errors.Is(unix.Flock(int(file.Fd()), unix.LOCK_SH|unix.LOCK_NB), unix.EWOULDBLOCK)
}

// A Listener stands for a person who can answer now.
type Listener struct {
	store   Store
	session string
	release func()
}

// AllSessions makes a Listener hear every session.
const AllSessions = "all"

func (s Store) listeners() string { return s.dir + "/listeners" }

// Listen makes a session's questions wait for an answer, until Close.
// The program's name, such as "watch", is only for display.
func (s Store) Listen(sessionID, program string) (*Listener, error) {
	unlock, err := session.Lock(s.listeners())
	if err != nil {
		return nil, err
	}
	defer unlock()
	for _, name := range names(s.listeners()) {
		if path := s.listeners() + "/" + name; !held(path) {
			os.Remove(path)
		}
	}
	release, err := hold(s.listeners() + "/" + sessionID + "." + program + "." + strconv.Itoa(os.Getpid()))
	if err != nil {
		return nil, err
	}
	return &Listener{s, sessionID, release}, nil
}

// Listeners describes who hears a session's questions.
func (s Store) Listeners(sessionID string) []string {
	var who []string
	for _, name := range names(s.listeners()) {
		part := strings.Split(name, ".")
		if len(part) == 3 && hears(part[0], sessionID) && held(s.listeners()+"/"+name) {
			who = append(who, "gshell "+part[1]+" (process "+part[2]+")")
		}
	}
	return who
}

func hears(listener, sessionID string) bool { return listener == AllSessions || listener == sessionID }

// Close stops listening. Questions that nobody else hears become pending.
func (l *Listener) Close() { l.release() }

// An Asker puts a question to a person. Its context ends when the question does.
type Asker func(context.Context, *Request) (Answer, error)

// ErrNobody is an Asker's error when there is no person to ask.
var ErrNobody = errors.New("there is nobody to ask")

// Serve puts each waiting question to ask, oldest first, until ctx ends or there is an error.
func (l *Listener) Serve(ctx context.Context, ask Asker) error {
	for ctx.Err() == nil {
		r := l.oldest()
		if r == nil {
			time.Sleep(2 * pollInterval)
			continue
		}
		open, stop := While(ctx, func() bool { return l.store.waits(r.ID) })
		answer, err := ask(open, r)
		stop()
		if err == nil && answer.Choice != "" {
			_, err = l.store.with(r.ID, func(r *Request) error { return l.store.answer(r, answer) })
		}
		if err != nil && !errors.Is(err, ErrGone) {
			return err
		}
		time.Sleep(pollInterval)
	}
	return nil
}

func (l *Listener) oldest() *Request {
	var waiting []*Request
	for _, id := range names(l.store.waitFile("")) {
		r, err := l.store.read(id)
		if err == nil && r.State == Waiting && hears(l.session, r.Session) && l.store.current(r) && time.Now().Before(r.Expires) {
			waiting = append(waiting, r)
		}
	}
	if len(waiting) == 0 {
		return nil
	}
	return slices.MinFunc(waiting, byAge)
}

// While returns a context that ends soon after a condition stops holding.
// The condition is not called once stop has returned.
func While(ctx context.Context, holds func() bool) (_ context.Context, stop func()) {
	ctx, cancel := context.WithCancel(ctx)
	done := make(chan struct{})
	go func() {
		defer close(done)
		defer cancel()
		for ctx.Err() == nil && holds() {
			select {
			case <-ctx.Done():
			case <-time.After(pollInterval):
			}
		}
	}()
	return ctx, func() { cancel(); <-done }
}
