package supervisor

import (
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"golang.org/x/sys/unix"
)

// The test binary is also the supervisor, and the programs that need a system call no tool makes.
func TestMain(m *testing.M) {
	switch os.Args[min(1, len(os.Args)-1)] {
	case "serve":
		if Serve(func(_ Process, brief []byte, files []int) Judge {
			return &logger{string(brief), os.NewFile(uintptr(files[0]), "log")}
		}) != nil {
			os.Exit(1)
		}
	case "exec":
		runtime.LockOSThread()
		log, _ := unix.Open("log", unix.O_WRONLY|unix.O_APPEND|unix.O_CLOEXEC, 0)
		dir, _ := unix.Getwd()
		if err := (&Watch{Client: newClient(), Brief: []byte(dir), Files: []int{log}}).Prepare(); err != nil {
			panic(err)
		}
		panic(syscall.Exec(os.Args[2], os.Args[2:], os.Environ()))
	case "nested":
		fmt.Println(Nested(), Available(), string(Inheritance()))
		pid, _ := (&Watch{Brief: []byte("inner")}).Start("/bin/true", []string{"true"}, &syscall.ProcAttr{})
		reap(pid)
		StopOuterLine("from within")
		fmt.Println("went on")
	case "calls":
		rareCalls()
	default:
		os.Exit(m.Run())
	}
}

func rareCalls() {
	dir, _ := unix.Open("sub", unix.O_PATH, 0)
	fd, _ := unix.Openat2(dir, "../a", &unix.OpenHow{Flags: unix.O_RDWR})
	_ = errors.Join(unix.Ftruncate(fd, 100), unix.Ftruncate(fd, 0), unix.Truncate("b", 1),
		unix.Renameat2(unix.AT_FDCWD, "a", dir, "c", unix.RENAME_EXCHANGE),
		unix.Renameat2(unix.AT_FDCWD, "a", dir, "c", unix.RENAME_NOREPLACE),
		unix.Unlink(fmt.Sprintf("/proc/self/fd/%d/c", dir)))
	_, _ = unix.Openat2(dir, "../a", &unix.OpenHow{Flags: unix.O_RDONLY})
}

func newClient() *Client { return &Client{Argv: []string{"supervisor", "serve"}} }

// A logger writes down each call, with paths relative to its brief, and refuses those that mention "forbidden".
type logger struct {
	dir string
	log *os.File
}

func (l *logger) Call(c *Call) error {
	names := []string{"exec", "append", "update", "overwrite", "delete", "rename", "exchange", "link", "symlink"}
	line := strings.TrimSpace(strings.Join([]string{names[c.Op], c.Path, c.To}, " "))
	if c.Op == Exec {
		line = "exec " + strings.Join(c.Argv, " ")
		if _, set := c.Getenv("DETAILS"); set {
			var chain []string
			for _, p := range c.Chain() {
				chain = append(chain, p.Name)
			}
			line += fmt.Sprintf(" path=%s chain=%s in=%q", c.Path, chain, c.Input(0))
		}
	}
	fmt.Fprintln(l.log, strings.ReplaceAll(line, l.dir+"/", ""))
	for strings.Contains(line, "question") && !c.Gone() && !exists(l.dir+"/answer") {
		time.Sleep(5 * time.Millisecond)
	}
	if strings.Contains(line, "forbidden") && !strings.Contains(line, "sh -c") {
		return errors.New("refused")
	}
	return nil
}

func (l *logger) Inheritance(*Call) []byte     { return []byte("heir") }
func (l *logger) Nested(_ *Call, brief []byte) { fmt.Fprintf(l.log, "brief %s\n", brief) }
func (l *logger) Close()                       { fmt.Fprintln(l.log, "closed") }

func (l *logger) Report(message string) bool {
	if exists(l.dir + "/shell-gone") {
		return false
	}
	fmt.Fprintln(l.log, "report", strings.TrimSpace(message))
	return true
}

// A bench is a folder with the files a, b and sub/c, and a supervisor.
type bench struct {
	testing.TB
	dir    string
	client *Client
	log    *os.File
}

func newBench(t testing.TB) *bench {
	if err := Available(); err != nil || Nested() {
		t.Skip("no supervisor here:", err)
	}
	dir, _ := filepath.EvalSymlinks(t.TempDir())
	b := &bench{TB: t, dir: dir, client: newClient()}
	b.plain("mkdir sub; echo a >a; echo b >b; echo c >sub/c; : >log")
	var err error
	if b.log, err = os.OpenFile(dir+"/log", os.O_WRONLY|os.O_APPEND, 0); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { b.client.Close(); b.log.Close() })
	return b
}

func (b *bench) environment() []string {
	self, _ := os.Executable()
	return []string{"PATH=/missing:/usr/bin:/bin", "SELF=" + self}
}

func (b *bench) plain(script string) string {
	cmd := exec.Command("/bin/sh", "-c", script)
	cmd.Dir, cmd.Env = b.dir, b.environment()
	out, err := cmd.CombinedOutput()
	if err != nil {
		b.Fatalf("%s: %v\n%s", script, err, out)
	}
	return string(out)
}

// need skips the test unless the script works unwatched.
func (b *bench) need(script string) {
	if !strings.HasSuffix(b.plain("("+script+") >/dev/null 2>&1 && echo works; true"), "works\n") {
		b.Skip("this machine cannot run:", script)
	}
}

// run returns the output of a watched script, once nothing holds its pipe.
func (b *bench) run(script string) (string, syscall.WaitStatus) {
	r, w, _ := os.Pipe()
	defer r.Close()
	watch := Watch{Client: b.client, Brief: []byte(b.dir), Files: []int{int(b.log.Fd())}}
	pid, err := watch.Start("/bin/sh", []string{"sh", "-c", script}, &syscall.ProcAttr{
		Dir: b.dir, Env: b.environment(), Files: []uintptr{0, w.Fd(), w.Fd()},
		Sys: &syscall.SysProcAttr{Setpgid: true, Pdeathsig: syscall.SIGKILL},
	})
	w.Close()
	if err != nil {
		b.Fatal(err)
	}
	out, _ := io.ReadAll(r)
	var status syscall.WaitStatus
	if _, err := syscall.Wait4(pid, &status, 0, nil); err != nil {
		b.Fatal(err)
	}
	return string(out), status
}

// calls returns the log, once the tree has ended.
func (b *bench) calls() []string {
	for range 2000 {
		text, _ := os.ReadFile(b.dir + "/log")
		if before, ok := strings.CutSuffix(string(text), "closed\n"); ok {
			return strings.FieldsFunc(before, func(r rune) bool { return r == '\n' })
		}
		time.Sleep(5 * time.Millisecond)
	}
	b.Fatal("the tree never ended")
	return nil
}

func (b *bench) saw(call string) {
	b.Helper()
	if calls := b.calls(); !slices.Contains(calls, call) {
		b.Errorf("no %q in %q", call, calls)
	}
}

func TestCallsAreDecoded(t *testing.T) {
	for _, test := range [][2]string{
		{"cat a <b >/dev/null", "exec cat a"},
		{"no-such-program; ./a; ./sub", ""},
		{": >a; : >>a; : <>a; : >new; : >missing/x", "overwrite a|append a|update a|append new"},
		{"rm a missing; rmdir sub", "exec rm a missing|delete a|exec rmdir sub"},
		{"rm -r sub", "exec rm -r sub|delete sub/c"},
		{"mv a b", "exec mv a b|rename a b"},
		{"mv sub/ new/", "exec mv sub/ new/|rename sub new"},
		{"ln a l", "exec ln a l|link a l"},
		{"ln -s ../a sub/l; : >sub/l; rm sub/l", "exec ln -s ../a sub/l|symlink a sub/l|overwrite a|exec rm sub/l|delete sub/l"},
		{"ln -s $PWD/new l; : >l", "exec ln -s new l|symlink new l|append new"},
		{"mkdir sub/d; ln -s sub/d l; : >l/../c", "exec mkdir sub/d|exec ln -s sub/d l|symlink sub/d l|overwrite sub/c"},
		{"exec 5<a; : >/dev/fd/5", "overwrite a"},
		{`: >"$(printf '\377')"`, "append \xff"},
	} {
		t.Run(test[0], func(t *testing.T) {
			b := newBench(t)
			b.run(test[0])
			if got := strings.Join(b.calls(), "|"); got != test[1] {
				t.Errorf("got  %s\nwant %s", got, test[1])
			}
		})
	}
}

func TestRareCallsAreDecoded(t *testing.T) {
	b := newBench(t)
	b.run("$SELF calls")
	want := "update a|overwrite a|overwrite b|exchange a sub/c|delete sub/c"
	if got := strings.Join(b.calls()[1:], "|"); got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}

func TestLongArguments(t *testing.T) {
	b := newBench(t)
	b.run("env true $(seq 30000)")
	if calls := b.calls(); len(strings.Fields(calls[len(calls)-1])) != 30002 {
		t.Errorf("the last call has %d bytes", len(calls[len(calls)-1]))
	}
}

func TestChainAndInput(t *testing.T) {
	b := newBench(t)
	b.run("cat <a | tr a x | DETAILS=1 /usr/bin/sort; true")
	b.saw(`exec /usr/bin/sort path=/usr/bin/sort chain=[sh sh] in={"" ["a"] [["cat"] ["tr" "a" "x"]]}`)
	b = newBench(t)
	if out, _ := b.run("echo text | DETAILS=1 /usr/bin/sort; true"); out != "text\n" {
		t.Errorf("looking at the input left %q", out)
	}
	b.saw(`exec /usr/bin/sort path=/usr/bin/sort chain=[sh sh] in={"text\n" [] []}`)
}

func TestStopEndsTheTree(t *testing.T) {
	for _, script := range []string{
		"rm forbidden || true; echo went on",
		"(sh -c 'timeout 9 touch forbidden; echo went on'; echo went on) | cat; echo went on",
		"trap '' TERM; touch forbidden; echo went on",
		"sleep 60 & touch forbidden; echo went on",
	} {
		b := newBench(t)
		if out, status := b.run(script); strings.Contains(out, "went on") || !status.Signaled() || exists(b.dir+"/forbidden") {
			t.Errorf("%s: status %v, output %q", script, status, out)
		}
		b.saw("report refused")
	}
}

func TestStopWithoutAShell(t *testing.T) {
	b := newBench(t)
	out, _ := b.run(": >shell-gone; (sleep 0.05; touch forbidden; echo went on) &")
	if out != "refused\n" {
		t.Errorf("output %q", out)
	}
}

func TestQuestionStallsNobodyElse(t *testing.T) {
	b := newBench(t)
	if out, _ := b.run("env echo question & until grep -q 'questio[n]' log; do :; done; env echo first; : >answer; wait"); out != "first\nquestion\n" {
		t.Errorf("output %q", out)
	}
}

func TestBackgroundJobOutlivesTheShell(t *testing.T) {
	b := newBench(t)
	b.run("(until test -e go; do sleep 0.01; done; touch late) >/dev/null 2>&1 &")
	supervisor := b.client.child
	b.client.Close()
	b.plain(": >go")
	b.saw("append late")
	reap(supervisor) // it leaves with its last process
}

func TestDeadSupervisorFailsCalls(t *testing.T) {
	b := newBench(t)
	b.run("true")
	out, _ := b.run(fmt.Sprintf("kill -9 %d; rm a; echo lost >b", b.client.child))
	if got := b.plain("cat a b"); got != "a\nb\n" {
		t.Errorf("the files hold %q after %q", got, out)
	}
	if out, _ := b.run("cat a"); out != "a\n" {
		t.Errorf("the next command, with a new supervisor, printed %q", out)
	}
}

func TestExecHasNoStrayChild(t *testing.T) {
	b := newBench(t)
	b.need("perl -e 1")
	if out := b.plain(`$SELF exec /usr/bin/perl -e 'unlink "a"; print wait'`); out != "-1" {
		t.Errorf("wait returned %s", out)
	}
	b.saw("delete a")
}

func TestNestedShellUsesTheOuterSupervisor(t *testing.T) {
	b := newBench(t)
	if out, _ := b.run("$SELF nested; echo went on"); !strings.HasPrefix(out, "true <nil> heir\n") || strings.Count(out, "went on") > 1 {
		t.Errorf("output %q", out)
	}
	b.saw("brief inner")
	b.saw("report from within")
}

func TestSpecialPrograms(t *testing.T) {
	const unlink32 = `void _start(void) { __asm__ volatile("int $0x80" :: "a"(10), "b"("a")); __asm__ volatile("int $0x80" :: "a"(1), "b"(0)); }`
	for name, test := range map[string]struct{ need, script, want string }{
		"strace": {"strace true", "strace -f -o /dev/null rm a", "delete a"},
		"gdb":    {"gdb -batch -ex run true", "gdb -batch -ex run --args rm a", "delete a"},
		"bwrap":  {"bwrap --bind / / true", "bwrap --unshare-pid --bind / / --tmpfs $PWD/sub sh -c ': >sub/forbidden; rm a'", "delete a"},
		"32-bit": {"echo '" + unlink32 + "' | cc -m32 -static -nostdlib -fno-pie -o old -x c - && ./old && echo a >a", "./old", "delete a"},
	} {
		t.Run(name, func(t *testing.T) {
			b := newBench(t)
			b.need(test.need)
			if out, status := b.run(test.script); status != 0 || exists(b.dir+"/a") {
				t.Errorf("status %v, output %q", status, out)
			}
			b.saw(test.want)
		})
	}
}

func TestYama(t *testing.T) {
	for _, test := range []struct {
		scope            string
		privileged, want bool
	}{{"", false, true}, {"0", false, true}, {"1", false, false}, {"1", true, true}, {"2", true, true}, {"3", true, false}} {
		if got := yamaAllows(test.scope, func() bool { return test.privileged }); got != test.want {
			t.Errorf("%+v: got %v", test, got)
		}
	}
}

func FuzzParseStat(f *testing.F) {
	f.Add("a) 1 (b")
	f.Fuzz(func(t *testing.T, name string) {
		p, ok := parseStat(7, "7 ("+name+") S 4 5"+strings.Repeat(" 0", 46)+"\n")
		if !ok || p.Name != name || p.parent != 4 || p.group != 5 {
			t.Errorf("got %+v, %v", p, ok)
		}
		parseStat(7, name)
	})
}

func BenchmarkStart(b *testing.B) {
	bench := newBench(b)
	for b.Loop() {
		bench.run("")
	}
}

func BenchmarkExec(b *testing.B) {
	newBench(b).run(fmt.Sprintf("i=0; while [ $i -lt %d ]; do /bin/true; i=$((i+1)); done", b.N))
}

func BenchmarkOpen(b *testing.B) {
	newBench(b).run(fmt.Sprintf("i=0; while [ $i -lt %d ]; do : >>a; i=$((i+1)); done", b.N))
}
