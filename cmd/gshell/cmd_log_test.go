package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"testing"
	"time"

	"gshell/audit"
	"gshell/guard/session"
)

func TestParseTime(t *testing.T) {
	zone := time.FixedZone("", 2*60*60)
	now := time.Date(2025, 3, 10, 12, 0, 0, 0, zone)
	for text, want := range map[string]string{
		"90m": "2025-03-10 10:30:00", "7d": "2025-03-03 12:00:00", "09:15": "2025-03-10 09:15:00", "2025-03-01": "2025-03-01 00:00:00",
		"2025-03-01 14:30": "2025-03-01 14:30:00", "2025-03-01T14:30:05.5Z": "2025-03-01 16:30:05",
	} {
		if got, err := parseTime(text, now); err != nil || got.In(zone).Format(time.DateTime) != want {
			t.Errorf("%s is %v (%v), want %s", text, got, err, want)
		}
	}
}

func TestShellsAtOnceLoseNoRecord(t *testing.T) {
	const shells = 64
	home := t.TempDir()
	var running sync.WaitGroup
	for range shells {
		running.Go(func() {
			shell := exec.Command("gshell", "-c", "cat /dev/null; cat /dev/null | cat")
			shell.Dir, shell.Env = home, []string{"HOME=" + home, "PATH=" + os.Getenv("PATH"), session.IDVariable + "=test:crowd"}
			if output, err := shell.CombinedOutput(); err != nil {
				t.Errorf("%v: %s", err, output)
			}
		})
	}
	running.Wait()

	log := filepath.Join(home, ".local/state/gshell/log/audit.jsonl")
	const records = shells * 4 * 2 // a line and three programs, each with its end
	if chain, err := audit.Verify(log); err != nil || chain.Records != records || len(chain.Faults) > 0 {
		t.Fatalf("wanted %d records: %v (%v)", records, chain, err)
	}
	all, _ := audit.Select(log, audit.Query{})
	for _, r := range all {
		if r.Session != all[0].Session || r.Status == nil {
			t.Fatalf("%+v has not ended, or is not of session %s", r, all[0].Session)
		}
	}
}
