package interp

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestAStopEndsTheLine(t *testing.T) {
	for _, script := range []string{
		`touch refused || true`,
		`touch refused 2>/dev/null`,
		`exec 2>/dev/null; touch refused`,
		`f() { (echo "$(touch refused)"); }; if f; then :; fi`,
		`for i in 1 2; do touch refused | cat; done`,
		`cat <(touch refused)`,
		`touch refused & wait`,
		`cat <(cat <(touch refused))`,
		`bash -c 'sh -c "touch refused; echo wrong" || true; echo wrong' 2>/dev/null`,
		`printf '%s\n' '#!/bin/sh' 'touch refused' >s; chmod +x s; ./s`,
		`echo 'touch refused' >s; chmod +x s; ./s`,
		`echo refused | xargs touch`,
		"shopt -s expand_aliases; alias a='touch refused'\na",
		`trap 'touch refused' ERR; false`,
		`eval 'echo wrong; : refuse-''ahead'`,
	} {
		dir := t.TempDir()
		got, _ := runLogged(t, dir, script+"\necho wrong")
		if _, err := os.Stat(filepath.Join(dir, "refused")); err == nil || got.stdout != "" || got.status != StopStatus || strings.Count(got.stderr, "gate: ") != 1 {
			t.Errorf("%s\ngot %+v", script, got)
		}
	}
}

func TestARefusedCommandOpensNothing(t *testing.T) {
	dir := t.TempDir()
	got, _ := runLogged(t, dir, `echo kept >f; trap 'cat f; ls' EXIT; touch refused >f 2>g`)
	if got.stdout != "kept\nf\n" || got.status != StopStatus {
		t.Errorf("got %+v", got)
	}
}

func TestTheExitTrapIsGated(t *testing.T) {
	got, _ := runLogged(t, t.TempDir(), `trap 'bash -c "echo bye"; touch refused-too; echo wrong' EXIT; bash -c 'touch refused'`)
	if want := (outcome{"bye\n", "gate: run touch refused\ngate: run touch refused-too\n", StopStatus}); got != want {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

func TestWhatTheGateIsTold(t *testing.T) {
	for script, want := range map[string]string{
		`echo 'DROP x' | cat | show-input`:                             `input "DROP x\n" [["cat"]]`,
		`show-input <<<text`:                                           `input "text\n" []`,
		`show-input < <(ls "$u"-d)`:                                    `input "" [["ls" "-d"]]`,
		`: >f; exec 3<f; echo >/dev/fd/3`:                              "write f\nwrite f\n",
		`(exec -a other true x)`:                                       "run other x",
		`echo 'f() { eval show-origin; }' >s; . ./s` + "\n" + `: $(f)`: "origin [{eval  ./s 1} {function f ./s 1} {substitution   2} {main   2}]",
	} {
		if _, admitted := runLogged(t, t.TempDir(), script); !strings.Contains(admitted, want) {
			t.Errorf("%s\nthe gate saw %q, want %q", script, admitted, want)
		}
	}
}

func TestPipelinesLeakNothing(t *testing.T) {
	_, admitted := runLogged(t, t.TempDir(), `show-load() { :; }
		work() { for ((i = 0; i < $1; i++)); do x=$(echo a | { read -r y; echo "$y" 3<<<z; } | :); done; cat </dev/null | cat; sleep 0.2; }
		work 1; show-load; work 10000; show-load`)
	var descriptors, goroutines [2]int
	loads := strings.Split(admitted, "load ")
	if len(loads) != 3 {
		t.Fatalf("the gate saw %q", admitted)
	}
	for i, load := range loads[1:] {
		if _, err := fmt.Sscan(load, &descriptors[i], &goroutines[i]); err != nil {
			t.Fatal(err)
		}
	}
	// The runtime may open its poller late, and a finished goroutine may still be counted.
	if descriptors[1] > descriptors[0]+2 || goroutines[1] > goroutines[0]+2 {
		t.Errorf("descriptors %v, goroutines %v", descriptors, goroutines)
	}
}
