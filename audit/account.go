package audit

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"
)

// An Account says what an audited script or a session did.
type Account struct {
	Version int     `json:"v"`
	Audit   string  `json:"audit,omitempty"`
	Session string  `json:"session,omitempty"`
	Summary Summary `json:"summary"`
	Tree    []*Node `json:"tree"`

	records []*Record
}

// A Summary counts what an Account holds.
type Summary struct {
	Started      time.Time `json:"started"`
	Microseconds int64     `json:"us"`
	Status       *int      `json:"status,omitempty"` // of an audited script
	Lines        int       `json:"lines"`
	Programs     int       `json:"programs"`
	Builtins     int       `json:"builtins"` // and functions
	Failed       int       `json:"failed"`
	Stops        []*Record `json:"stops"`
	Written      []string  `json:"written"`
	Deleted      []string  `json:"deleted"`
	Undo         []string  `json:"undo"` // ids under which losses were saved

	// Incomplete is set when the earliest records have expired, or some are damaged.
	Incomplete bool `json:"incomplete,omitempty"`
}

// NewAccount sums up records, given oldest first.
func NewAccount(records []*Record) *Account {
	s := Summary{Stops: []*Record{}}
	written, deleted, undo := map[string]bool{}, map[string]bool{}, map[string]bool{}
	for _, r := range records {
		if s.Started.IsZero() {
			s.Started = r.Time
		}
		s.Microseconds = max(s.Microseconds, r.Time.Sub(s.Started).Microseconds()+r.Microseconds)
		if r.Stopped() {
			s.Stops = append(s.Stops, r)
		}
		if !r.ran() {
			continue
		}
		switch r.Type {
		case TypeLine:
			s.Lines++
		case TypeCommand:
			s.Programs++
		case TypeBuiltin:
			s.Builtins++
		}
		if r.Type == TypeCommand && r.failed() {
			s.Failed++
		}
		if r.Undo != "" {
			undo[r.Undo] = true
		}
		for _, e := range r.Effects {
			switch e.Op {
			case "append", "overwrite", "update", "replace":
				written[e.Path] = true
			case "delete":
				deleted[e.Path] = true
			case "move":
				deleted[e.Path], written[e.To] = true, true
			case "link", "copy":
				written[e.To] = true
			}
		}
	}
	s.Written, s.Deleted, s.Undo = sortedKeys(written), sortedKeys(deleted), sortedKeys(undo)
	a := &Account{Version: Version, Summary: s, Tree: append([]*Node{}, Tree(records)...), records: records}
	if len(records) > 0 {
		a.Session = records[0].Session
	}
	return a
}

// sortedKeys never returns nil, which JSON would give as null.
func sortedKeys(set map[string]bool) []string {
	return append([]string{}, slices.Sorted(maps.Keys(set))...)
}

// Account reads what the run has recorded so far.
func (r Run) Account() (*Account, error) {
	records, err := Select(string(r), Query{})
	if err != nil {
		return nil, err
	}
	chain, err := Verify(string(r))
	if err != nil {
		return nil, err
	}
	a := NewAccount(records)
	a.Audit, a.Summary.Incomplete = r.ID(), chain.First > 1 || len(chain.Faults) > 0
	if len(records) > 0 && records[0].Type == TypeLine {
		a.Summary.Status = records[0].Status
	}
	return a, nil
}

// counts gives the summary's figures in words.
func (s *Summary) counts() []string {
	var counts []string
	if s.Status != nil {
		counts = append(counts, fmt.Sprint("exit ", *s.Status))
	}
	return append(counts,
		brief(s.duration()),
		fmt.Sprintf("%s (%d failed)", counted(s.Programs, "program"), s.Failed),
		counted(s.Builtins, "builtin"),
		counted(len(s.Stops), "stop"),
		counted(len(s.Written), "file")+" written",
		fmt.Sprint(len(s.Deleted), " deleted"),
	)
}

func (s *Summary) duration() time.Duration { return time.Duration(s.Microseconds) * time.Microsecond }

func counted(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprint(n, " ", noun)
}

const incomplete = "Some records are missing: there were more than is kept, or they could not be written."

// String gives the summary and then the tree, for a terminal.
func (a *Account) String() string {
	var out strings.Builder
	s := &a.Summary
	fmt.Fprintf(&out, "audit %s\n  %s\n", a.Audit, strings.Join(s.counts(), ", "))
	if s.Incomplete {
		fmt.Fprintf(&out, "  %s\n", incomplete)
	}
	list := func(heading string, lines []string) {
		for _, line := range firstOf(lines, 20) {
			fmt.Fprintf(&out, "  %-9s%s\n", heading, shorten(Printable(line)))
			heading = ""
		}
	}
	var stops []string
	for _, r := range s.Stops {
		stops = append(stops, fmt.Sprintf("%s  [%s]", shorten(r.What()), strings.Join(present(r.where(), r.stop(), r.Rule), ", ")))
	}
	list("stops:", stops)
	list("written:", s.Written)
	list("deleted:", s.Deleted)
	for _, id := range s.Undo {
		list("to undo:", []string{"gshell undo " + id})
	}
	out.WriteByte('\n')
	drawTree(&out, a.Tree, "")
	return out.String()
}
