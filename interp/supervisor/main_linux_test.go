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
	case "available":
		fmt.Println(Available())
	case "signalled":
		deleteAmidSignals(os.Getenv("FILE"))
	case "spawn":
		spawnAndExec(os.Args[2:])
	case "calls":
		rareCalls()
	default:
		os.Exit(m.Run())
	}
}

func rareCalls() {
	dir, _ := unix.Open("sub", unix.O_PATH, 0)
	fd, _ := unix.Openat2(dir, "../a", &unix.OpenHow{Flags: unix.O_RDWR})
	_ = errors.Join(unix.Ftruncate(fd, 100), unix.Fallocate(fd, 0, 0, 200), unix.Truncate("b", 1), unix.Ftruncate(fd, 50),
		unix.Fallocate(fd, unix.FALLOC_FL_PUNCH_HOLE|unix.FALLOC_FL_KEEP_SIZE, 0, 10), unix.Ftruncate(fd, 0),
		unix.Renameat2(unix.AT_FDCWD, "a", dir, "c", unix.RENAME_EXCHANGE),
		unix.Renameat2(unix.AT_FDCWD, "a", dir, "c", unix.RENAME_NOREPLACE),
		unix.Unlink(fmt.Sprintf("/proc/self/fd/%d/c", dir)))
	_, _ = unix.Openat2(dir, "../a", &unix.OpenHow{Flags: unix.O_RDONLY})
}

// spawnAndExec starts many programs by vfork, the last with these arguments. Then a new thread execs.
func spawnAndExec(last []string) {
	for _, argv := range append(slices.Repeat([][]string{{"true"}}, 300), last) {
		pid, _ := syscall.ForkExec("/bin/true", argv, &syscall.ProcAttr{Env: os.Environ()})
		reap(pid)
	}
	for range 20 { // use up the threads that are older than the programs
		locked := make(chan struct{})
		go func() { runtime.LockOSThread(); close(locked); time.Sleep(time.Hour) }()
		<-locked
	}
	onSpareThread(func() { panic(syscall.Exec("/bin/true", []string{"true"}, os.Environ())) })
	time.Sleep(time.Hour)
}

func deleteAmidSignals(path string) {
	runtime.LockOSThread()
	thread := unix.Gettid()
	go func() {
		for range 2000 {
			time.Sleep(5 * time.Millisecond)
			_ = unix.Tgkill(os.Getpid(), thread, unix.SIGURG)
		}
		os.Exit(1)
	}()
	_ = unix.Unlink(path)
}

func newClient() *Client { return &Client{Argv: []string{"supervisor", "serve"}} }

// A logger writes down each call, with paths relative to its brief, and refuses those that mention "forbidden".
type logger struct {
	dir string
	log *os.File
}

func (l *logger) Call(c *Call) error {
	names := []string{"exec", "append", "update", "erase", "overwrite", "delete", "rename", "exchange", "link", "symlink"}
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
		if _, set := c.Getenv("COMPARE"); set {
			same := slices.EqualFunc(c.Chain(), c.jobChain(), func(a, b Process) bool { return a.ID == b.ID && a.Name == b.Name })
			line += fmt.Sprintf(" same=%t inferred=%t", same, c.Chain()[0].group == 0)
		}
	}
	fmt.Fprintln(l.log, strings.ReplaceAll(line, l.dir+"/", ""))
	if c.Op == Delete && strings.Contains(line, "slow") {
		time.Sleep(50 * time.Millisecond)
	}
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
