package audit

import (
	"context"
	"strconv"
	"sync"
	"testing"
	"time"
)

func TestQueueKeepsOrderAndChain(t *testing.T) {
	log := newLog(t)
	log.RotateAt, log.Keep = 8<<10, 1000
	q := &Queue{Logs: []*Log{log}}
	const writers, each = 4, 200
	var all sync.WaitGroup
	for w := range writers {
		all.Go(func() {
			for i := range each {
				q.Add(&Record{Type: TypeCommand, Argv: []string{strconv.Itoa(w), strconv.Itoa(i)}})
				if i%(7+w) == 0 {
					q.Flush()
				}
			}
		})
	}
	all.Wait()
	q.Flush()
	wantFaults(t, log, "")
	next := map[string]int{}
	records := selected(log, Query{})
	for _, r := range records {
		if r.Argv[1] != strconv.Itoa(next[r.Argv[0]]) {
			t.Fatalf("%v is out of turn", r.Argv)
		}
		next[r.Argv[0]]++
	}
	if len(records) != writers*each {
		t.Errorf("got %d records", len(records))
	}
}

func TestQueueWritesUnasked(t *testing.T) {
	log := newLog(t)
	run(log, "first")
	q := &Queue{Logs: []*Log{log}}
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	for count, word := range []string{"second", "third"} {
		q.Add(&Record{Type: TypeCommand, Argv: []string{word}})
		for len(selected(log, Query{})) < count+2 && ctx.Err() == nil {
			time.Sleep(queueDelay)
		}
	}
	if got := commands(selected(log, Query{})); got != "first,second,third" {
		t.Errorf("got %s", got)
	}
}
