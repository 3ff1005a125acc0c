package approval

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"gshell/audit"
	"gshell/guard/session"
)

const (
	formatVersion = 1
	pollInterval  = 50 * time.Millisecond
	pendingFor    = 24 * time.Hour
	pendingLimit  = 200 // an agent in a loop must not make every question slow
)

// A Store is the approvals of one user.
type Store struct{ dir string }

// Open returns the store in a state folder. It touches no file.
func Open(state string) Store {
	if state == "" {
		return Store{os.DevNull} // nothing can be found or made below it
	}
	return Store{state + "/approvals"}
}

func (s Store) requests() string          { return s.dir + "/requests" }
func (s Store) file(id string) string     { return s.requests() + "/" + id + ".json" }
func (s Store) waitFile(id string) string { return s.dir + "/waiting/" + id }

func (s Store) read(id string) (*Request, error) {
	return session.ReadJSON[*Request](s.file(id), formatVersion)
}

func (s Store) write(r *Request) error { return session.WriteJSON(s.file(r.ID), formatVersion, r) }

func (s Store) current(r *Request) bool {
	if r.State == Waiting || r.State == Answered {
		return held(s.waitFile(r.ID))
	}
	return time.Now().Before(r.Expires)
}

// change locks the store and gives it the current requests, oldest first.
func (s Store) change(do func(all []*Request) error) error {
	unlock, err := session.Lock(s.requests())
	if err != nil {
		return err
	}
	defer unlock()
	var all []*Request
	for _, name := range names(s.requests()) {
		id := strings.TrimSuffix(name, ".json")
		if r, err := s.read(id); err == nil && r != nil && s.current(r) {
			all = append(all, r)
			continue
		}
		os.Remove(s.requests() + "/" + name)
		os.Remove(s.waitFile(id))
	}
	slices.SortFunc(all, byAge)
	return do(all)
}

func byAge(a, b *Request) int { return a.Asked.Compare(b.Asked) }

// names lists a folder, which need not exist.
func names(dir string) []string {
	entries, _ := os.ReadDir(dir)
	list := make([]string, len(entries))
	for i, entry := range entries {
		list[i] = entry.Name()
	}
	return list
}

// List returns the requests that wait, are pending or are granted, oldest first.
func (s Store) List() (list []*Request, err error) {
	if len(names(s.requests())) == 0 {
		return nil, nil
	}
	err = s.change(func(all []*Request) error {
		list = slices.DeleteFunc(all, func(r *Request) bool { return r.State == Answered })
		return nil
	})
	return list, err
}

// newID is short enough to type, and starts with a digit so that it is never a word.
func newID(taken []*Request) string {
	const digits, letters = "23456789", "23456789ABCDEFGHJKMNPQRSTVWXYZ"
	for {
		id := make([]byte, 4)
		rand.Read(id)
		id[0] = digits[int(id[0])%len(digits)]
		for i := 1; i < len(id); i++ {
			id[i] = letters[int(id[i])%len(letters)]
		}
		if !slices.ContainsFunc(taken, func(r *Request) bool { return r.ID == string(id) }) {
			return string(id)
		}
	}
}

// Leave stores a request that nobody can answer now, and gives it its id.
func (s Store) Leave(r *Request) error {
	return s.change(func(all []*Request) error {
		r.ID, r.Asked = newID(all), time.Now()
		return s.leave(r, all)
	})
}

func (s Store) leave(r *Request, all []*Request) error {
	pending := slices.DeleteFunc(all, func(other *Request) bool { return other.State != Pending })
	if same := slices.IndexFunc(pending, func(other *Request) bool { return other.Key == r.Key }); same >= 0 {
		os.Remove(s.file(r.ID))
		r.ID = pending[same].ID // which the user may have been told already
	} else if len(pending) >= pendingLimit {
		os.Remove(s.file(pending[0].ID))
	}
	r.State, r.Expires = Pending, time.Now().Add(pendingFor)
	return s.write(r)
}

// Ask puts a request to the listeners and waits for the answer. If it expires
// or they go away, it is left pending. If ctx ends, it is withdrawn.
func (s Store) Ask(ctx context.Context, r *Request) (answer Answer, err error) {
	release := func() {}
	defer func() { release() }()
	err = s.change(func(all []*Request) error {
		r.ID, r.State, r.Asked = newID(all), Waiting, time.Now()
		lock, err := hold(s.waitFile(r.ID))
		if err != nil {
			return err
		}
		release = lock
		return s.write(r)
	})
	if err != nil {
		return Answer{}, err
	}
	for ctx.Err() == nil && s.waits(r.ID) && time.Now().Before(r.Expires) && len(s.Listeners(r.Session)) > 0 {
		time.Sleep(pollInterval)
	}
	err = s.change(func(all []*Request) error {
		if stored, err := s.read(r.ID); err == nil && ctx.Err() == nil {
			if answer = stored.Answer; stored.State == Waiting {
				return s.leave(r, all)
			}
		}
		return os.RemoveAll(s.file(r.ID))
	})
	return answer, err
}

func (s Store) waits(id string) bool {
	r, err := s.read(id)
	return err == nil && r.State == Waiting && s.current(r)
}

// ErrGone says that there is nothing left to answer.
var ErrGone = errors.New("it has expired, was answered, or ended with its command")

func (s Store) with(id string, do func(*Request) error) (found *Request, err error) {
	err = s.change(func(all []*Request) error {
		for _, r := range all {
			if strings.EqualFold(r.ID, id) && r.State != Answered {
				found = r
				return do(r)
			}
		}
		return fmt.Errorf("no request %q: %w", id, ErrGone)
	})
	return found, err
}

func (s Store) answer(r *Request, answer Answer) error {
	if r.State != Waiting || time.Now().After(r.Expires) {
		return ErrGone
	}
	answer.Message = audit.Mask(answer.Message)
	r.State, r.Answer = Answered, answer
	return s.write(r)
}

// Approve lets a waiting command go on, or grants a pending one a single run within lifetime.
func (s Store) Approve(id string, lifetime time.Duration) (*Request, error) {
	return s.with(id, func(r *Request) error {
		if r.State == Waiting {
			return s.answer(r, Answer{Choice: Once})
		}
		r.State, r.Expires = Granted, time.Now().Add(lifetime)
		return s.write(r)
	})
}

// Deny refuses a waiting command, or drops a pending request or an unused grant.
func (s Store) Deny(id, message string) (*Request, error) {
	return s.with(id, func(r *Request) error {
		if r.State == Waiting {
			return s.answer(r, Answer{Choice: No, Message: message})
		}
		return os.Remove(s.file(r.ID))
	})
}

// Granted reports whether the action with that key has a grant, and can use it up.
func (s Store) Granted(key string, use bool) bool {
	return len(names(s.requests())) > 0 && s.change(func(all []*Request) error {
		for _, r := range all {
			switch {
			case r.State != Granted || r.Key != key:
			case use:
				return os.Remove(s.file(r.ID))
			default:
				return nil
			}
		}
		return ErrGone
	}) == nil
}
