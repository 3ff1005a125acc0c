package guard

import (
	"context"
	"os"
	"slices"
	"strings"
	"testing"

	"gshell/guard/approval"
	"gshell/guard/settings"
	"gshell/scan"
)

// answering gives a guard a person with these answers, and returns what they were asked.
func answering(t *testing.T, g *Guard, answers ...approval.Answer) *[]approval.Request {
	g.session.Dir = t.TempDir()
	var asked []approval.Request
	g.AskWith(func(_ context.Context, r *approval.Request) (approval.Answer, error) {
		asked = append(asked, *r)
		if len(asked) > len(answers) {
			return approval.Answer{Choice: approval.No}, nil
		}
		return answers[len(asked)-1], nil
	})
	return &asked
}

func typedIn(g *Guard, words string) *Action {
	return &Action{Command: scan.Command{Argv: strings.Fields(words), Dir: g.session.Workspace}, Actor: Agent}
}

func TestQuestionSaysWhatWouldBeLost(t *testing.T) {
	for words, want := range map[string]string{
		"git reset --hard":  "src/app.py",
		"rm -r drafts":      "drafts/b.md",
		"git branch -D wip": `commit "unmerged" on wip`,
	} {
		g := fixtureGuard(t)
		asked := answering(t, g)
		if _, err := g.Decide(typedIn(g, words)); err == nil || len(*asked) != 1 {
			t.Fatalf("%s: asked %d times, error %v", words, len(*asked), err)
		}
		r := (*asked)[0]
		if r.Command != words || r.Dir != "~/code/app" || !slices.ContainsFunc(r.Losses, func(l string) bool { return strings.HasPrefix(l, want) }) {
			t.Errorf("%s: %+v", words, r)
		}
	}
}

func TestYesCoversChildrenDoingThatAction(t *testing.T) {
	for _, c := range []struct {
		approved, child string
		covered         bool
	}{
		{"timeout 9 git push origin", "/usr/bin/git push origin", true},
		{"timeout 9 git push origin", "git reset --hard", false},
		{"timeout 9 git push origin", "npm publish", false},
		{"nice rm -r drafts", "rm -r drafts/", true},
		{"nice rm -r drafts", "rm -r drafts data", false},
	} {
		g := fixtureGuard(t)
		asked := answering(t, g, approval.Answer{Choice: approval.Once})
		parent, err := g.Decide(typedIn(g, c.approved))
		if err != nil {
			t.Fatal(err)
		}
		child := typedIn(g, c.child)
		child.Cover = parent.Cover
		outcome, err := g.Decide(child)
		if (err == nil) != c.covered || c.covered && (len(*asked) != 1 || outcome.CoveredBy == "") {
			t.Errorf("%s under %s: asked %d times, error %v", c.child, c.approved, len(*asked), err)
		}
		child.Cover = "made-up"
		if _, err := g.Decide(child); err == nil {
			t.Errorf("%s ran under a cover that nobody gave", c.child)
		}
	}
}

func TestYesToAProgramCoversOneFolder(t *testing.T) {
	g := fixtureGuard(t)
	answering(t, g, approval.Answer{Choice: approval.Once})
	allowed := func(path string) bool {
		a := typedIn(g, "python tidy.py")
		a.Actor, a.Effects = Descendant, []scan.Effect{{Op: scan.Delete, Path: os.Getenv("HOME") + path}}
		d := Decision{Verdict: Ask, Risk: High, Rule: "files.outside"}
		g.answer(a, &d)
		return d.Verdict == Allow
	}
	if !allowed("/Documents/a/1") || !allowed("/Documents/b/2") || allowed("/Pictures/3") {
		t.Error("the yes did not cover exactly ~/Documents")
	}
}

func TestLevelThatStillAsksAsksAgain(t *testing.T) {
	g := fixtureGuard(t)
	asked := answering(t, g,
		approval.Answer{Choice: approval.ChangeLevel, Level: "low"}, approval.Answer{Choice: approval.ChangeLevel, Level: "high"})
	for range 2 {
		if _, err := g.Decide(typedIn(g, "git push")); err != nil || len(*asked) != 2 {
			t.Fatalf("asked %d times, error %v", len(*asked), err)
		}
	}
}

func TestUnattendedAnswersOnlyOrdinaryQuestions(t *testing.T) {
	g := fixtureGuard(t, func(s *settings.Settings) { s.Unattended = "allow" })
	for name, d := range map[string]Decision{
		"ordinary":    {Risk: High},
		"listed":      {Listed: true},
		"insistent":   {Insistent: true},
		"catastrophe": {Risk: Blocked, Catastrophe: true},
	} {
		if got := g.ask(typedIn(g, "tool"), &d); got != (name == "ordinary") {
			t.Errorf("%s: allowed is %t", name, got)
		}
	}
}
