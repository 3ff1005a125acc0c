package audit

import (
	"bytes"
	"context"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"
)

// TestMain doubles as a process that writes to a log until it is killed.
func TestMain(m *testing.M) {
	if path := os.Getenv("AUDIT_TEST_LOG"); path != "" {
		log := &Log{Path: path, RotateAt: 256 << 10, Keep: 2}
		for first := true; ; first = false {
			Start(&Record{Type: TypeLine, Text: strings.Repeat("x ", rand.IntN(20000))}, log)(0)
			if first {
				fmt.Println()
			}
		}
	}
	os.Exit(m.Run())
}

func newLog(tb testing.TB) *Log {
	log := &Log{Path: filepath.Join(tb.TempDir(), "state", "audit.jsonl")}
	tb.Cleanup(log.Close)
	return log
}

func run(log *Log, argv ...string) {
	Start(&Record{Type: TypeCommand, Argv: argv, Verdict: "allow"}, log)(0)
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func selected(log *Log, q Query) []*Record {
	return must(Select(log.Path, q))
}

func commands(records []*Record) string {
	var whats []string
	for _, r := range records {
		whats = append(whats, r.What())
	}
	return strings.Join(whats, ",")
}

func faults(log *Log) string {
	var problems []string
	for _, f := range must(Verify(log.Path)).Faults {
		problems = append(problems, f.Problem)
	}
	return strings.Join(problems, "; ")
}

func wantFaults(t *testing.T, log *Log, want string) {
	t.Helper()
	if got := faults(log); got != want {
		t.Errorf("faults: %q, want %q", got, want)
	}
}

func TestRecordComesBack(t *testing.T) {
	log, status := newLog(t), 3
	record := Record{
		Type: TypeCommand, Parent: "p.1", Session: "s", Actor: "agent", Dir: "/a\nb", Text: "t", Script: "s.sh",
		Argv: []string{"rm", "", "\x1b\"", `,"seq":1`}, Effects: []Effect{{"move", "/a", "/b"}}, Origin: Origin{{"function", "f", "x.sh", 2}},
		Verdict: "ask", Risk: "high", Rule: "r", Why: "w", Request: "7K2Q", AnsweredBy: "user", Reply: "no", CoveredBy: "h", Observed: true, Ahead: true, Undo: "U",
		Review: &Review{Outcome: "deny"}, Classified: &Classification{Risk: "low"},
	}
	Start(&record, log)(status)
	got := selected(log, Query{})[0]
	record.Version, record.Status, record.Microseconds = Version, &status, got.Microseconds
	record.Time = record.Time.UTC().Truncate(time.Microsecond)
	if !reflect.DeepEqual(*got, record) {
		t.Errorf("got  %+v\nwant %+v", *got, record)
	}
	wantFaults(t, log, "")
	for _, path := range []string{log.Path, headPath(log.Path), filepath.Dir(log.Path)} {
		if mode := must(os.Stat(path)).Mode(); mode&0o077 != 0 {
			t.Errorf("%s has mode %v", path, mode)
		}
	}
}

func TestStoredText(t *testing.T) {
	log := newLog(t)
	Start(&Record{Type: TypeLine, Text: "TOKEN=hunter2 cat <<EOF\n" + strings.Repeat("0123456789", 1<<20)}, log)
	run(log, "touch", "caf\xe9", "--password", "hunter2")
	run(log, slices.Repeat([]string{"123456789"}, 100_000)...)
	got := selected(log, Query{})
	if text := got[0].Text; !strings.HasSuffix(text, " more bytes]") || len(text) > textLimit+30 || got[0].Status != nil {
		t.Errorf("a long line that never ended: %d bytes, status %v", len(text), got[0].Status)
	}
	if got[1].Argv[1] != `caf\xe9` || got[2].Argv[len(got[2].Argv)-1] != "[73785 more arguments]" {
		t.Errorf("got %q and %q", got[1].Argv, got[2].Argv[len(got[2].Argv)-1])
	}
	if bytes.Contains(must(os.ReadFile(log.Path)), []byte("hunter2")) {
		t.Error("the secret was stored")
	}
}

func TestVerifyFindsDamage(t *testing.T) {
	reseal := func(lines [][]byte, i int) [][]byte {
		prev, _, _ := readSeal(lines[i-1])
		lines[i], _ = seal(nil, []byte(`{"v":1}`), prev)
		return lines
	}
	for want, damage := range map[string]func(l [][]byte) [][]byte{
		"edited: record 3 does not match its hash": func(l [][]byte) [][]byte {
			l[2] = bytes.Replace(l[2], []byte("allow"), []byte("deny"), 1)
			return l
		},
		"edited: record 3 is not the one that record 4 was written after": func(l [][]byte) [][]byte { return reseal(l, 2) },
		"missing: records 3 to 4":                     func(l [][]byte) [][]byte { return slices.Delete(l, 2, 4) },
		"missing: record 1":                           func(l [][]byte) [][]byte { return l[1:] },
		"record 6":                                    func(l [][]byte) [][]byte { return l[:5] },
		"records 1 to 6":                              func([][]byte) [][]byte { return nil },
		"edited: record 6 is not the one that":        func(l [][]byte) [][]byte { return reseal(l, 5) },
		"out of order: record 2 comes after record 2": func(l [][]byte) [][]byte { return slices.Insert(l, 2, l[1]) },
		"torn: the line is not a whole record":        func(l [][]byte) [][]byte { return append(l[:5], l[5][:30]) },
	} {
		log := newLog(t)
		for range 3 {
			run(log, "true")
		}
		lines := damage(slices.Collect(bytes.Lines(must(os.ReadFile(log.Path)))))
		if err := os.WriteFile(log.Path, bytes.Join(lines, nil), 0o600); err != nil {
			t.Fatal(err)
		}
		// Later records must neither hide the damage nor add to it.
		for _, when := range []string{"at once", "later"} {
			if got := faults(log); !strings.Contains(got, want) || strings.Contains(got, ";") {
				t.Errorf("%s: found %q, want %q", when, got, want)
			}
			run(log, "next")
		}
		if got := commands(selected(log, Query{Last: 2})); got != "next,next" {
			t.Errorf("after %q the log ends with %s", want, got)
		}
	}
}

func TestWriterKilledAtEachByte(t *testing.T) {
	log := newLog(t)
	run(log, "first")
	head, size := must(os.ReadFile(headPath(log.Path))), len(must(os.ReadFile(log.Path)))
	run(log, "killed")
	whole := must(os.ReadFile(log.Path))
	for cut := size; cut <= len(whole); cut++ {
		if os.WriteFile(log.Path, whole[:cut], 0o600) != nil || os.WriteFile(headPath(log.Path), head, 0o600) != nil {
			t.Fatal("cannot restore the log")
		}
		run(log, "next")
		wantFaults(t, log, "")
	}
}

func TestKilledWriters(t *testing.T) {
	log := newLog(t)
	var writers sync.WaitGroup
	for range 4 {
		writers.Go(func() {
			for range 8 {
				cmd := exec.Command(os.Args[0])
				cmd.Env = []string{"AUDIT_TEST_LOG=" + log.Path}
				started := must(cmd.StdoutPipe())
				if err := cmd.Start(); err != nil {
					t.Error(err)
					return
				}
				must(started.Read(make([]byte, 1)))
				time.Sleep(rand.N(5 * time.Millisecond))
				_ = cmd.Process.Kill()
				_ = cmd.Wait()
			}
		})
	}
	writers.Wait()
	run(log, "last")
	wantFaults(t, log, "")
}

func TestManyWritersRotate(t *testing.T) {
	log := newLog(t)
	var writers sync.WaitGroup
	for range 64 {
		writers.Go(func() {
			own := &Log{Path: log.Path, RotateAt: 32 << 10, Keep: 1000}
			defer own.Close()
			for range 20 {
				run(own, "true")
			}
		})
	}
	writers.Wait()
	wantFaults(t, log, "")
	records := selected(log, Query{})
	if len(records) != 64*20 || slices.ContainsFunc(records, func(r *Record) bool { return r.Status == nil }) || len(fullFiles(log.Path)) < 10 {
		t.Errorf("%d records in %d full files", len(records), len(fullFiles(log.Path)))
	}
}

func TestRetention(t *testing.T) {
	log := newLog(t)
	log.RotateAt, log.Keep = 1000, 3
	for range 40 {
		run(log, "true")
	}
	full := fullFiles(log.Path)
	if len(full) != 3 {
		t.Fatalf("kept %q", full)
	}
	wantFaults(t, log, "")
	if err := os.Remove(full[0]); err != nil {
		t.Fatal(err)
	}
	wantFaults(t, log, "missing: the file "+filepath.Base(full[0]))
}

func TestFullDiskLeavesAGapAndNoFragment(t *testing.T) {
	log := newLog(t)
	run(log, "before")
	var limit syscall.Rlimit
	if err := syscall.Getrlimit(syscall.RLIMIT_FSIZE, &limit); err != nil {
		t.Fatal(err)
	}
	signal.Ignore(syscall.SIGXFSZ)
	full := syscall.Rlimit{Cur: uint64(must(os.Stat(log.Path)).Size() + 50), Max: limit.Max}
	if err := syscall.Setrlimit(syscall.RLIMIT_FSIZE, &full); err != nil {
		t.Fatal(err)
	}
	run(log, "lost")
	if err := syscall.Setrlimit(syscall.RLIMIT_FSIZE, &limit); err != nil {
		t.Fatal(err)
	}
	run(log, "after")
	wantFaults(t, log, "records 3 to 4 could not be written")
	if got := commands(selected(log, Query{})); got != "before,after" {
		t.Errorf("got %s", got)
	}
}

func TestHeldLockLosesNoRecord(t *testing.T) {
	t.Parallel()
	log := newLog(t)
	run(log, "a")
	holder := must(os.Open(headPath(log.Path)))
	if !lock(int(holder.Fd()), syscall.LOCK_EX, false) {
		t.Fatal("the writer kept the lock")
	}
	run(log, "b")
	holder.Close()
	wantFaults(t, log, "")
	if got := commands(selected(log, Query{})); got != "a,b" {
		t.Errorf("got %s", got)
	}
}

func TestQuery(t *testing.T) {
	log := newLog(t)
	var times []time.Time
	for _, r := range []Record{
		{Session: "one", Argv: []string{"git", "Push"}, Verdict: "ask"},
		{Session: "two", Argv: []string{"echo", `,"verdict":"ask"`}, Verdict: "allow"},
		{Session: "two", Argv: []string{"pwd"}, Verdict: "allow", Actor: "plumbing"},
		{Session: "one", Argv: []string{"rm"}, Verdict: "deny", Effects: []Effect{{Op: "delete", Path: "/data"}}},
	} {
		time.Sleep(time.Millisecond)
		times = append(times, time.Now().Truncate(time.Microsecond))
		time.Sleep(time.Millisecond)
		Start(&r, log)
	}
	for want, q := range map[string]Query{
		"git Push,rm": {Session: "on"},
		"git Push":    {Verdicts: []string{"ask"}, Text: "git push"},
		"rm":          {Text: "/data"},
		"pwd,rm":      {Last: 2},
		"pwd":         {Since: times[2], Until: times[3]},
		"":            {Session: "two", Text: "pwd", HideRoutine: true},
	} {
		if got := commands(selected(log, q)); got != want {
			t.Errorf("%+v selected %q, want %q", q, got, want)
		}
	}
}

func TestFollowAcrossRotation(t *testing.T) {
	log := newLog(t)
	log.RotateAt, log.Keep = 500, 100
	slow := Start(&Record{Type: TypeCommand, Argv: []string{"slow"}}, log)
	ctx, stop := context.WithTimeout(t.Context(), 20*time.Second)
	defer stop()
	var shown []string
	err := Follow(ctx, log.Path, Query{}, func(r *Record) error {
		if shown = append(shown, r.What()+" "+r.outcome()); len(shown) == 1 {
			run(log, "a")
			run(log, "b")
			slow(4)
		} else if r.What() == "slow" {
			stop()
		}
		return nil
	})
	if want := []string{"slow started", "a exit 0", "b exit 0", "slow exit 4"}; err != nil || !slices.Equal(shown, want) {
		t.Errorf("showed %q, %v", shown, err)
	}
}

// FuzzRead checks that any file can be read, verified and added to.
func FuzzRead(f *testing.F) {
	line, _ := seal(nil, (&Record{Type: TypeLine, ID: "a.1"}).encode(), link{})
	f.Add(line, head{link{seq: 1}, int64(len(line))}.encode())
	f.Add([]byte("{\n\n,\"seq\":"), []byte("1 -5 00000000000000000000000000000000 -9"))
	f.Fuzz(func(t *testing.T, data, head []byte) {
		log := &Log{Path: filepath.Join(t.TempDir(), "log")}
		defer log.Close()
		if os.WriteFile(log.Path, data, 0o600) != nil || os.WriteFile(headPath(log.Path), head, 0o600) != nil {
			t.Skip()
		}
		faults(log)
		run(log, "next")
		if got := commands(selected(log, Query{Last: 1})); got != "next" {
			t.Errorf("the log ends with %q", got)
		}
	})
}

func BenchmarkStart(b *testing.B) {
	log := newLog(b)
	log.RotateAt = 1 << 20
	for b.Loop() {
		run(log, "git", "status", "--short")
	}
}
