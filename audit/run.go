package audit

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"time"
)

// RunVariable holds the path of the Run that a shell and its children record into.
const RunVariable = "GSHELL_AUDIT"

// A Run is one `gshell audit`: the path of a log of its own, which takes builtins too.
type Run string

const (
	runSuffix = ".audit.jsonl"
	keptRuns  = 20
)

func runsDir(state string) string { return filepath.Join(state, "audits") }

// NewRun begins a run in a state folder, and deletes all but the latest earlier ones.
func NewRun(state string) (Run, error) {
	if state == "" {
		return "", errors.New("there is no state folder")
	}
	if err := os.MkdirAll(runsDir(state), 0o700); err != nil {
		return "", err
	}
	earlier := Runs(state)
	for _, old := range earlier[:max(0, len(earlier)-keptRuns+1)] {
		for _, path := range append(fullFiles(string(old)), headPath(string(old)), old.observeMark(state), string(old)) {
			_ = os.Remove(path) // the next run tries again
		}
	}
	id := fmt.Sprintf("%s-%04x", time.Now().UTC().Format("20060102-150405.000"), rand.N(1<<16))
	run := Run(filepath.Join(runsDir(state), id+runSuffix))
	// Writing the head proves that the disk has room.
	if err := os.WriteFile(headPath(string(run)), head{}.encode(), 0o600); err != nil {
		return "", err
	}
	return run, os.WriteFile(string(run), nil, 0o600)
}

// Runs lists the runs that a state folder holds, oldest first.
func Runs(state string) []Run {
	entries, _ := os.ReadDir(runsDir(state)) // no folder, no runs
	var runs []Run
	for _, entry := range entries {
		if run := Run(filepath.Join(runsDir(state), entry.Name())); run.Valid() {
			runs = append(runs, run)
		}
	}
	return runs
}

// Valid reports whether the path is named like a run. Anybody can set
// RunVariable, and must not thereby have gshell append to some other file.
func (r Run) Valid() bool {
	return filepath.IsAbs(string(r)) && strings.HasSuffix(string(r), runSuffix)
}

// ID is the name by which people refer to the run.
func (r Run) ID() string { return strings.TrimSuffix(filepath.Base(string(r)), runSuffix) }

// Log returns the run's log. Its limit keeps an endless loop from filling the disk.
func (r Run) Log() *Log { return &Log{Path: string(r), RotateAt: 64 << 20, Keep: 3} }

// observeMark is always in the state folder, where an agent may not write.
func (r Run) observeMark(state string) string {
	return filepath.Join(runsDir(state), r.ID()+".observe")
}

// Observe lets the run's stops pass until end is called or this process dies.
func (r Run) Observe(state string) (end func(), err error) {
	mark, err := os.OpenFile(r.observeMark(state), os.O_CREATE|os.O_RDWR, 0o600)
	if err != nil {
		return nil, err
	}
	end = func() {
		_ = os.Remove(mark.Name()) // unlocked, it means nothing
		mark.Close()
	}
	return end, syscall.Flock(int(mark.Fd()), syscall.LOCK_EX)
}

// Observed reports whether Observe is in force.
func (r Run) Observed(state string) bool {
	mark, err := os.Open(r.observeMark(state))
	if err != nil {
		return false
	}
	defer mark.Close()
	return errors.Is(syscall.Flock(int(mark.Fd()), syscall.LOCK_SH|syscall.LOCK_NB), syscall.EWOULDBLOCK)
}
