package main

import (
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"gshell/audit"
	"gshell/guard"
	"gshell/guard/session"
	"gshell/guard/settings"
	"gshell/guard/undo"
	"gshell/integration"
	"gshell/interp/supervisor"
)

func init() { register("doctor", doctorCommand) }

func doctorCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "doctor [HARNESS...]",
		Short: "Check that harnesses really run their commands in gshell",
		Long: `Doctor checks the harnesses that you name, or all that are installed: that their
wiring is in place, and that a command started their way is stopped. It also tries
the supervisor, the log and the undo store. Its status is 1 if anything fails.`,
		ValidArgs: harnessNames(),
		RunE: func(cmd *cobra.Command, names []string) error {
			host, err := integration.ThisHost()
			if err != nil {
				return err
			}
			adapters, err := chooseHarnesses(host, names)
			if err != nil {
				return err
			}
			d := doctor{host: host, out: cmd.OutOrStdout()}
			if d.examine(adapters); d.failed {
				return exitStatus(1)
			}
			return nil
		},
	}
}

type doctor struct {
	host   integration.Host
	out    io.Writer
	failed bool
}

func (d *doctor) print(mark, subject, text string) {
	for line := range strings.SplitSeq(text, "\n") {
		fmt.Fprintf(d.out, "%-4s  %-10s  %s\n", mark, subject, audit.Printable(line))
		mark, subject = "", ""
	}
}

// report prints the result of a check: good, or else the error and its fix.
func (d *doctor) report(subject, good string, err error, fix string) {
	if err == nil {
		d.print("ok", subject, good)
		return
	}
	d.failed = true
	d.print("FAIL", subject, err.Error()+"\nfix: "+fix)
}

func (d *doctor) examine(adapters []integration.Adapter) {
	s, err := settings.Load(session.WorkspaceAround(physicalDir()))
	switch {
	case err != nil:
		d.report("settings", "", err, "correct that file; until then no command runs")
		return
	case !s.Enabled:
		d.report("settings", "", errors.New("the guard is turned off"), "take out enabled = false; gshell config shows where it is")
	case !s.Hooks.Guards(settings.ShellTool):
		d.report("settings", "", errors.New("commands are not guarded"), `add "shell" to hooks.tools`)
	default:
		d.print("ok", "settings", "level "+s.Level)
	}
	if len(adapters) == 0 {
		d.report("harnesses", "", errors.New("found none"), "put one on PATH; gshell setup --help lists those that are wired by hand")
	}
	for _, a := range adapters {
		d.examineHarness(a)
	}

	switch {
	case s.Supervisor == "off":
		d.print("off", "supervisor", "by your settings")
	case runtime.GOOS != "linux":
		d.print("off", "supervisor", "it needs Linux")
	default:
		d.report("supervisor", "can watch other programs", supervisor.Available(),
			`allow seccomp listeners and ptrace of a child (kernel.yama.ptrace_scope of 0 or 1), or set supervisor = "off"`)
	}
	const writable = "make the folder writable, and free some space on its disk"
	if path := guard.LogPath(s.Log); path == "" {
		d.print("off", "log", "by your settings")
	} else {
		d.report("log", path, tryLog(path), writable)
	}
	d.report("undo", "saved and restored a file", tryUndo(d.host.State), writable)
}

func (d *doctor) examineHarness(a integration.Adapter) {
	seen := "it has never come through gshell"
	if last := integration.LastSeen(a); !last.IsZero() {
		seen = "it last came through gshell on " + last.Format("2006-01-02 at 15:04")
	}
	fix := "gshell setup " + a.Name()
	changes, err := integration.Plan(d.host, a, false)
	switch {
	case err != nil:
		fix = "correct that file, then run " + fix
	case len(changes) > 0:
		err = fmt.Errorf("%s lacks the wiring", changes[0].Path)
	case !d.host.Linked():
		err = fmt.Errorf("%s does not lead to this gshell", d.host.Shell())
	default:
		err, fix = integration.Probe(d.host, a), "see gshell status and gshell config for what is in force"
	}
	if err != nil {
		err = fmt.Errorf("%w\n%s", err, seen)
	}
	d.report(a.Name(), "wired, and a test command was stopped\n"+seen, err, fix)
}

// tryLog has a shell record a line, and looks for it.
func tryLog(path string) error {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	line := fmt.Sprintf(": %s %d", integration.ProbeName, time.Now().UnixNano())
	// The line is recorded whether or not it is allowed.
	_ = exec.Command(self, "-c", line).Run()
	records, err := audit.Select(path, audit.Query{Text: line, Since: time.Now().Add(-time.Minute), Last: 1})
	if err == nil && len(records) == 0 {
		err = fmt.Errorf("a command left no record in %s", path)
	}
	return err
}

// tryUndo saves and restores a file, in a store of its own beside the real one.
func tryUndo(state string) error {
	if err := os.MkdirAll(state, 0o700); err != nil {
		return err
	}
	dir, err := os.MkdirTemp(state, integration.ProbeName)
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	store, path, text := undo.Store{Dir: dir + "/store", MaxAge: time.Hour, MaxBytes: 1 << 20}, dir+"/file", []byte("unsaved work")
	if err := os.WriteFile(path, text, 0o600); err != nil {
		return err
	}
	if err := store.Save(undo.Line{Key: dir}, []undo.File{{Path: path}}, nil); err != nil {
		return err
	}
	entries, err := store.List()
	if err := errors.Join(err, os.Remove(path)); err != nil {
		return err
	}
	for _, entry := range entries {
		if _, err := store.Restore(entry, entry.Items); err != nil {
			return err
		}
	}
	if restored, _ := os.ReadFile(path); !slices.Equal(restored, text) {
		return errors.New("a saved file did not come back")
	}
	return nil
}
