package supervisor

import (
	"os"
	"testing"

	"golang.org/x/sys/unix"
)

func TestThreadStandsForItsProcess(t *testing.T) {
	found := make(chan Process)
	onSpareThread(func() {
		p, _ := findProcess(unix.Gettid())
		found <- p
	})
	if p := <-found; p.PID != os.Getpid() || p.parent != os.Getppid() {
		t.Errorf("got %+v", p)
	}
}
