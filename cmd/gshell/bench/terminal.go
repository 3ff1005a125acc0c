package main

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"time"

	"github.com/creack/pty"
)

// onTerminal starts a job on a terminal of its own, lets use talk to it, and times the whole.
func (b *bench) onTerminal(j job, use func(terminal *os.File) error) trial {
	return func() (float64, error) {
		cmd, start := b.command(j), time.Now()
		terminal, err := pty.StartWithSize(cmd, &pty.Winsize{Rows: 24, Cols: 80})
		if err != nil {
			return 0, err
		}
		defer terminal.Close()
		hung := time.AfterFunc(time.Duration(b.scale)*time.Minute, func() { _ = cmd.Process.Kill() })
		defer hung.Stop()
		err = errors.Join(use(terminal), cmd.Wait())
		return since(start), err
	}
}

// prompt types each command once the prompt for it has appeared.
func (b *bench) prompt(commands int) (figures, error) {
	rc := filepath.Join(b.home, "prompt.rc")
	if err := write(rc, "PS1='<$n>'; n=0\n"); err != nil {
		return figures{}, err
	}
	typist := func(terminal *os.File) error {
		block := make([]byte, 4096)
		for n := range commands {
			for screen := []byte(nil); !bytes.Contains(screen, fmt.Appendf(nil, "<%d>", n)); {
				size, err := terminal.Read(block)
				if err != nil {
					return fmt.Errorf("no prompt after %q: %w", screen, err)
				}
				screen = append(screen, block[:size]...)
			}
			line := "n=$((n + 1))\r"
			if n == commands-1 {
				line = "exit 0\r"
			}
			if _, err := terminal.WriteString(line); err != nil {
				return err
			}
		}
		drain(terminal)
		return nil
	}
	j := job{argv: []string{"--rcfile", rc, "-i"}}
	return b.compare(b.onTerminal(j.with(b.gshell), typist), b.onTerminal(j.with(b.bash), typist))
}

// drain reads until the other side closes, which a terminal reports as an error.
func drain(terminal *os.File) int64 {
	size, _ := io.Copy(io.Discard, terminal)
	return size
}

func (b *bench) relay(megabytes int) (figures, error) {
	if _, err := exec.LookPath("script"); err != nil || runtime.GOOS != "linux" {
		return figures{}, skipped("needs util-linux's script")
	}
	path := filepath.Join(b.home, "output.txt")
	defer os.Remove(path)
	if err := write(path, strings.Repeat(strings.Repeat("x", 127)+"\n", megabytes<<13)); err != nil {
		return figures{}, err
	}
	watcher := func(terminal *os.File) error {
		if size := drain(terminal); size < int64(megabytes)<<20 {
			return fmt.Errorf("only %d bytes arrived", size)
		}
		return nil
	}
	return b.compare(
		b.onTerminal(job{argv: []string{b.gshell, "run", "--", "cat", path}}, watcher),
		b.onTerminal(job{argv: []string{"script", "--quiet", "--command", "cat '" + path + "'", os.DevNull}}, watcher))
}
