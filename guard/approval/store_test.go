package approval

import (
	"context"
	"errors"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func left(t *testing.T, s Store, key string) *Request {
	t.Helper()
	r := &Request{Key: key, Command: "git push"}
	if err := s.Leave(r); err != nil {
		t.Fatal(err)
	}
	return r
}

func TestGrantIsUsedOnceUnderARace(t *testing.T) {
	s := Open(t.TempDir())
	r := left(t, s, "key")
	if s.Granted("key", true) {
		t.Fatal("a pending request passed for a grant")
	}
	must(s.Approve(strings.ToLower(r.ID), time.Minute))
	if s.Granted("other", true) {
		t.Fatal("the grant covered another action")
	}
	var used atomic.Int32
	var racers sync.WaitGroup
	for range 64 {
		racers.Go(func() {
			if s.Granted("key", true) {
				used.Add(1)
			}
		})
	}
	racers.Wait()
	if used.Load() != 1 {
		t.Errorf("the grant was used %d times", used.Load())
	}
}

func TestGrantExpiresAndCanBeTakenBack(t *testing.T) {
	s := Open(t.TempDir())
	must(s.Approve(left(t, s, "old").ID, -time.Second))
	must(s.Deny(must(s.Approve(left(t, s, "regretted").ID, time.Minute)).ID, ""))
	if s.Granted("old", true) || s.Granted("regretted", true) {
		t.Error("a dead grant was used")
	}
}

func TestRetriesKeepOneID(t *testing.T) {
	s := Open(t.TempDir())
	if first, again := left(t, s, "key"), left(t, s, "key"); first.ID != again.ID || len(must(s.List())) != 1 {
		t.Errorf("ids %s and %s, %d requests", first.ID, again.ID, len(must(s.List())))
	}
}

func TestNoStateFolder(t *testing.T) {
	s := Open("")
	if s.Leave(&Request{}) == nil || s.Granted("", true) || s.Listeners("one") != nil {
		t.Error("a store with no folder did something")
	}
}

func question(wait time.Duration) *Request {
	return &Request{Key: "key", Session: "one", Expires: time.Now().Add(wait)}
}

func TestListenerHearsOnlyItsSession(t *testing.T) {
	s := Open(t.TempDir())
	listener := must(s.Listen("one", "run"))
	if len(s.Listeners("one")) != 1 || len(s.Listeners("two")) != 0 {
		t.Errorf("one: %v, two: %v", s.Listeners("one"), s.Listeners("two"))
	}
	listener.Close()
	if len(s.Listeners("one")) != 0 {
		t.Error("a closed listener still listens")
	}
}

func TestUnansweredQuestionIsLeftPending(t *testing.T) {
	s := Open(t.TempDir())
	listener := must(s.Listen(AllSessions, "watch"))
	defer listener.Close()
	ctx, stop := context.WithCancel(t.Context())
	var serving sync.WaitGroup
	serving.Go(func() {
		err := listener.Serve(ctx, func(ctx context.Context, _ *Request) (Answer, error) {
			<-ctx.Done()
			return Answer{Choice: Once}, nil // too late
		})
		if err != nil {
			t.Error(err)
		}
	})
	answer := must(s.Ask(t.Context(), question(300*time.Millisecond)))
	stop()
	serving.Wait()
	if list := must(s.List()); answer != (Answer{}) || len(list) != 1 || list[0].State != Pending {
		t.Errorf("answer %+v, requests %+v", answer, list)
	}
}

func TestWithdrawnQuestionCannotBeApproved(t *testing.T) {
	s := Open(t.TempDir())
	defer must(s.Listen(AllSessions, "watch")).Close()
	ctx, withdraw := context.WithCancel(t.Context())
	withdraw()
	r := question(time.Minute)
	must(s.Ask(ctx, r))
	if _, err := s.Approve(r.ID, time.Minute); !errors.Is(err, ErrGone) {
		t.Errorf("approving gave %v", err)
	}
}
