package supervisor

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

func TestCallsAreDecoded(t *testing.T) {
	for _, test := range [][2]string{
		{"cat a <b >/dev/null", "exec cat a"},
		{"no-such-program; ./a; ./sub", ""},
		{": >a; : >>a; : <>a; : >new; : >missing/x", "overwrite a|append a|update a|append new"},
		{"rm a missing; rmdir sub", "exec rm a missing|delete a|exec rmdir sub"},
		{"rm -r sub", "exec rm -r sub|delete sub/c"},
		{"mv a b", "exec mv a b|rename a b"},
		{"mv sub/ new/", "exec mv sub/ new/|rename sub new"},
		{"ln a l", "exec ln a l|link a l"},
		{"ln -s ../a sub/l; : >sub/l; rm sub/l", "exec ln -s ../a sub/l|symlink a sub/l|overwrite a|exec rm sub/l|delete sub/l"},
		{"ln -s $PWD/new l; : >l", "exec ln -s new l|symlink new l|append new"},
		{"mkdir sub/d; ln -s sub/d l; : >l/../c", "exec mkdir sub/d|exec ln -s sub/d l|symlink sub/d l|overwrite sub/c"},
		{"exec 5<a; : >/dev/fd/5", "overwrite a"},
		{`: >"$(printf '\377')"`, "append \xff"},
	} {
		t.Run(test[0], func(t *testing.T) {
			b := newBench(t)
			b.run(test[0])
			if got := strings.Join(b.calls(), "|"); got != test[1] {
				t.Errorf("got  %s\nwant %s", got, test[1])
			}
		})
	}
}

func TestRareCallsAreDecoded(t *testing.T) {
	b := newBench(t)
	b.run("$SELF calls")
	want := "update a|overwrite b|erase a|erase a|overwrite a|exchange a sub/c|delete sub/c"
	if got := strings.Join(b.calls()[1:], "|"); got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}

func TestLongArguments(t *testing.T) {
	b := newBench(t)
	b.run("env true $(seq 30000)")
	if calls := b.calls(); len(strings.Fields(calls[len(calls)-1])) != 30002 {
		t.Errorf("the last call has %d bytes", len(calls[len(calls)-1]))
	}
}

func TestChainAndInput(t *testing.T) {
	b := newBench(t)
	b.run("cat <a | tr a x | DETAILS=1 /usr/bin/sort; true")
	b.saw(`exec /usr/bin/sort path=/usr/bin/sort chain=[sh sh] in={"" ["a"] [["cat"] ["tr" "a" "x"]]}`)
	b = newBench(t)
	if out, _ := b.run("echo text | DETAILS=1 /usr/bin/sort; true"); out != "text\n" {
		t.Errorf("looking at the input left %q", out)
	}
	b.saw(`exec /usr/bin/sort path=/usr/bin/sort chain=[sh sh] in={"text\n" [] []}`)
}

func TestStopEndsTheTree(t *testing.T) {
	for _, script := range []string{
		"rm forbidden || true; echo went on",
		"(sh -c 'timeout 9 touch forbidden; echo went on'; echo went on) | cat; echo went on",
		"trap '' TERM; touch forbidden; echo went on",
		"sleep 60 & touch forbidden; echo went on",
	} {
		b := newBench(t)
		if out, status := b.run(script); strings.Contains(out, "went on") || !status.Signaled() || exists(b.dir+"/forbidden") {
			t.Errorf("%s: status %v, output %q", script, status, out)
		}
		b.saw("report refused")
	}
}

func TestStopWithoutAShell(t *testing.T) {
	b := newBench(t)
	out, _ := b.run(": >shell-gone; (sleep 0.05; touch forbidden; echo went on) &")
	if out != "refused\n" {
		t.Errorf("output %q", out)
	}
}

func TestQuestionStallsNobodyElse(t *testing.T) {
	b := newBench(t)
	if out, _ := b.run("env echo question & until grep -q 'questio[n]' log; do :; done; env echo first; : >answer; wait"); out != "first\nquestion\n" {
		t.Errorf("output %q", out)
	}
}

func TestSignalsDoNotStarveACallOnOldKernels(t *testing.T) {
	defer func(flags []uintptr) { signalFlags = flags }(signalFlags)
	signalFlags = []uintptr{0}
	b := newBench(t)
	b.plain("mv a slow")
	if out, status := b.run("FILE=slow $SELF signalled"); status != 0 || exists(b.dir+"/slow") {
		t.Errorf("status %v, output %q", status, out)
	}
	b.plain("mv b question")
	if out, status := b.run("(sleep 0.5; test -e question && : >answer) & FILE=question $SELF signalled; wait $!"); status != 0 {
		t.Errorf("the question was dropped: status %v, output %q", status, out)
	}
	b.plain("echo >slow-forbidden")
	if _, status := b.run("FILE=slow-forbidden $SELF signalled"); !status.Signaled() || !exists(b.dir+"/slow-forbidden") {
		t.Errorf("not stopped: status %v", status)
	}
	if calls := b.calls(); len(slices.DeleteFunc(calls, func(call string) bool { return !strings.HasPrefix(call, "delete") })) != 3 {
		t.Errorf("each deletion should be judged once: %q", b.calls())
	}
}

func TestBackgroundJobOutlivesTheShell(t *testing.T) {
	b := newBench(t)
	b.run("(until test -e go; do sleep 0.01; done; touch late) >/dev/null 2>&1 &")
	supervisor := b.client.child
	b.client.Close()
	b.plain(": >go")
	b.saw("append late")
	reap(supervisor) // it leaves with its last process
}

func TestDeadSupervisorFailsCalls(t *testing.T) {
	b := newBench(t)
	b.run("true")
	out, _ := b.run(fmt.Sprintf("kill -9 %d; rm a; echo lost >b", b.client.child))
	if got := b.plain("cat a b"); got != "a\nb\n" {
		t.Errorf("the files hold %q after %q", got, out)
	}
	if out, _ := b.run("cat a"); out != "a\n" {
		t.Errorf("the next command, with a new supervisor, printed %q", out)
	}
}

func TestExecHasNoStrayChild(t *testing.T) {
	b := newBench(t)
	b.need("perl -e 1")
	if out := b.plain(`$SELF exec /usr/bin/perl -e 'unlink "a"; print wait'`); out != "-1" {
		t.Errorf("wait returned %s", out)
	}
	b.saw("delete a")
}

func TestNestedShellUsesTheOuterSupervisor(t *testing.T) {
	b := newBench(t)
	if out, _ := b.run("$SELF nested; echo went on"); !strings.HasPrefix(out, "true <nil> heir\n") || strings.Count(out, "went on") > 1 {
		t.Errorf("output %q", out)
	}
	b.saw("brief inner")
	b.saw("report from within")
}

func TestUnavailableBelowAnotherProgramsSupervisor(t *testing.T) {
	out, _ := newBench(t).run("cp $SELF other && ./other available")
	if !strings.Contains(out, "allows no second supervisor") {
		t.Errorf("output %q", out)
	}
}

func TestSpecialPrograms(t *testing.T) {
	const unlink32 = `void _start(void) { __asm__ volatile("int $0x80" :: "a"(10), "b"("a")); __asm__ volatile("int $0x80" :: "a"(1), "b"(0)); }`
	for name, test := range map[string]struct{ need, script, want string }{
		"strace": {"strace true", "strace -f -o /dev/null rm a", "delete a"},
		"gdb":    {"gdb -batch -ex run true", "gdb -batch -ex run --args rm a", "delete a"},
		"bwrap":  {"bwrap --bind / / true", "bwrap --unshare-pid --bind / / --tmpfs $PWD/sub sh -c ': >sub/forbidden; rm a'", "delete a"},
		"32-bit": {"echo '" + unlink32 + "' | cc -m32 -static -nostdlib -fno-pie -o old -x c - && ./old && echo a >a", "./old", "delete a"},
	} {
		t.Run(name, func(t *testing.T) {
			b := newBench(t)
			b.need(test.need)
			if out, status := b.run(test.script); status != 0 || exists(b.dir+"/a") {
				t.Errorf("status %v, output %q", status, out)
			}
			b.saw(test.want)
		})
	}
}

func TestYama(t *testing.T) {
	for _, test := range []struct {
		scope            string
		privileged, want bool
	}{{"", false, true}, {"0", false, true}, {"1", false, false}, {"1", true, true}, {"2", true, true}, {"3", true, false}} {
		if got := yamaAllows(test.scope, func() bool { return test.privileged }); got != test.want {
			t.Errorf("%+v: got %v", test, got)
		}
	}
}

func FuzzParseStat(f *testing.F) {
	f.Add("a) 1 (b")
	f.Fuzz(func(t *testing.T, name string) {
		p, ok := parseStat(7, "7 ("+name+") S 4 5"+strings.Repeat(" 0", 46)+"\n")
		if !ok || p.Name != name || p.parent != 4 || p.group != 5 {
			t.Errorf("got %+v, %v", p, ok)
		}
		parseStat(7, name)
	})
}

func BenchmarkStart(b *testing.B) {
	bench := newBench(b)
	for b.Loop() {
		bench.run("")
	}
}

func BenchmarkExec(b *testing.B) {
	newBench(b).run(fmt.Sprintf("i=0; while [ $i -lt %d ]; do /bin/true; i=$((i+1)); done", b.N))
}

func BenchmarkOpen(b *testing.B) {
	newBench(b).run(fmt.Sprintf("i=0; while [ $i -lt %d ]; do : >>a; i=$((i+1)); done", b.N))
}
