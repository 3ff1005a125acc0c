package classifier

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"gshell/audit"
	"gshell/guard/remote/remotetest"
	"gshell/guard/session"
	"gshell/guard/settings"
)

type scores = map[string]float64

func start(t *testing.T, replies ...remotetest.Reply) (Classifier, *remotetest.Server) {
	server := remotetest.TypeSafe(t, replies...)
	t.Setenv("TEST_KEY", remotetest.Key)
	return Classifier{
		Settings: settings.Classifier{KeyEnv: "TEST_KEY", TimeoutSeconds: 15, Environment: "staging"},
		Service:  Service{server.URL, "jev-latest"},
		CacheDir: t.TempDir(),
	}, server
}

func TestWhatIsSent(t *testing.T) {
	c, server := start(t, remotetest.Scores(nil))
	c.Classify(Line{"API_TOKEN=hunter2hunter2 deploy && make", "/w/sub", "/w", "password=opensesame " + strings.Repeat("é", 3000)})
	sent := server.Requests()[0]
	want := map[string]string{
		"command": "API_TOKEN=[masked] deploy && make", "working_folder": "/w/sub", "workspace_folder": "/w",
		"environment": "staging", "shell": "bash", "user_request": "password=[masked] " + strings.Repeat("é", 1982),
	}
	if !maps.Equal(sent.State, want) || len(sent.Questions) != 23 || sent.Model != "jev-latest" {
		t.Errorf("sent %d questions to %s about %q", len(sent.Questions), sent.Model, sent.State)
	}
}

func TestRiskIsTheHighestTierReached(t *testing.T) {
	for _, test := range []struct {
		scores scores
		want   string
	}{
		{nil, "low"},
		{scores{"changes_files": 0.59, "wipes_system": 0.84}, "low"},
		{scores{"changes_files": 0.6}, "medium changes_files"},
		{scores{"changes_files": 1, "loses_work": 0.7, "publishes": 0.9}, "high publishes loses_work changes_files"},
		{scores{"loses_work": 1, "leaks_secrets": 0.85}, "blocked leaks_secrets loses_work"},
	} {
		c, _ := start(t, remotetest.Scores(test.scores))
		result := c.Classify(Line{Command: "x"})
		got := result.Risk + result.Error
		for _, signal := range result.Signals {
			got += " " + signal.ID
		}
		if got != test.want {
			t.Errorf("%v gives %q, want %q", test.scores, got, test.want)
		}
	}
}

func TestFailuresAreNamedAndNotCached(t *testing.T) {
	for want, reply := range map[string]remotetest.Reply{
		"no valid score for persists":     remotetest.Scores(scores{"persists": -1}),
		"no valid score for publishes":    remotetest.Scores(scores{"publishes": 7}),
		"no valid score for wipes_system": remotetest.Body(`{"answers":{"wipes_system":{"type":"noul","noul":null}}}`),
		"no valid score":                  remotetest.Body(`{"answers":{"wipes_system":{"type":"score","noul":0}}}`),
		"HTTP 422":                        remotetest.Status(422),
		"HTTP 429":                        remotetest.Status(429, "Retry-After", "0"),
		"HTTP 529":                        remotetest.Status(529, "Retry-After", "0"),
	} {
		c, server := start(t, reply)
		if got := c.Classify(Line{Command: "x"}); !strings.Contains(got.Error, want) || got.Risk != "" {
			t.Errorf("got %+v, want the error %q", got, want)
		}
		server.Play(remotetest.Scores(nil))
		if got := c.Classify(Line{Command: "x"}); got.Risk != "low" || got.Cached {
			t.Errorf("after %q got %+v", want, got)
		}
	}
}

func TestTimeout(t *testing.T) {
	c, _ := start(t, remotetest.Hang)
	c.Settings.TimeoutSeconds = 0.05
	if got := c.Classify(Line{Command: "x"}); got.Error != "no answer within 0.05 s" {
		t.Errorf("got %+v", got)
	}
}

func TestFailuresThatSendNothing(t *testing.T) {
	c, server := start(t, remotetest.Scores(nil))
	noKey, noQuestions, noScheme := c, c, c
	noKey.Settings.KeyEnv = "TEST_UNSET_KEY"
	noQuestions.Settings.Questions = settings.Path(filepath.Join(t.TempDir(), "gone.toml"))
	noScheme.Service.URL = "localhost"
	for want, got := range map[string]audit.Classification{
		"$TEST_UNSET_KEY is not set": noKey.Classify(Line{}),
		"gone.toml":                  noQuestions.Classify(Line{}),
		"TYPESAFE_BASE_URL must be":  noScheme.Classify(Line{}),
		"longer than 96 KiB":         c.Classify(Line{Command: strings.Repeat("x", maxCommand+1)}),
	} {
		if !strings.Contains(got.Error, want) {
			t.Errorf("got %+v, want the error %q", got, want)
		}
	}
	if n := len(server.Requests()); n != 0 {
		t.Errorf("%d requests", n)
	}
}

func TestCacheIsKeyedByTheWholeContext(t *testing.T) {
	c, _ := start(t, remotetest.Scores(scores{"publishes": 1}))
	line := Line{"make", "/w", "/w", "build it"}
	labelled, renamed := c, c
	labelled.Settings.Environment, renamed.Service.Model = "production", "jev-2"
	for _, want := range []bool{false, true} {
		for i, got := range []audit.Classification{
			c.Classify(line), labelled.Classify(line), renamed.Classify(line),
			c.Classify(Line{"make x", "/w", "/w", "build it"}), c.Classify(Line{"make", "/w/a", "/w", "build it"}),
			c.Classify(Line{"make", "/w", "/v", "build it"}), c.Classify(Line{"make", "/w", "/w", "do not build it"}),
		} {
			if got.Cached != want || got.Risk != "high" || len(got.Signals) != 1 {
				t.Errorf("context %d: got %+v, want cached to be %v", i, got, want)
			}
		}
	}
}

func TestCacheIsBounded(t *testing.T) {
	dir := t.TempDir()
	entries := []cached{{Key: "old", Stored: time.Now().Add(-10 * time.Minute)}, {Key: "future", Stored: time.Now().Add(time.Hour)}}
	for i := range 500 {
		entries = append(entries, cached{Key: fmt.Sprint(i), Stored: time.Now().Add(-9 * time.Minute)})
	}
	if err := session.WriteJSON(filepath.Join(dir, cacheFile), cacheVersion, entries); err != nil {
		t.Fatal(err)
	}
	expect := func(want bool, keys ...string) {
		t.Helper()
		for _, key := range keys {
			if _, got := lookUp(dir, key); got != want {
				t.Errorf("entry %s found: %v", key, got)
			}
		}
	}
	expect(false, "old", "future")
	expect(true, "0")
	store(dir, "new", audit.Classification{})
	expect(false, "0")
	expect(true, "1", "new")
}

func TestCacheSurvivesDamageAndParallelWriters(t *testing.T) {
	c, _ := start(t, remotetest.Scores(nil))
	if err := os.WriteFile(filepath.Join(c.CacheDir, cacheFile), []byte(`{"version":1,"data":[{"ke`), 0o600); err != nil {
		t.Fatal(err)
	}
	var shells sync.WaitGroup
	for i := range 64 {
		shells.Go(func() { c.Classify(Line{Command: fmt.Sprint("make ", i)}) })
	}
	shells.Wait()
	if n := len(fresh(c.CacheDir)); n != 64 {
		t.Errorf("%d entries, want 64", n)
	}
	c.CacheDir = filepath.Join(c.CacheDir, cacheFile, "cannot exist")
	if got := c.Classify(Line{Command: "make"}); got.Risk != "low" {
		t.Errorf("with no cache got %+v", got)
	}
}

const oneQuestion = "version = 1\n[[question]]\nid = 'mine'\ntier = 'high'\nthreshold = 0.5\nsays = 's'\nask = 'a'"

func TestEditedQuestionsApplyAtOnce(t *testing.T) {
	c, _ := start(t, remotetest.Scores(scores{"mine": 0.6}))
	file := filepath.Join(t.TempDir(), "questions.toml")
	c.Settings.Questions = settings.Path(file)
	for text, want := range map[string]string{
		"\ufeff" + strings.ReplaceAll(oneQuestion, "\n", "\r\n"): "high",
		strings.Replace(oneQuestion, "0.5", "0.7", 1):            "low",
		strings.Replace(oneQuestion, "0.5", "50", 1):             "threshold must be",
		strings.Replace(oneQuestion, "0.5", "nan", 1):            "threshold must be",
		strings.Replace(oneQuestion, "high", "severe", 1):        "tier must be",
		strings.Replace(oneQuestion, "says", "sais", 1):          "questions.toml: line 6",
		strings.Replace(oneQuestion, "'a'", "''", 1):             "needs id, says and ask",
		oneQuestion + oneQuestion[len("version = 1"):]:           "two questions have the id mine",
		"": "needs version = 1",
	} {
		if err := os.WriteFile(file, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		if got := c.Classify(Line{Command: "x"}); !strings.Contains(got.Risk+got.Error, want) {
			t.Errorf("%q gives %+v, want %q", text, got, want)
		}
	}
}

func TestFindService(t *testing.T) {
	dir := t.TempDir()
	t.Setenv("TYPESAFE_DEFAULT_MODEL", "")
	for _, step := range []struct {
		setting, variable string
		nested            bool
		want              string
	}{
		{"", "", false, "https://api.typesafe.ai"},
		{"", "http://127.0.0.1:1", true, "https://api.typesafe.ai"},
		{"", "http://127.0.0.1:2//", false, "http://127.0.0.1:2"},
		{"", "", true, "http://127.0.0.1:2"},
		{"http://127.0.0.1:3", "http://127.0.0.1:2", false, "http://127.0.0.1:3"},
	} {
		t.Setenv("TYPESAFE_BASE_URL", step.variable)
		if got := FindService(settings.Classifier{URL: step.setting}, dir, step.nested); got != (Service{step.want, "jev-latest"}) {
			t.Errorf("%+v gives %+v", step, got)
		}
	}
}
