package interp

import (
	"encoding/json"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/creack/pty"
	"golang.org/x/sys/unix"
)

// A console is an interactive shell on a real pseudo-terminal.
type console struct {
	t      *testing.T
	master *os.File
	output chan string
	unread string
}

// openConsole starts a shell. prepare may change the command and the terminal's modes.
func openConsole(t *testing.T, prepare func(*exec.Cmd, *unix.Termios), args ...string) *console {
	t.Parallel()
	master, slave, err := pty.Open()
	if err != nil {
		t.Fatal(err)
	}
	defer slave.Close()
	cmd := shellCommand(t, gshell(), t.TempDir(), append([]string{"--norc"}, args...)...)
	cmd.Env = append(cmd.Env, "HOME="+cmd.Dir, "TERM=xterm", `PS1=[$?]\\$ `)
	cmd.Stdin, cmd.Stdout, cmd.Stderr, cmd.SysProcAttr.Setctty = slave, slave, slave, true
	modes, err := unix.IoctlGetTermios(int(slave.Fd()), getTermios)
	if err != nil {
		t.Fatal(err)
	}
	prepare(cmd, modes)
	if err := unix.IoctlSetTermios(int(slave.Fd()), setTermios, modes); err != nil {
		t.Fatal(err)
	}
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	c := &console{t: t, master: master, output: make(chan string, 4096)}
	go func() {
		defer close(c.output)
		for buffer := make([]byte, 4096); ; {
			n, err := master.Read(buffer)
			if err != nil {
				return
			}
			c.output <- string(buffer[:n])
		}
	}()
	t.Cleanup(func() {
		_ = cmd.Process.Signal(unix.SIGHUP)
		defer time.AfterFunc(time.Second, func() { _ = cmd.Process.Kill() }).Stop() // under nohup it ignores that
		_ = cmd.Wait()
		master.Close()
	})
	return c
}

func asItIs(*exec.Cmd, *unix.Termios) {}

// exchange types keys, and returns the output up to the end of a match of pattern.
func (c *console) exchange(keys, pattern string) string {
	c.t.Helper()
	if _, err := c.master.WriteString(keys); err != nil {
		c.t.Fatal(err)
	}
	re, deadline := regexp.MustCompile("(?s)"+pattern), time.After(time.Minute)
	for {
		if at := re.FindStringIndex(c.unread); at != nil {
			seen := c.unread[:at[1]]
			c.unread = c.unread[at[1]:]
			return seen
		}
		select {
		case text, open := <-c.output:
			if c.unread += text; !open {
				c.t.Fatalf("after %q the shell ended; want %q, got %q", keys, pattern, c.unread)
			}
		case <-deadline:
			c.t.Fatalf("after %q: want %q, got %q", keys, pattern, c.unread)
		}
	}
}

// announcedSleep says when it has the terminal. The last program must say so itself:
// a Ctrl-Z that reaches a gshell during its exec can be lost.
const announcedSleep = `/bin/sh -c 'echo st""arted >note; exec tail -f note'`

func TestPromptsEditingAndHistory(t *testing.T) {
	c := openConsole(t, asItIs)
	c.exchange("", `\[0\]\$ `)
	c.exchange("PROMPT_COMMAND='n=$((n+1))' PS2='more> '; mkdir 'a folder'; false\r", `\[1\]\$ `)
	c.exchange("for i in 1\r", "more> ")
	c.exchange("do echo $((n+40)); done\r", `41\r\n\[0\]\$ `)
	c.exchange("cho 6$n\x01e\r", `62\r\n.*\$ `)
	c.exchange("\x1b[A\r", `63\r\n.*\$ `)
	c.exchange("cd a\t\r", `\[0\]\$ `)
	c.exchange("prin\t\t\x15pwd\r", `/a folder\r\n.*\$ `)
	c.exchange("half a line\x03", `\[130\]\$ `)
	c.exchange("touch refused; echo wrong\r", `gate: run touch refused\r\n\[126\]\$ `)
	c.exchange("fi\r", "unexpected token `fi'\r\n"+`\[2\]\$ `)
	c.exchange("wc -l <~/.gshell_history\r", `10\r\n.*\$ `)
	c.exchange("\x04", "exit\r\n")
}

func TestJobControl(t *testing.T) {
	c := openConsole(t, asItIs)
	c.exchange("", `\$ `)
	c.exchange(announcedSleep+"\r", "started\r\n")
	c.exchange("\x1a", `\[1\]\+  Stopped .*\[148\]\$ `)
	c.exchange("bg\r", `\[1\]\+ .* &\r\n.*\$ `)
	c.exchange("jobs\r", `Running .*\$ `)
	c.exchange("kill %1; wait; sleep 1 & fg\r", `sleep 1\r\n\[0\]\$ `)
	c.exchange(announcedSleep+" | cat; echo wrong\r", "started\r\n")
	c.exchange("\x03", `\^C\r\n\[130\]\$ `)
	c.exchange("false | true; echo ${PIPESTATUS[@]}\r", `1 0\r\n.*\$ `)
	c.exchange("echo lo''oping; while :; do :; done\r", "looping\r\n")
	c.exchange("\x03", `\[130\]\$ `)
	c.exchange("echo re''ady; head -1 </dev/tty | tr a-z A-Z\r", "ready\r\n")
	c.exchange("typed\r", "TYPED")
}

// OpenHands starts the shell without a controlling terminal, and reads JSON from its prompt.
func TestOpenHandsExchange(t *testing.T) {
	c := openConsole(t, func(cmd *exec.Cmd, _ *unix.Termios) { cmd.SysProcAttr.Setctty = false }, "-i")
	const prompt = `\n###PS1JSON###\n{\"pid\": \"$!\", \"exit_code\": \"$?\", \"username\": \"\u\", \"hostname\": \"\h\", ` +
		`\"working_dir\": \"$(pwd)\", \"py\": \"$(which sh 2>/dev/null || echo \"\")\"}\n###PS1END###\n`
	const block = `\n###PS1JSON###\r+\n.*?\r+\n###PS1END###`
	c.exchange(`set +H; export PROMPT_COMMAND='export PS1="`+prompt+`"'; export PS2=""`+"\n", block)
	seen := c.exchange("cd /usr; (exit 3)\n", block)
	_, text, _ := strings.Cut(strings.TrimSuffix(seen, "###PS1END###"), "###PS1JSON###")
	var fields map[string]string
	if err := json.Unmarshal([]byte(text), &fields); err != nil || fields["exit_code"] != "3" || fields["working_dir"] != "/usr" || fields["username"] == "" {
		t.Errorf("prompt %q: %v", text, err)
	}
}

// SWE-ReX turns echo off, asks for $? after an empty line, and stops a command with Ctrl-Z and kill.
func TestSWEReXExchange(t *testing.T) {
	c := openConsole(t, func(cmd *exec.Cmd, modes *unix.Termios) {
		modes.Lflag &^= unix.ECHO
		cmd.Env = append(cmd.Env, "PS1=SHELLPS1PREFIX", "PS2=", "PS0=")
	})
	c.exchange("", "SHELLPS1PREFIX")
	if seen := c.exchange("echo a; (exit 4)\n", "SHELLPS1PREFIX"); seen != "a\r\nSHELLPS1PREFIX" {
		t.Errorf("got %q", seen)
	}
	c.exchange("\necho EXITCODESTART$?EXITCODEEND\n", "^SHELLPS1PREFIXEXITCODESTART4EXITCODEEND\r\nSHELLPS1PREFIX")
	c.exchange(`/bin/sh -c 'trap "" INT; echo started >note; exec tail -f note'`+"\n", "started\r\n")
	c.exchange("\x03\x03\x1a", "Stopped.*SHELLPS1PREFIX")
	c.exchange("kill -9 %1; wait; echo gone\n", "gone\r\n.*SHELLPS1PREFIX")
}
