package session

import (
	"fmt"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

// A mark cannot be taken back, so each case is a process: the program probe.
func TestMain(m *testing.M) { testscript.Main(m, map[string]func(){"probe": probe}) }

// probe does what its arguments say, in order. The words after "then" are a command to run.
func probe() {
	check := func(err error) {
		if err != nil {
			fmt.Fprintln(os.Stderr, err)
			os.Exit(1)
		}
	}
	dir, err := os.Getwd()
	check(err)
	current := func() *Session {
		s, err := Current(dir)
		check(err)
		return s
	}
	for i, step := range os.Args[1:] {
		switch step {
		case "shell":
			check(Enter(Agent, dir))
			current()
		case "run":
			_, err := BeginRun("harness", dir)
			check(err)
		case "loosen":
			check(current().Switch(func(w *Switches) { w.Level = "high" }))
		case "show":
			s := current()
			places, _ := Where()
			w, err := s.Switches()
			check(err)
			fmt.Printf("id=%s kind=%s workspace=%s level=%s inside=%t config=%s state=%s\n",
				s.ID, s.Kind, s.Workspace, w.Level, InsideAgent(), places.Config, places.State)
		case "then":
			cmd := exec.Command(os.Args[i+2], os.Args[i+3:]...)
			cmd.Stdout, cmd.Stderr = os.Stdout, os.Stderr
			check(cmd.Run())
			return
		}
	}
}

func TestScripts(t *testing.T) {
	if InsideAgent() {
		t.Skip("this process is marked as an agent's, and no child can shed that")
	}
	testscript.Run(t, testscript.Params{
		Dir: "testdata",
		Setup: func(env *testscript.Env) error {
			env.Setenv("HOME", env.WorkDir+"/home")
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			// alike checks that all lines of the last output name one session.
			"alike": func(ts *testscript.TestScript, differ bool, _ []string) {
				ids := map[string]int{}
				lines := strings.Split(strings.TrimSpace(ts.ReadFile("stdout")), "\n")
				for _, line := range lines {
					ids[strings.Fields(line)[0]]++
				}
				if len(lines) < 2 || (len(ids) > 1) != differ {
					ts.Fatalf("sessions: %v", ids)
				}
			},
		},
	})
}

func TestMarkKeepsItsParts(t *testing.T) {
	for _, m := range []mark{{Agent, 0, 0}, {Attended, placesMask, 1}, {Run, 7, 1<<32 - 1}} {
		if got := markIn(m.limit()); got != m {
			t.Errorf("%+v came back as %+v", m, got)
		}
	}
	for _, limit := range []uint64{0, 1 << 20, 1<<63 - 1, 1<<64 - 1} {
		if markIn(limit).role != Unmarked {
			t.Errorf("the ordinary limit %d passes for a mark", limit)
		}
	}
	if (mark{Agent, placesMask, 1<<32 - 1}).limit() >= (mark{role: Attended}).limit() {
		t.Error("an attended shell could not lower its limit to an agent's")
	}
}

func FuzzFields(f *testing.F) {
	f.Add("/home/a b")
	f.Add("line\nbreak \"quoted\" \xff\x00")
	f.Fuzz(func(t *testing.T, value string) {
		got, err := parseFields(fields{{"name", value}, {"next", ""}}.document())
		if err != nil || len(got) != 2 || got.get("name") != value {
			t.Errorf("%q came back as %q, %v", value, got, err)
		}
		_, _ = parseFields(versionLine + value)
	})
}
