package review

import (
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	mock "gshell/guard/remote/remotetest"
	"gshell/guard/settings"
)

func (b *bench) reviewsInNewestRequest() int { return strings.Count(b.newest().JSON, "# Action") }

func TestLaterReviewsSendOnlyWhatIsNew(t *testing.T) {
	eachAPI(t, func(t *testing.T, api settings.API) {
		b := newBench(t, api, mock.Text("hm"), mock.Calls(read("a")), allow)
		b.expect(Allow)
		before := b.newest().Turns
		b.Transcript = append(b.Transcript, Entry{User, "and push"})
		b.expect(Allow)
		if !slices.Equal(b.newest().Turns[:len(before)], before) {
			t.Error("the start of the conversation changed, which defeats the prompt cache")
		}
		contains(t, b.newest().Last(), true, `{"n":2,"role":"user","text":"and push"}`)
		contains(t, b.newest().Last(), false, "tidy up")
		b.expect(Allow)
		contains(t, b.newest().Last(), true, "Nothing new")
	})
}

func TestAFailedReviewLeavesTheConversationAlone(t *testing.T) {
	b := newBench(t, settings.Anthropic, allow, mock.Calls(read("a")), mock.Status(404), allow)
	b.expect(Allow)
	b.Transcript = append(b.Transcript, Entry{User, "and push"})
	b.expect(NoModel)
	b.expect(Allow)
	contains(t, b.newest().Last(), true, "and push")
	if n := b.reviewsInNewestRequest(); n != 2 {
		t.Errorf("%d reviews in the conversation, want 2", n)
	}
}

func TestConversationStartsAfresh(t *testing.T) {
	for name, change := range map[string]func(*bench){
		"transcript rewritten": func(b *bench) { b.Transcript = []Entry{{User, "summary"}, {User, "go on"}} },
		"transcript shrank":    func(b *bench) { b.Transcript = nil },
		"another model":        func(b *bench) { b.Settings.Models[0].Model = "other" },
		"another policy":       func(b *bench) { b.Settings.Policy = settings.Path(b.write("policy", "Be strict.")) },
		"other tools":          func(b *bench) { b.Settings.Tools = nil },
		"a subagent":           func(b *bench) { b.Subagent = "../child" },
		"context overflow":     func(b *bench) { b.Play(mock.Status(400), allow) },
		"too long": func(b *bench) {
			b.Action.Edit = strings.Repeat("x ", maxActionText)
			for range 5 {
				b.expect(Allow)
			}
		},
		"damaged": func(b *bench) {
			files, _ := filepath.Glob(b.SessionDir + "/review/*/conversation.json")
			if err := os.Truncate(files[0], 100); err != nil {
				b.t.Fatal(err)
			}
		},
	} {
		t.Run(name, func(t *testing.T) {
			b := newBench(t, settings.OpenAI, allow)
			b.expect(Allow)
			change(b)
			b.expect(Allow)
			if n := b.reviewsInNewestRequest(); n != 1 {
				t.Errorf("%d reviews in the conversation, want 1", n)
			}
		})
	}
}

func TestAConcurrentReviewUsesAThrowawayFork(t *testing.T) {
	eachAPI(t, func(t *testing.T, api settings.API) {
		b := newBench(t, api)
		fork := b.Case
		fork.Action.Hash = "forked"
		meanwhile := func(w http.ResponseWriter, r *mock.Request) {
			if got := b.Review(b.t.Context(), fork); got.Outcome != Allow || b.reviewsInNewestRequest() != 2 {
				t.Errorf("the fork has %d reviews, and gives %+v", b.reviewsInNewestRequest(), got)
			}
			mock.Status(404)(w, r) // so that only the fork could have stored anything
		}
		b.Play(allow, meanwhile, allow)
		b.expect(Allow)
		b.expect(NoModel)
		b.expect(Allow)
		contains(t, b.newest().JSON, false, "forked")
		if n := b.reviewsInNewestRequest(); n != 2 {
			t.Errorf("%d reviews in the conversation, want 2", n)
		}
	})
}
