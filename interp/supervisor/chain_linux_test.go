package supervisor

import (
	"os"
	"slices"
	"strings"
	"testing"

	"golang.org/x/sys/unix"
)

func TestInferredChainIsTheOneInProc(t *testing.T) {
	b := newBench(t)
	b.run("export COMPARE=1; $SELF spawn one & $SELF spawn two; wait; for i in 1 2 3; do /bin/true; (/bin/true); sh -c /bin/true; done")
	calls := b.calls()
	if i := slices.IndexFunc(calls, func(call string) bool { return !strings.Contains(call, "same=true") }); i >= 0 || len(calls) < 600 {
		t.Errorf("of %d calls, number %d differs: %q", len(calls), i, calls[max(i, 0)])
	}
	if _, _, errno := unix.RawSyscall(unix.SYS_KCMP, uintptr(os.Getpid()), uintptr(os.Getpid()), kcmpVM); errno != 0 {
		t.Skip("nothing can be inferred without kcmp:", errno)
	}
	b.saw("exec true same=true inferred=true")
}

func TestStopOfAnInferredCaller(t *testing.T) {
	b := newBench(t)
	if out, status := b.run("export COMPARE=1; $SELF spawn $(printf for)bidden; echo went on"); out != "" || !status.Signaled() {
		t.Errorf("status %v, output %q", status, out)
	}
	b.saw("report refused")
}
