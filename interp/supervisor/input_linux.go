package supervisor

import (
	"os"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"golang.org/x/sys/unix"
)

const (
	pipesKept = 64
	// How long an earlier stage of a pipeline is given to start or to write.
	pipePatience = 200 * time.Millisecond
)

// Input is what can be known of the data that a program will read from a descriptor.
type Input struct {
	Text    string     // what a shell itself has written to a pipe
	Files   []string   // the file that it, or the first stage of its pipeline, reads
	Writers [][]string // the arguments of the earlier stages, first to last
}

// A pipeLog remembers the latest programs that were started with a pipe for their output.
type pipeLog struct {
	mu     sync.Mutex
	stages []stage
}

type stage struct {
	argv    []string
	in, out string // as /proc shows descriptors: a path, or pipe:[inode]
}

func (c *Call) descriptor(fd int) string {
	name, _ := os.Readlink(c.proc("fd/" + strconv.Itoa(fd))) // empty if it is closed
	return name
}

func isPipe(descriptor string) bool { return strings.HasPrefix(descriptor, "pipe:") }

func (l *pipeLog) note(c *Call) {
	if chain := c.Chain(); len(chain) == 0 || chain[0].Name == "make" {
		return // it builds no pipelines, and starts more programs than anything else
	}
	if out := c.descriptor(1); isPipe(out) {
		s := stage{c.Argv, c.descriptor(0), out}
		l.mu.Lock()
		defer l.mu.Unlock()
		l.stages = append(l.stages[max(0, len(l.stages)-pipesKept):], s)
	}
}

// upstream returns the stages that lead to a pipe, and what the first of them reads.
func (l *pipeLog) upstream(pipe string) (writers [][]string, source string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	source = pipe
	for range pipesKept {
		next := source
		for _, s := range slices.Backward(l.stages) {
			if s.out == source {
				writers, next = append(writers, s.argv), s.in
			}
		}
		if next == source {
			break
		}
		source = next
	}
	slices.Reverse(writers)
	return writers, source
}

// Input looks at one of the caller's descriptors without consuming anything.
func (c *Call) Input(fd int) (in Input) {
	source := c.descriptor(fd)
	var info unix.Stat_t
	path := c.proc("fd/" + strconv.Itoa(fd))
	if unix.Stat(path, &info) != nil {
		return in
	}
	if isPipe(source) {
		text := peek(path)
		// How much a program has written so far is chance, and an approval must find the same input again.
		if in.Writers, source = c.tree.pipes.upstream(source); in.Writers == nil {
			in.Text = text
		}
	} else if info.Mode&unix.S_IFMT == unix.S_IFREG && info.Nlink == 0 {
		source = path
	}
	if file, err := os.Stat(source); err == nil && file.Mode().IsRegular() {
		in.Files = []string{source}
	}
	return in
}

// peek returns what a pipe holds. Once it holds something or has closed, its writers have started too.
func peek(path string) string {
	pipe, err := unix.Open(path, unix.O_RDONLY|unix.O_NONBLOCK|unix.O_CLOEXEC, 0)
	if err != nil {
		return ""
	}
	defer unix.Close(pipe)
	var copied [2]int
	if await(pipe, unix.POLLIN, int(pipePatience.Milliseconds()))&unix.POLLIN == 0 || unix.Pipe2(copied[:], unix.O_CLOEXEC) != nil {
		return ""
	}
	defer unix.Close(copied[0])
	defer unix.Close(copied[1])
	size, err := unix.Tee(pipe, copied[1], 1<<20, unix.SPLICE_F_NONBLOCK)
	if err != nil || size == 0 {
		return ""
	}
	text := make([]byte, size)
	n, _ := unix.Read(copied[0], text)
	return string(text[:max(n, 0)])
}
