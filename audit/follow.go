package audit

import (
	"context"
	"os"
	"time"
)

const followInterval = 200 * time.Millisecond

// Follow shows what Select would, and then each new record that matches, until
// the context ends. One that is shown while it runs is shown again with its status.
func Follow(ctx context.Context, log string, q Query, show func(*Record) error) error {
	current, err := openLog(log)
	if err != nil {
		return err
	}
	defer func() { current.close() }()
	running := map[string]*Record{}
	batch, err := current.selectRecords(q)
	for err == nil {
		for _, record := range batch {
			if record.Status == nil && record.ran() {
				running[record.ID] = record
			}
			if err := show(record); err != nil {
				return err
			}
		}
		select {
		case <-ctx.Done():
			return nil
		case <-time.After(followInterval):
		}
		var next *reader
		if next, err = openLog(log); err == nil {
			batch, err = next.after(current, q, running)
			current.close()
			current = next
		}
	}
	return err
}

// after returns the matching records that began or ended since an earlier reader was opened.
func (r *reader) after(earlier *reader, q Query, running map[string]*Record) (batch []*Record, err error) {
	fresh := map[string]bool{}
	visit := func(line []byte) {
		record, decodeErr := decode(line)
		switch {
		case decodeErr != nil:
			err = decodeErr
		case record == nil || record.ID == "":
		case record.Type == TypeEnd:
			if begun := running[record.ID]; begun != nil {
				delete(running, record.ID)
				begun.finish(record)
				if !fresh[record.ID] {
					batch = append(batch, begun)
				}
			}
		case q.mayMatch(line) && q.matches(record):
			running[record.ID], fresh[record.ID] = record, true
			batch = append(batch, record)
		}
	}
	for _, p := range r.parts {
		if err := p.forward(earlier.sizeOf(p), visit); err != nil {
			return nil, err
		}
	}
	return batch, err
}

// sizeOf is how much of a file the reader holds, under whatever name.
func (r *reader) sizeOf(file part) int64 {
	info, _ := file.Stat()
	for _, p := range r.parts {
		if own, _ := p.Stat(); os.SameFile(own, info) {
			return min(p.size, file.size)
		}
	}
	return 0
}
