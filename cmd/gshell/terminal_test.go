package main

import (
	"os"
	"os/exec"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/creack/pty"
	"github.com/rogpeppe/go-internal/testscript"
	"golang.org/x/sys/unix"
	"golang.org/x/term"

	"gshell/guard/session"
)

func TestTerminal(t *testing.T) { testscript.Run(t, ttyParams(t, "testdata/terminal")) }

// ttyParams gives scripts these commands for real PTYs:
//
//	tty NAME PROGRAM...    start a program on a new terminal of 80 by 24
//	see NAME REGEXP        wait for new output; $SEEN is the first group
//	! see NAME REGEXP      it has not been in any output so far
//	press NAME KEYS        type, with Go's escapes
//	resize NAME COLS ROWS
//	signal NAME SIGNAL
//	ended NAME STATUS      wait for the end, and for the terminal to be as it was
func ttyParams(t *testing.T, dir string) testscript.Params {
	if session.InsideAgent() {
		t.Skip("nothing can be approved from inside an agent's shell")
	}
	params := scriptParams(dir)
	setup := params.Setup
	params.Setup = func(env *testscript.Env) error {
		env.Values[ttysKey{}] = map[string]*testTTY{}
		env.Setenv("TERM", "xterm")
		env.Setenv("NO_COLOR", "1")
		return setup(env)
	}
	params.Cmds = map[string]func(*testscript.TestScript, bool, []string){
		"tty": startTTY,
		"see": func(ts *testscript.TestScript, negated bool, args []string) {
			ttys(ts)[args[0]].see(ts, negated, regexp.MustCompile(args[1]))
		},
		"press": func(ts *testscript.TestScript, _ bool, args []string) {
			keys, err := strconv.Unquote(`"` + strings.ReplaceAll(args[1], `"`, `\"`) + `"`)
			ts.Check(err)
			_, err = ttys(ts)[args[0]].master.WriteString(keys)
			ts.Check(err)
		},
		"resize": func(ts *testscript.TestScript, _ bool, args []string) {
			size := &pty.Winsize{Cols: uint16(number(ts, args[1])), Rows: uint16(number(ts, args[2]))}
			ts.Check(pty.Setsize(ttys(ts)[args[0]].slave, size))
		},
		"signal": func(ts *testscript.TestScript, _ bool, args []string) {
			ts.Check(ttys(ts)[args[0]].cmd.Process.Signal(unix.SignalNum("SIG" + args[1])))
		},
		"ended": func(ts *testscript.TestScript, _ bool, args []string) {
			ttys(ts)[args[0]].ended(ts, number(ts, args[1]))
		},
	}
	return params
}

const patience = 20 * time.Second

type ttysKey struct{}

func ttys(ts *testscript.TestScript) map[string]*testTTY {
	return ts.Value(ttysKey{}).(map[string]*testTTY)
}

func number(ts *testscript.TestScript, text string) int {
	n, err := strconv.Atoi(text)
	ts.Check(err)
	return n
}

type testTTY struct {
	cmd           *exec.Cmd
	master, slave *os.File
	settings      term.State
	exited        chan struct{}

	mu     sync.Mutex
	output []byte
	seen   int
}

func startTTY(ts *testscript.TestScript, _ bool, args []string) {
	master, slave, err := pty.Open()
	ts.Check(err)
	ts.Check(pty.Setsize(slave, &pty.Winsize{Cols: 80, Rows: 24}))
	settings, err := term.GetState(int(slave.Fd()))
	ts.Check(err)

	cmd := exec.Command(args[1], args[2:]...)
	cmd.Dir, cmd.Stdin, cmd.Stdout, cmd.Stderr = ts.MkAbs("."), slave, slave, slave
	for _, name := range []string{"PATH", "HOME", "TERM", "NO_COLOR", "TMPDIR", "GOCOVERDIR", "GIT_CONFIG_NOSYSTEM"} {
		cmd.Env = append(cmd.Env, name+"="+ts.Getenv(name))
	}
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true, Setctty: true}
	ts.Check(cmd.Start())

	tty := &testTTY{cmd: cmd, master: master, slave: slave, settings: *settings, exited: make(chan struct{})}
	ttys(ts)[args[0]] = tty
	go func() { _ = cmd.Wait(); close(tty.exited) }()
	go tty.collect()
	ts.Defer(func() {
		_ = cmd.Process.Kill()
		<-tty.exited
		slave.Close()
		master.Close()
	})
}

func (tty *testTTY) collect() {
	chunk := make([]byte, 4096)
	for {
		n, err := tty.master.Read(chunk)
		if err != nil {
			return
		}
		tty.mu.Lock()
		tty.output = append(tty.output, chunk[:n]...)
		tty.mu.Unlock()
	}
}

func (tty *testTTY) shown() []byte {
	tty.mu.Lock()
	defer tty.mu.Unlock()
	return tty.output
}

func (tty *testTTY) see(ts *testscript.TestScript, negated bool, pattern *regexp.Regexp) {
	if negated {
		if pattern.Match(tty.shown()) {
			ts.Fatalf("the terminal shows %q", tty.shown())
		}
		return
	}
	for deadline := time.Now().Add(patience); time.Now().Before(deadline); time.Sleep(5 * time.Millisecond) {
		unread := tty.shown()[tty.seen:]
		if at := pattern.FindSubmatchIndex(unread); at != nil {
			ts.Setenv("SEEN", string(pattern.Expand(nil, []byte("$1"), unread, at)))
			tty.seen += at[1]
			return
		}
	}
	ts.Fatalf("the terminal shows %q", tty.shown()[tty.seen:])
}

func (tty *testTTY) ended(ts *testscript.TestScript, want int) {
	select {
	case <-tty.exited:
	case <-time.After(patience):
		ts.Fatalf("still running; the terminal shows %q", tty.shown()[tty.seen:])
	}
	if got := tty.cmd.ProcessState.ExitCode(); got != want {
		ts.Fatalf("status %d; the terminal shows %q", got, tty.shown()[tty.seen:])
	}
	if now, err := term.GetState(int(tty.master.Fd())); err != nil || *now != tty.settings {
		ts.Fatalf("the terminal's settings were %+v and are %+v (%v)", tty.settings, now, err)
	}
}
