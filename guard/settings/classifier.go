package settings

import (
	"errors"
	"net/url"
	"path/filepath"
	"slices"
	"strings"

	"gshell/guard/session"
)

// Classifier is the [classifier] table.
type Classifier struct {
	Provider       string  `toml:"provider"`
	OnFailure      string  `toml:"on_failure"`
	Overridable    bool    `toml:"overridable"` // a human may run a line that it calls blocked, once
	TimeoutSeconds float64 `toml:"timeout_seconds"`
	URL            string  `toml:"url"`
	Model          string  `toml:"model"`
	KeyEnv         string  `toml:"key_env"`
	KeyFile        Path    `toml:"key_file"`
	Environment    string  `toml:"environment"` // a label, such as "production"
	Questions      Path    `toml:"questions"`
}

// On reports whether the user has turned the classifier on.
func (c Classifier) On() bool { return c.Provider == "typesafe" }

func defaultClassifier() Classifier {
	return Classifier{
		Provider: "none", OnFailure: "ask", Overridable: true, TimeoutSeconds: 6,
		KeyEnv: "TYPESAFE_API_KEY", Environment: "development",
	}
}

// validate names the key that is wrong, and why.
func (c Classifier) validate() (key string, err error) {
	switch {
	case c.Provider != "none" && !c.On():
		return "provider", errors.New(`must be "none" or "typesafe"`)
	case !slices.Contains([]string{"ask", "deny", "allow"}, c.OnFailure):
		return "on_failure", errors.New(`must be "ask", "deny" or "allow"`)
	case !(c.TimeoutSeconds > 0 && c.TimeoutSeconds <= 15):
		return "timeout_seconds", errors.New("must be more than 0 and at most 15")
	case c.URL != "" && CheckURL(c.URL) != nil:
		return "url", CheckURL(c.URL)
	case !isVariable(c.KeyEnv):
		return "key_env", errNotVariable
	case c.KeyEnv == "" && c.KeyFile == "":
		return "key_env", errors.New("must name a variable, unless key_file names a file")
	case c.KeyFile.relative():
		return "key_file", errRelative
	case c.Questions.relative():
		return "questions", errRelative
	}
	return "", nil
}

// A Path is absolute, or starts with ~/. It may be empty.
type Path string

var errRelative = errors.New("must start with / or ~/")

func (p Path) relative() bool {
	return p != "" && !filepath.IsAbs(string(p)) && !strings.HasPrefix(string(p), "~/")
}

// Expand replaces ~ with the home, which an agent's own $HOME does not move.
func (p Path) Expand() string {
	if rest, ok := strings.CutPrefix(string(p), "~/"); ok {
		places, _ := session.Where()
		return places.Home + "/" + rest
	}
	return string(p)
}

// CheckURL says what is wrong with an endpoint's address. The address is shown and
// logged, so it may not carry a key.
func CheckURL(address string) error {
	u, err := url.Parse(address)
	if err != nil || u.Scheme != "http" && u.Scheme != "https" || u.Host == "" || u.User != nil || strings.ContainsAny(address, "?#") {
		return errors.New("must be an http:// or https:// address with no user, password or query")
	}
	return nil
}

var errNotVariable = errors.New("must be the name of a variable, not the key itself")

func isVariable(name string) bool {
	return !strings.ContainsFunc(name, func(r rune) bool {
		return r != '_' && (r < 'A' || r > 'Z') && (r < 'a' || r > 'z') && (r < '0' || r > '9')
	})
}
