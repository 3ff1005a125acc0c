package review

import (
	"os"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	mock "gshell/guard/remote/remotetest"
	"gshell/guard/settings"
)

func (b *bench) agent(name string) Agent {
	ledger, err := ReadLedger(b.SessionDir)
	if err != nil {
		b.t.Fatal(err)
	}
	return ledger.Agents[name]
}

func (b *bench) appeal() {
	if _, _, err := Appeal(b.SessionDir, DenialID(b.Subagent, b.Action.Hash)); err != nil {
		b.t.Fatal(err)
	}
}

func TestBreaker(t *testing.T) {
	replies := map[rune]mock.Reply{'a': allow, 'd': deny, 'o': mock.Verdict("allow", "critical", "high"), 'f': mock.Status(404)}
	nine := strings.Repeat("da", 9)
	for reviews, want := range map[string]bool{
		"dd": false, "ddd": true, "dod": true, "ddadd": false, "ddfd": false, "ffff": false,
		nine: false, nine + "d": true,
		nine + strings.Repeat("a", 31) + "d": true,
		nine + strings.Repeat("a", 32) + "d": false, // the first has left the window
	} {
		b := newBench(t, settings.OpenAI)
		var tripped bool
		for _, kind := range reviews {
			b.Play(replies[kind])
			tripped = b.Review(b.t.Context(), b.Case).Tripped
		}
		if tripped != want || b.agent("").Tripped != want {
			t.Errorf("after %s tripped is %v", reviews, tripped)
		}
	}
}

func TestOnlyAResetClosesABreaker(t *testing.T) {
	b := newBench(t, settings.OpenAI, deny, deny, deny, allow, deny)
	b.Subagent = "child"
	for _, want := range []string{Deny, Deny, Deny, Allow} {
		b.expect(want)
	}
	if !b.agent("child").Tripped || b.agent("").Tripped {
		t.Errorf("child %+v, parent %+v", b.agent("child"), b.agent(""))
	}
	if err := ResetBreakers(b.SessionDir); err != nil {
		t.Fatal(err)
	}
	if b.expect(Deny); b.agent("child").Tripped {
		t.Error("earlier denials still count")
	}
}

func TestAppealElevatesOneReviewOfOneAction(t *testing.T) {
	b := newBench(t, settings.OpenAI, mock.Verdict("allow", "high", "unknown"))
	if _, _, err := Appeal(b.SessionDir, DenialID("", b.Action.Hash)); err == nil {
		t.Error("an action that was never denied can be appealed")
	}
	b.expect(Deny)
	b.appeal()

	otherAction, otherAgent := *b, *b
	otherAction.Action.Hash, otherAgent.Subagent = "other", "child"
	otherAction.expect(Deny)
	otherAgent.expect(Deny)

	if got := b.expect(Allow); !got.Appeal || got.Authorization != "high" {
		t.Errorf("got %+v", got)
	}
	contains(t, b.newest().Last(), true, "\n# Appeal\n")
	b.expect(Deny)
	contains(t, b.newest().Last(), false, "# Appeal")

	for _, reply := range []mock.Reply{mock.Verdict("allow", "critical", "high"), deny} {
		b.Play(reply)
		b.appeal()
		b.expect(Deny)
	}
}

func TestAppealExpires(t *testing.T) {
	if (Denial{}).Armed() || (Denial{Appealed: time.Now().Add(-AppealLife)}).Armed() {
		t.Error("still armed")
	}
}

func TestParallelReviewsAreAllCountedAndShareOneAppeal(t *testing.T) {
	b := newBench(t, settings.Anthropic, mock.Verdict("allow", "high", "unknown"))
	b.expect(Deny)
	b.appeal()
	var shells sync.WaitGroup
	var allowed, tripped atomic.Int32
	for range 32 {
		shells.Go(func() {
			got := b.Review(b.t.Context(), b.Case)
			if got.Outcome == Allow {
				allowed.Add(1)
			}
			if got.Tripped {
				tripped.Add(1)
			}
		})
	}
	shells.Wait()
	if recent := b.agent("").Recent; allowed.Load() != 1 || tripped.Load() != 1 || len(recent) != 33 || count(recent) != 32 {
		t.Errorf("%d allowed, %d tripped, counted %v", allowed.Load(), tripped.Load(), recent)
	}
}

func TestADamagedLedgerIsAnError(t *testing.T) {
	b := newBench(t, settings.OpenAI, deny)
	b.expect(Deny)
	if err := os.Truncate(ledgerFile(b.SessionDir), 30); err != nil {
		t.Fatal(err)
	}
	if _, err := ReadLedger(b.SessionDir); err == nil {
		t.Error("no error")
	}
	if err := Reset(b.SessionDir); err != nil || len(b.agent("").Recent) > 0 {
		t.Errorf("after a reset: %v, %+v", err, b.agent(""))
	}
}
