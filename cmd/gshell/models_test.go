package main

import (
	"fmt"
	"os"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"

	"gshell/guard/remote/remotetest"
)

// TestModels runs testdata/models/*.txtar in one Claude Code session, against two
// stand-ins named classifier and reviewer. Besides TestTerminal's commands they have:
//
//	settings LINE...       write the user's settings; $MODELS is the reviewer's entry
//	reply NAME REPLY...    hang, an HTTP status, ID=SCORE, read:PATH or OUTCOME/RISK/AUTHORIZATION
//	request                set $ID to the id in the last stop message
//	asked NAME N           N requests have come since the last count
//	[!] sent NAME REGEXP   match what is new in the last request
func TestModels(t *testing.T) {
	params := ttyParams(t, "testdata/models")
	setup := params.Setup
	params.Setup = func(env *testscript.Env) error {
		classifier := remotetest.TypeSafe(t, remotetest.Scores(nil))
		reviewer := remotetest.OpenAI(t, remotetest.Verdict("allow", "low", "high"))
		env.Values["classifier"], env.Values["reviewer"] = &standIn{Server: classifier}, &standIn{Server: reviewer}
		env.Setenv("TYPESAFE_BASE_URL", classifier.URL)
		env.Setenv("TYPESAFE_API_KEY", remotetest.Key)
		env.Setenv("MODELS", fmt.Sprintf(`review.models = [{ api = "openai", url = %q, model = "stand-in" }]`, reviewer.URL))
		env.Setenv("CLAUDECODE", "1")
		env.Setenv("CLAUDE_CODE_SESSION_ID", "s1")
		return setup(env)
	}
	params.Cmds["settings"] = func(ts *testscript.TestScript, _ bool, lines []string) {
		dir := ts.Getenv("HOME") + "/.config/gshell"
		ts.Check(os.MkdirAll(dir, 0o700))
		ts.Check(os.WriteFile(dir+"/config.toml", []byte(strings.Join(lines, "\n")), 0o600))
	}
	params.Cmds["request"] = func(ts *testscript.TestScript, _ bool, _ []string) {
		id := regexp.MustCompile(`gshell (?:approve|review appeal) (\w+)`).FindStringSubmatch(ts.ReadFile("stderr"))
		if id == nil {
			ts.Fatalf("the message has no id")
		}
		ts.Setenv("ID", id[1])
	}
	for name, command := range map[string]func(*standIn, *testscript.TestScript, bool, []string){
		"reply": (*standIn).reply, "asked": (*standIn).asked, "sent": (*standIn).sent,
	} {
		params.Cmds[name] = func(ts *testscript.TestScript, negated bool, args []string) {
			command(ts.Value(args[0]).(*standIn), ts, negated, args[1:])
		}
	}
	testscript.Run(t, params)
}

type standIn struct {
	*remotetest.Server
	counted int
}

func (s *standIn) reply(ts *testscript.TestScript, _ bool, words []string) {
	var replies []remotetest.Reply
	for _, word := range words {
		reply := remotetest.Hang
		if path, ok := strings.CutPrefix(word, "read:"); ok {
			reply = remotetest.Calls(remotetest.Call{Name: "read", Arguments: fmt.Sprintf(`{"path":%q}`, path)})
		} else if id, text, ok := strings.Cut(word, "="); ok {
			score, err := strconv.ParseFloat(text, 64)
			ts.Check(err)
			reply = remotetest.Scores(map[string]float64{id: score})
		} else if parts := strings.Split(word, "/"); len(parts) == 3 {
			reply = remotetest.Verdict(parts[0], parts[1], parts[2])
		} else if word != "hang" {
			reply = remotetest.Status(number(ts, word), "Retry-After", "0")
		}
		replies = append(replies, reply)
	}
	s.Play(replies...)
}

func (s *standIn) asked(ts *testscript.TestScript, _ bool, args []string) {
	want := s.counted + number(ts, args[0])
	// A command in the background may still be on its way.
	for start := time.Now(); len(s.Requests()) < want && time.Since(start) < patience; {
		time.Sleep(10 * time.Millisecond)
	}
	if got := len(s.Requests()); got != want {
		ts.Fatalf("%d new requests", got-s.counted)
	}
	s.counted = want
}

func (s *standIn) sent(ts *testscript.TestScript, negated bool, args []string) {
	last := s.Requests()[len(s.Requests())-1]
	text := last.JSON
	if len(last.Turns) > 0 {
		text = last.Last()
	}
	if regexp.MustCompile(args[0]).MatchString(text) == negated {
		ts.Fatalf("it was sent:\n%s", text)
	}
}
