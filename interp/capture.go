package interp

import (
	"strings"
	"sync"

	"golang.org/x/sys/unix"
)

// A capture receives the output of $(…). Builtins write to memory; a pipe is
// made only once a program needs a real descriptor.
type capture struct {
	mu       sync.Mutex
	output   strings.Builder
	overflow bool
	writer   int           // the pipe's write end, or -1
	drained  chan struct{} // closed at the pipe's end of file
}

func newCapture() *file {
	return (&file{fd: -1, capture: &capture{writer: -1}, feed: new(feed), writes: true}).retain()
}

// write stores text, unless it has to follow a program's output through the pipe.
func (c *capture) write(text string) (pipe int, err error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.writer < 0 && !c.store(text) {
		err = unix.EPIPE
	}
	return c.writer, err
}

func (c *capture) store(text string) bool {
	if c.overflow = c.overflow || c.output.Len()+len(text) > maxValue; !c.overflow {
		c.output.WriteString(text)
	}
	return !c.overflow
}

func (c *capture) pipe() (int, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.writer >= 0 {
		return c.writer, nil
	}
	fds, err := rawPipe()
	if err != nil {
		return -1, err
	}
	c.writer, c.drained = fds[1], make(chan struct{})
	go func() {
		defer close(c.drained)
		defer closeFD(fds[0])
		_ = readChunks(fds[0], c.store) // a pipe of our own has no read errors
	}()
	return c.writer, nil
}

func (c *capture) close() {
	if c.writer >= 0 {
		closeFD(c.writer)
	}
}

// result waits for every writer to finish.
func (c *capture) result() (output string, complete bool) {
	if c.drained != nil {
		<-c.drained
	}
	return c.output.String(), !c.overflow
}
