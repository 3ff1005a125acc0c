package interp

import (
	"context"
	"io"
	"strings"
	"testing"
	"time"

	runner "mvdan.cc/sh/v3/interp"
	"mvdan.cc/sh/v3/syntax"
)

// TestLoweringsAreNeeded shows, for each thing that gshell takes over, the plain
// Runner getting it wrong. When a new release gets one right, that is the cue to
// see whether the lowering can go.
func TestLoweringsAreNeeded(t *testing.T) {
	for _, c := range []struct{ file, script, want string }{
		{"lower_simple.go", `builtin export a=1; echo "[$a]"`, "[1]\n"},
		{"lower_assignment.go", `declare -i n; n=1+2; echo $n`, "3\n"},
		{"lower_redirect.go", `exec 3>&1; echo a >&3`, "a\n"},
		{"lower_pipeline.go", `false | true; echo "${PIPESTATUS[@]}"`, "1 0\n"},
		{"lower_subshell.go", `(trap 'echo bye' EXIT; echo in); echo out`, "in\nbye\nout\n"},
		{"lower_background.go", `{ :; } & case $! in *[!0-9]*) ;; *) echo pid;; esac`, "pid\n"},
		{"lower_loop.go", `for i in 1; do if true; then break; echo wrong; fi; done`, ""},
		{"lower_loop.go", `for ((i = 0; i < 2; i++)); do echo $i; false; done`, "0\n1\n"},
		{"lower_case.go", `shopt -s nocasematch; case A in a) echo yes;; esac`, "yes\n"},
		{"lower_function.go", `f() { echo $FUNCNAME; }; f`, "f\n"},
		{"lower_conditional.go", `[[ 1+1 -eq 2 ]]; echo $?`, "0\n"},
		{"lower_arithmetic.go", `x=1+2; echo $(($x * 3))`, "7\n"},
		{"lower_time.go", `{ time :; } 2>/dev/null`, ""},
		{"runner.go", `set -e; { false && :; }; echo alive`, "alive\n"},
		{"word.go", `printf '<%s>' ${u:-"a b"}`, "<a b>"},
		{"word_expansion.go", `IFS=,; s=a,,b; printf '<%s>' $s`, "<a><><b>"},
		{"word_parameter.go", `set -- 'a b'; printf '<%s>' ${1+"$@"}`, "<a b>"},
		{"word_operator.go", `s=abc; echo "${s/b/[&]}"`, "a[b]c\n"},
		{"word_substitution.go", `set -e; x=$(false; echo a); echo $x`, "a\n"},
		{"glob", "shopt -s extglob\ns='  a'; echo \"[${s##+( )}]\"", "[a]\n"},
		{"parse/mask.go", "printf %s 'a\r\nb\xe9'", "a\r\nb\xe9"},
		{"parse/repair.go", `((echo a) | (read x; echo $x))`, "a\n"},
		{"parse/regroup.go", `f() { echo a; } && echo b; f`, "b\na\n"},
		{"parse/alias.go", "shopt -s expand_aliases; alias x='echo a; echo b'\nx", "a\nb\n"},
		{"builtin_printf.go", `printf '%.2f %q' 1 'a b'`, `1.00 a\ b`},
		{"builtin_test_expression.go", `[ a -eq 0 ] 2>/dev/null; echo $?`, "2\n"},
		{"builtin_set.go", `set -Eeu; false; echo wrong`, ""},
		{"builtin_declare.go", `f() { :; }; declare -F`, "declare -f f\n"},
		{"builtin_read.go", `read -r -u 3 a 3<<<x; echo "$a"`, "x\n"},
		{"builtin_type.go", `hash no-such-tool 2>/dev/null; echo $?`, "1\n"},
		{"trap.go", `trap : TERM; echo $?`, "0\n"},
	} {
		t.Run(c.file, func(t *testing.T) {
			if got := runScript(t, gshell(), c.script); got.stdout != c.want {
				t.Errorf("%s\ngshell printed %q, want %q\n%s", c.script, got.stdout, c.want, got.stderr)
			}
			if plainRunner(t, c.script) == c.want {
				t.Errorf("the plain Runner now gets this right: %s", c.script)
			}
		})
	}
}

func plainRunner(t *testing.T, script string) string {
	file, err := syntax.NewParser().Parse(strings.NewReader(script), "")
	if err != nil {
		return err.Error()
	}
	var out strings.Builder
	r, err := runner.New(runner.Dir(t.TempDir()), runner.StdIO(nil, &out, io.Discard))
	if err != nil {
		t.Fatal(err)
	}
	ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
	defer cancel()
	_ = r.Run(ctx, file)
	return out.String()
}
