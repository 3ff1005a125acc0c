package interp

import (
	"strings"
	"testing"
)

// TestRefusals covers what gshell cannot or will not do: each must fail, and say why.
func TestRefusals(t *testing.T) {
	for script, want := range map[string]string{
		`f() { f; }; f`:                                "maximum nesting level exceeded",
		`s='eval "$s"'; eval "$s"`:                     "maximum nesting level exceeded",
		`f() { : $(f); }; f 2>&1 | head -1 >&2; false`: "maximum nesting level exceeded",
		`a=a; echo $((a))`:                             "expression recursion level exceeded",
		strings.Repeat("{ ", 20000):                    "nesting is deeper than",
		`printf %2000000000s x`:                        "larger than 1024 MiB",
		`echo {1..99999999999}`:                        "would exceed",
		`set -k; true`:                                 "does not support set -k",
		`r='(a)\1'; [[ aa =~ $r ]]; true`:              "does not support back-references",
		`fc -l`:                                        "does not support",
		`bash -r -c true`:                              "does not support restricted mode",
		"printf 'cd /\\r\\n' >s; bash s":               "Windows line endings",
		"printf 'if :; then\\r\\n:\\r\\nfi\\r\\n' >s; bash s": "Windows line endings",
		`printf '#!/bin/sh\r\n:\r\n' >s; chmod +x s; ./s`:     "Windows line endings",
		`printf '\357\273\277echo a' >s; bash s`:              "byte-order mark",
	} {
		if got := runScript(t, gshell(), script); got.status <= 0 || !strings.Contains(got.stderr, want) {
			t.Errorf("%.80s\ngot status %d and %.300q, want %q", script, got.status, got.stderr, want)
		}
	}
}

func TestLargeInput(t *testing.T) {
	got := runScript(t, gshell(), `{ echo 'wc -c <<E'; head -c 10000000 /dev/zero | tr '\0' x | fold -w 99; printf '\nE\n'; } >s; bash s
		big=$(head -c 20000000 /dev/zero | tr '\0' x); printf %s "$big" | wc -c`)
	if fields := strings.Fields(got.stdout); len(fields) != 2 || fields[0] != "10101011" || fields[1] != "20000000" {
		t.Errorf("got %+v", got)
	}
}
