package audit

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"
	"strings"
	"syscall"
	"time"
)

// A reader reads a log as it was when it was opened, whatever is written or rotated meanwhile.
type reader struct {
	path  string
	parts []part // oldest first
	head  head
}

type part struct {
	*os.File
	size int64
}

// openLog opens all files of a log. One that does not exist is empty.
func openLog(log string) (*reader, error) {
	r := &reader{path: log}
	if file, err := os.Open(headPath(log)); err == nil {
		defer file.Close()
		lock(int(file.Fd()), syscall.LOCK_SH, true)
		r.head = readHead(int(file.Fd()))
	}
	for _, path := range append(fullFiles(log), log) {
		if err := r.add(path); err != nil && !errors.Is(err, fs.ErrNotExist) {
			r.close()
			return nil, err
		}
	}
	return r, nil
}

func (r *reader) add(path string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	size, err := file.Seek(0, io.SeekEnd)
	r.parts = append(r.parts, part{file, size})
	return err
}

func (r *reader) close() {
	for _, p := range r.parts {
		p.Close()
	}
}

// forward visits each line with its newline. The last may have none.
func (p part) forward(from int64, visit func(line []byte)) error {
	lines := bufio.NewReaderSize(io.NewSectionReader(p, from, p.size-from), 64<<10)
	for {
		line, err := lines.ReadBytes('\n')
		if len(line) > 0 {
			visit(line)
		}
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
	}
}

// backward visits the lines from last to first, until visit returns false.
func (p part) backward(visit func(line []byte) bool) (more bool, err error) {
	var rest []byte // the end of a line that begins in an earlier block
	for end := p.size; end > 0; {
		size := min(end, int64(max(32<<10, len(rest))))
		end -= size
		block := make([]byte, size, int(size)+len(rest))
		if _, err := p.ReadAt(block, end); err != nil {
			return false, err
		}
		for rest = append(block, rest...); len(rest) > 0; {
			start := bytes.LastIndexByte(rest[:len(rest)-1], '\n') + 1
			if start == 0 && end > 0 {
				break
			}
			if !visit(rest[start:]) {
				return false, nil
			}
			rest = rest[:start]
		}
	}
	return true, nil
}

// A Query selects records. The zero Query selects all.
type Query struct {
	Session      string // a session's id, or its beginning
	Within       string // a folder that holds the working folder
	Since, Until time.Time
	Verdicts     []string
	Text         string // within the command, its files, its rule or its reason; in any case
	HideRoutine  bool   // leave out a harness's own wrapper, and a classifier's all-clear
	Last         int    // at most so many, the newest
}

// mayMatch rules out most lines without decoding them.
func (q *Query) mayMatch(line []byte) bool {
	return strings.HasPrefix(peek(line, "session"), q.Session) &&
		(len(q.Verdicts) == 0 || slices.Contains(q.Verdicts, peek(line, "verdict")))
}

func (q *Query) matches(r *Record) bool {
	if r.Time.Before(q.Since) || !q.Until.IsZero() && r.Time.After(q.Until) || q.HideRoutine && r.isRoutine() {
		return false
	}
	if q.Within != "" && !strings.HasPrefix(r.Dir+"/", stored(q.Within, textLimit)+"/") {
		return false
	}
	if q.Text == "" {
		return true
	}
	text := slices.Concat(r.Argv, []string{"\n", r.What(), r.Text, r.Rule, r.Why, r.Request})
	for _, effect := range r.Effects {
		text = append(text, effect.Path, effect.To)
	}
	return strings.Contains(strings.ToLower(strings.Join(text, " ")), strings.ToLower(q.Text))
}

func (r *Record) isRoutine() bool {
	return !r.Stopped() && (r.Actor == "plumbing" || r.Classified != nil && len(r.notes()) == 0)
}

// peek returns a field of plain text from the front of a line. Within a string
// a quote is always escaped, so users' text cannot pose as a field.
func peek(line []byte, key string) string {
	_, rest, _ := bytes.Cut(line, []byte(`,"`+key+`":"`))
	value, _, _ := bytes.Cut(rest, []byte(`"`))
	return string(value)
}

// decode returns nil for a damaged line, which is Verify's to report.
func decode(line []byte) (*Record, error) {
	var r Record
	if json.Unmarshal(line, &r) != nil || r.Version < 1 {
		return nil, nil //nolint:nilerr // See above.
	}
	if r.Version > Version {
		return nil, fmt.Errorf("the log has a record of version %d, and this gshell reads version %d; upgrade gshell", r.Version, Version)
	}
	return &r, nil
}

// disorder is how much older a record can be than the one before it, having waited for its turn.
const disorder = time.Minute

func (r *reader) selectRecords(q Query) (records []*Record, err error) {
	ends := map[string][]byte{}
	visit := func(line []byte) bool {
		id := peek(line, "id")
		if Type(peek(line, "type")) == TypeEnd {
			ends[id] = bytes.Clone(line)
			return true
		}
		endLine := ends[id]
		delete(ends, id)
		if id == "" || !q.mayMatch(line) {
			return true
		}
		var record *Record
		if record, err = decode(line); record == nil {
			return err == nil
		}
		if q.matches(record) {
			end, _ := decode(endLine)
			record.finish(end)
			records = append(records, record)
		}
		return (q.Last == 0 || len(records) < q.Last) && record.Time.Add(disorder).After(q.Since)
	}
	for _, p := range slices.Backward(r.parts) {
		if more, readErr := p.backward(visit); !more {
			err = errors.Join(err, readErr)
			break
		}
	}
	slices.Reverse(records)
	return records, err
}

// Select returns the records that match, oldest first, each with the status and
// duration of its end. It reads from the end of the log, and no further than it must.
func Select(log string, q Query) ([]*Record, error) {
	r, err := openLog(log)
	if err != nil {
		return nil, err
	}
	defer r.close()
	return r.selectRecords(q)
}

func (r *Record) finish(end *Record) {
	if end != nil {
		r.Status, r.Microseconds = end.Status, end.Microseconds
	}
}
