package audit

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
)

// A Verification is what was found by following a log's chain.
type Verification struct {
	Records int     `json:"records"`
	First   int64   `json:"first"` // the number of the oldest that is kept
	Last    int64   `json:"last"`
	Hash    string  `json:"hash"` // of the last record; a copy kept elsewhere shows a rewritten chain
	Faults  []Fault `json:"faults,omitempty"`
}

// A Fault is one place at which the chain does not hold.
type Fault struct {
	File    string `json:"file"`
	Line    int    `json:"line,omitempty"`
	Problem string `json:"problem"`
}

// Verify checks every record against its hash and the record before it.
func Verify(log string) (*Verification, error) {
	r, err := openLog(log)
	if err != nil {
		return nil, err
	}
	defer r.close()
	v := verifier{}
	for _, p := range r.parts {
		v.file, v.line = p.Name(), 0
		if err := p.forward(0, v.check); err != nil {
			return nil, err
		}
	}
	v.file, v.line = r.path, 0
	switch {
	case r.head.seq > v.last.seq && r.head.hash == v.last.hash:
		v.fault("%s could not be written", numbers(v.last.seq+1, r.head.seq))
	case r.head.seq > v.last.seq+v.damaged:
		v.fault("missing at the end: %s", numbers(v.last.seq+v.damaged+1, r.head.seq))
	case r.head.seq == v.last.seq && r.head.hash != v.last.hash:
		v.fault("edited: record %d is not the one that was written last", v.last.seq)
	}
	if v.oldest != "" && !slices.ContainsFunc(r.parts, func(p part) bool { return filepath.Base(p.Name()) == v.oldest }) {
		v.fault("missing: the file %s", v.oldest)
	}
	v.Last, v.Hash = v.last.seq, fmt.Sprintf("%x", v.last.hash)
	return &v.Verification, nil
}

type verifier struct {
	Verification
	file    string
	line    int
	last    link
	damaged int64  // lines since last whose place in the chain is unknown
	oldest  string // the file that the latest rotation kept
}

func (v *verifier) fault(format string, args ...any) {
	v.Faults = append(v.Faults, Fault{v.file, v.line, fmt.Sprintf(format, args...)})
}

func (v *verifier) check(line []byte) {
	v.line++
	own, prev, ok := readSeal(line)
	if !ok {
		v.fault("torn: the line is not a whole record")
		v.damaged++
		return
	}
	if !intact(line, own) {
		v.fault("edited: record %d does not match its hash", own.seq)
		v.damaged++
		return
	}
	opensFile := false
	if Type(peek(line, "type")) == TypeRotation {
		if rotation, _ := decode(line); rotation != nil && rotation.Oldest != "" {
			opensFile, v.oldest = true, rotation.Oldest
		}
	}
	switch expected := v.last.seq + 1; {
	case v.Records == 0 && opensFile: // what came before has expired
	case own.seq < expected:
		v.fault("out of order: record %d comes after record %d", own.seq, v.last.seq)
	case own.seq > expected && prev == v.last.hash:
		v.fault("%s could not be written", numbers(expected, own.seq-1))
	case own.seq > expected+v.damaged:
		v.fault("missing: %s", numbers(expected+v.damaged, own.seq-1))
	case own.seq == expected && prev != v.last.hash:
		v.fault("edited: record %d is not the one that record %d was written after", v.last.seq, own.seq)
	}
	if v.Records++; v.Records == 1 {
		v.First = own.seq
	}
	v.last, v.damaged = own, 0
}

func numbers(first, last int64) string {
	if first == last {
		return fmt.Sprintf("record %d", first)
	}
	return fmt.Sprintf("records %d to %d", first, last)
}

// String lists the faults, or says that there are none.
func (v *Verification) String() string {
	if len(v.Faults) == 0 && v.Records == 0 {
		return "The log is empty."
	}
	if len(v.Faults) == 0 {
		return fmt.Sprintf("The chain holds: %s, ending in hash %s.", numbers(v.First, v.Last), v.Hash)
	}
	var lines []string
	for _, f := range v.Faults {
		lines = append(lines, Frame{File: f.File, Line: f.Line}.place()+": "+Printable(f.Problem))
	}
	return strings.Join(firstOf(lines, 100), "\n")
}
