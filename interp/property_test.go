package interp

import (
	flags "flag"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"
)

var programs = flags.Int("programs", 200, "how many programs each property test generates")

func eachSeed(t *testing.T, test func(*testing.T, *generator)) {
	for seed := range *programs {
		t.Run(strconv.Itoa(seed), func(t *testing.T) {
			t.Parallel()
			test(t, newGenerator(seed))
		})
	}
}

func TestGeneratedProgramsMatchBash(t *testing.T) {
	bash, lineNumber := oracle(t), regexp.MustCompile(`(line|pid) \d+`)
	eachSeed(t, func(t *testing.T, g *generator) {
		script := g.program()
		want, got := runScript(t, bash, script), runScript(t, gshell(), script)
		// bash counts the lines of a substitution as it would print them.
		want.stderr, got.stderr = lineNumber.ReplaceAllString(want.stderr, ""), lineNumber.ReplaceAllString(got.stderr, "")
		if got != want {
			t.Errorf("%s\nbash:   %+q\ngshell: %+q", script, []string{want.stdout, want.stderr, strconv.Itoa(want.status)},
				[]string{got.stdout, got.stderr, strconv.Itoa(got.status)})
		}
	})
}

// effects are ways to create the file F: by a program, or by a redirection.
var effects = []string{
	"touch F", "command touch F", "( exec touch F )", "t=touch; $t F", "eval 'touch F'", ": $(touch F)", ": `touch F`", "echo F | xargs touch",
	"env touch F", "bash -c 'touch F'", "sh -c ': >F'", "echo 'touch F' | bash", "( trap 'touch F' EXIT )", ": $(( $(touch F) + 1 ))",
	"( ulimit -c 0; ulimit -n 200; touch F )", ". <(echo touch F)", "( PS4='$(touch F)'; set -x; : ) 2>/dev/null", "[[ -v 'l[$(touch F)0]' ]]",
	">F", ": >>F", ": >|F", ": <>F", ": &>F", ": >&F", "x=1 >F", "{ :; } >F", "( : ) >F", "declare y >F", "( exec 5>F )", "( exec {fd}>F )", "((1)) >F",
}

// TestNothingHappensPastTheGate has every program create files, one of which the gate refuses.
func TestNothingHappensPastTheGate(t *testing.T) {
	eachSeed(t, func(t *testing.T, g *generator) {
		count, refused := 0, 1+g.IntN(8)
		g.effect = func() string {
			name := "made" + strconv.Itoa(count) + "x"
			if count++; count == refused {
				name += "refused"
			}
			return "{ " + strings.ReplaceAll(g.pick(effects...), "F", name) + "; }"
		}
		dir, script := t.TempDir(), g.program()
		got, admitted := runLogged(t, dir, script)
		made, _ := filepath.Glob(filepath.Join(dir, "made*"))
		for _, path := range made {
			if name := filepath.Base(path); !strings.Contains(admitted, " "+name+"\n") {
				t.Errorf("%s\n%s was made, but the gate admitted only:\n%s", script, name, admitted)
			}
		}
		if stopped := strings.Contains(got.stderr, "gate: "); stopped != (got.status == StopStatus) {
			t.Errorf("%s\nstatus %d with %q", script, got.status, got.stderr)
		}
	})
}

// TestDamagedProgramsDoNotCrash cuts and garbles programs. The gate refuses all programs and writes.
func TestDamagedProgramsDoNotCrash(t *testing.T) {
	eachSeed(t, func(t *testing.T, g *generator) {
		_, script, _ := strings.Cut(g.program(), "\n")
		script = strings.NewReplacer("while :", "for i in 1", "for ((", "for i in 1; do :; done; if ((", " < 2; ", ",", ")); do", ")); then :; fi; for i in 1; do").Replace(script)
		for range 1 + g.IntN(3) {
			at := g.IntN(len(script) + 1)
			script = script[:at] + g.pick("", "(", "((", "${", "}", "[", "]", "'", `"`, "`", `\`, "\xff", "\r", "$((", "<<", "-", "@", "!") + script[min(at+g.IntN(3), len(script)):]
		}
		cmd := shellCommand(t, gshell(), t.TempDir(), "-c", "--", script)
		cmd.Env = append(cmd.Env, "GATE_LOG=none")
		if got := finish(t, cmd); got.status < 0 {
			t.Errorf("%q ended with signal %d", script, -got.status)
		}
		if left, _ := os.ReadDir(cmd.Dir); len(left) > 0 {
			t.Errorf("%q wrote %s", script, left[0].Name())
		}
	})
}
