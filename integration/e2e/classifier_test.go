package e2e

import (
	"fmt"
	"os"
	"slices"
	"testing"

	"gshell/guard/remote/remotetest"
)

// TestClassifier sees that it gets the agent's own text once, and nothing of a harness's wrapper or snapshot.
func TestClassifier(t *testing.T) {
	t.Parallel()
	eachHarness(t, func(u *user) {
		classifier := remotetest.TypeSafe(u.t, remotetest.Scores(nil), remotetest.Scores(map[string]float64{"destroys_data": 1}))
		u.write("key", remotetest.Key)
		if err := os.Chmod(u.home+"/key", 0o600); err != nil {
			u.t.Fatal(err)
		}
		u.write(".config/gshell/config.toml", fmt.Sprintf("[classifier]\nprovider = \"typesafe\"\nurl = %q\nkey_file = \"~/key\"\n", classifier.URL))
		u.run("gshell", "setup", u.driver.name)
		a := u.start("make two files", fromTerminal...)
		u.expect(a.shell("ls | head"), "app.py")
		a.shell("touch one && touch two")
		u.expect(a.shell("touch three"), "gshell: approval needed", "destroys stored data")
		a.finish()
		var sent []string
		for _, request := range classifier.Requests() {
			sent = append(sent, request.State["command"])
			u.expect(request.State["user_request"], "make two files")
		}
		if !slices.Equal(sent, []string{"touch one && touch two", "touch three"}) {
			u.t.Errorf("it was sent %q", sent)
		}
	})
}
