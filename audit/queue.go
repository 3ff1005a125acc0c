package audit

import (
	"sync"
	"time"
)

// queueDelay is how long a record waits in a Queue for others to join it.
const queueDelay = 20 * time.Millisecond

// A Queue appends records in batches, so that nothing waits for the disk and a
// build's thousands share their writes. Its methods may be called concurrently.
type Queue struct {
	Logs []*Log

	mu      sync.Mutex
	waiting []*Record
	writing sync.Mutex
}

// Add is like Start for a record that will have no end. The record must not change afterwards.
func (q *Queue) Add(r *Record) {
	r.identify()
	q.mu.Lock()
	defer q.mu.Unlock()
	if q.waiting = append(q.waiting, r); len(q.waiting) == 1 {
		time.AfterFunc(queueDelay, q.Flush)
	}
}

// Flush returns when all that was added is in the logs.
func (q *Queue) Flush() {
	q.writing.Lock()
	defer q.writing.Unlock()
	q.mu.Lock()
	records := q.waiting
	q.waiting = nil
	q.mu.Unlock()
	if len(records) > 0 {
		write(q.Logs, records...)
	}
}
