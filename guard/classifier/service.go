package classifier

import (
	"cmp"
	"os"
	"path/filepath"
	"strings"

	"gshell/guard/session"
	"gshell/guard/settings"
)

// A Service is where lines are sent.
type Service struct {
	URL   string `json:"url"`
	Model string `json:"model"`
}

const serviceVersion = 1

// FindService takes each part from the settings, else from TypeSafe's variables,
// else from TypeSafe's defaults.
//
// In a nested shell the variables are the agent's to set, and it could have the
// key sent to a server of its own. There the values are those that the session's
// outer shells saw.
func FindService(c settings.Classifier, sessionDir string, nested bool) Service {
	seen := Service{os.Getenv("TYPESAFE_BASE_URL"), os.Getenv("TYPESAFE_DEFAULT_MODEL")}
	if sessionDir != "" {
		file := filepath.Join(sessionDir, "classifier.json")
		pinned, err := session.ReadJSON[Service](file, serviceVersion)
		if err == nil && nested {
			seen = pinned
		} else if err != nil || pinned != seen {
			_ = session.WriteJSON(file, serviceVersion, seen) // a sandbox may forbid it
		}
	}
	return Service{
		URL:   strings.TrimRight(cmp.Or(c.URL, seen.URL, "https://api.typesafe.ai"), "/"),
		Model: cmp.Or(c.Model, seen.Model, "jev-latest"),
	}
}
