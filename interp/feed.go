package interp

import (
	"slices"
	"sync"
	"time"
)

// A feed notes what is put into a pipe, so that the gate can judge the command
// that reads it: SQL from echo, or a download for an interpreter.
type feed struct {
	mu       sync.Mutex
	text     []byte
	files    []string
	writers  [][]string
	upstream []*feed

	settled chan struct{} // closed once the first program has started, or nothing more can be learnt
	once    sync.Once
}

const (
	feedText    = 1 << 20     // how much of what builtins write is kept
	pipeSize    = 4096        // the least that a pipe holds before its writer may block
	feedWriters = 64          // how many programs are remembered
	feedWait    = time.Second // how long a slow earlier stage may hold up a later one
)

func newFeed() *feed { return &feed{settled: make(chan struct{})} }

func (f *feed) settle() {
	if f.settled != nil {
		f.once.Do(func() { close(f.settled) })
	}
}

func (f *feed) wrote(text string) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.text = append(f.text, text[:min(len(text), feedText-len(f.text))]...)
	if len(f.text) > 16*pipeSize {
		f.settle()
	}
}

// started notes a program that writes to the pipe, and what that program reads.
func (f *feed) started(argv []string, input *file) {
	f.mu.Lock()
	defer f.mu.Unlock()
	defer f.settle()
	if len(f.writers) >= feedWriters {
		return
	}
	f.writers = append(f.writers, slices.Clone(argv))
	if input == nil {
		return
	}
	f.text = append(f.text, input.text[:min(len(input.text), feedText-len(f.text))]...)
	if input.path != "" {
		f.files = append(f.files, input.path)
	}
	if input.feed != nil && !input.writes && input.feed != f {
		f.upstream = append(f.upstream, input.feed)
	}
}

func (f *feed) foresee(writers [][]string) {
	f.writers = writers
	f.settle()
}

func (f *feed) describe() Input { return f.gather(time.Now().Add(feedWait), feedWriters) }

func (f *feed) await(deadline time.Time) {
	if f.settled == nil {
		return
	}
	select {
	case <-f.settled:
	default: // only now is a timer worth its cost
		select {
		case <-f.settled:
		case <-time.After(time.Until(deadline)):
		}
	}
}

func (f *feed) gather(deadline time.Time, depth int) (in Input) {
	f.await(deadline)
	f.mu.Lock()
	own, upstream := Input{string(f.text), f.files, f.writers}, f.upstream
	f.mu.Unlock()
	for _, earlier := range upstream {
		if depth > 0 {
			in = in.then(earlier.gather(deadline, depth/2))
		}
	}
	return in.then(own)
}

func (in Input) then(next Input) Input {
	return Input{in.Text + next.Text, append(in.Files, next.Files...), append(in.Writers, next.Writers...)}
}

func (f *file) input() Input {
	switch {
	case f == nil || f.writes:
		return Input{}
	case f.feed != nil:
		return f.feed.describe()
	case f.path != "":
		return Input{Files: []string{f.path}}
	}
	return Input{Text: f.text}
}
