package audit

import (
	"os"
	"strings"
	"testing"
	"time"
)

func sampleRecords() []*Record {
	main := func(line int) Frame { return Frame{Kind: "main", File: "a.sh", Line: line} }
	inF := Frame{Kind: "function", Name: "f", File: "lib.sh", Line: 2}
	records := []*Record{
		{ID: "1", Type: TypeLine, Script: "a.sh"},
		{ID: "2", Parent: "1", Type: TypeBuiltin, Argv: []string{"f"}, Origin: Origin{main(1)}},
		{ID: "3", Parent: "1", Type: TypeCommand, Argv: []string{"date"}, Origin: Origin{{Kind: "substitution", File: "lib.sh", Line: 2}, inF, main(1)}},
		{ID: "4", Parent: "1", Type: TypeCommand, Argv: []string{"make"}, Origin: Origin{inF, main(1)}},
		{ID: "5", Parent: "4", Type: TypeCommand, Argv: []string{"mv", "a", "b"}, Effects: []Effect{{"move", "/a", "/b"}}},
		{ID: "6", Parent: "1", Type: TypeBuiltin, Argv: []string{"f"}, Origin: Origin{main(1)}},
		{
			ID: "7", Parent: "1", Type: TypeCommand, Argv: []string{"rm", "\x1b[2J"}, Origin: Origin{inF, main(1)},
			Effects: []Effect{{Op: "delete", Path: "/kept"}}, Verdict: "ask", Rule: "files.rm", Why: "loses work",
		},
	}
	for _, r := range records[:6] {
		r.Status, r.Microseconds = new(0), 1500
	}
	return records
}

func TestAccount(t *testing.T) {
	account := NewAccount(sampleRecords())
	account.Audit = "ID"
	const want = `audit ID
  1.5ms, 3 programs (0 failed), 2 builtins, 1 stop, 1 file written, 1 deleted
  stops:   rm '\x1b[2J'  [lib.sh:2, unapproved, files.rm]
  written: /b
  deleted: /a

└─ script a.sh  [exit 0, 1.5ms]
   ├─ f  [a.sh:1, exit 0, 1.5ms]
   │  ├─ (substitution)  [lib.sh:2]
   │  │  └─ date  [lib.sh:2, exit 0, 1.5ms]
   │  └─ make  [lib.sh:2, exit 0, 1.5ms]
   │     └─ mv a b  [exit 0, 1.5ms]
   │        · move /a to /b
   └─ f  [a.sh:1, exit 0, 1.5ms]
      └─ rm '\x1b[2J'  [lib.sh:2, unapproved]
         · would delete /kept
         · loses work (rule files.rm)
`
	if got := account.String(); got != want {
		t.Errorf("got:\n%s\nwant:\n%s", got, want)
	}
}

// Whatever the records say, the page has the same elements and attributes.
func TestReportKeepsMarkupAsText(t *testing.T) {
	report := func(text string) string {
		records := sampleRecords()
		for _, r := range records {
			r.Dir, r.Script, r.Rule, r.Why, r.Request, r.Reply, r.AnsweredBy = text, text, text, text, text, text, text
			r.Argv, r.Effects = []string{text}, []Effect{{text, text, text}}
			r.Origin = Origin{{text, text, text, 1}, {Kind: "main", File: text, Line: 1}}
			r.Review = &Review{Model: text, Outcome: text, Rationale: text}
		}
		account := NewAccount(records)
		account.Session = text
		return account.Report([]Undoable{{text, time.Time{}, text, []string{text}}})
	}
	plain, hostile := report("text"), report(`</code></title>"'><script>alert(1)</script><!--%s`+"\x1b\u202e\xff")
	for _, mark := range []string{"<", ">", `"`, "'", "\x1b", "\u202e", "\xff", "%!"} {
		if got, want := strings.Count(hostile, mark), strings.Count(plain, mark); got != want {
			t.Errorf("%d of %q, want %d", got, mark, want)
		}
	}
	if !strings.Contains(hostile, "&lt;script&gt;alert(1)") {
		t.Error("the text is not shown")
	}
}

func TestRuns(t *testing.T) {
	state := t.TempDir()
	var run Run
	for range keptRuns + 3 {
		run = must(NewRun(state))
	}
	if files := must(os.ReadDir(runsDir(state))); len(Runs(state)) != keptRuns || len(files) != 2*keptRuns {
		t.Errorf("%d runs in %d files", len(Runs(state)), len(files))
	}
	if err := os.WriteFile(run.observeMark(state), nil, 0o600); err != nil || run.Observed(state) {
		t.Errorf("a mark that a killed audit left still counts (%v)", err)
	}
	end := must(run.Observe(state))
	during, elsewhere := run.Observed(state), run.Observed(t.TempDir())
	end()
	if !during || elsewhere || run.Observed(state) {
		t.Errorf("observed during: %v, in another state folder: %v, afterwards: %v", during, elsewhere, run.Observed(state))
	}
}
