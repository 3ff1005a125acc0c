package settings

import (
	"errors"
	"fmt"
	"slices"
	"strings"
)

// Review is the [review] table.
type Review struct {
	Mode           Mode     `toml:"mode"`
	Scope          Scope    `toml:"scope"`
	Subagents      Scope    `toml:"subagents"`
	TimeoutSeconds float64  `toml:"timeout_seconds"`
	Tools          []string `toml:"tools"`
	Folders        []Path   `toml:"folders"` // that the tools may read, besides the workspace
	Policy         Path     `toml:"policy"`  // replaces the built-in one
	Models         []Model  `toml:"models"`  // tried in this order
}

// Mode says when the reviewer answers.
type Mode string

// The modes.
const (
	ModeOff      Mode = "off"
	ModeHeadless Mode = "headless" // only when no human can
	ModeAlways   Mode = "always"
)

// Check says what is wrong with a mode.
func (m Mode) Check() error {
	if m != ModeOff && m != ModeHeadless && m != ModeAlways {
		return errors.New(`must be "off", "headless" or "always"`)
	}
	return nil
}

// Scope says what the reviewer is shown.
type Scope string

// The scopes. The first two are for subagents only.
const (
	ScopeParent    Scope = "parent"
	ScopeOff       Scope = "off"
	ScopeQuestions Scope = "questions"
	ScopeCommands  Scope = "commands" // and every line that is not read-only
	ScopeAll       Scope = "all"      // and file edits
)

// CheckForSubagents says what is wrong with a scope for subagents.
func (s Scope) CheckForSubagents() error {
	if !slices.Contains([]Scope{ScopeParent, ScopeOff, ScopeQuestions, ScopeCommands, ScopeAll}, s) {
		return errors.New(`must be "parent", "off", "questions", "commands" or "all"`)
	}
	return nil
}

// API is a protocol for talking to a Model.
type API string

// The protocols.
const (
	OpenAI    API = "openai"
	Anthropic API = "anthropic"
)

// A Model is one that can review.
type Model struct {
	API     API    `toml:"api"`
	URL     string `toml:"url"`
	Model   string `toml:"model"`
	KeyEnv  string `toml:"key_env,omitempty"`
	KeyFile Path   `toml:"key_file,omitempty"`
	Effort  string `toml:"effort,omitempty"`
	Price   *Price `toml:"price,omitempty"`
}

// A Price is in US dollars for a million tokens.
type Price struct {
	Input      float64 `toml:"input"`
	CacheRead  float64 `toml:"cache_read"`
	CacheWrite float64 `toml:"cache_write"`
	Output     float64 `toml:"output"`
}

func defaultReview() Review {
	return Review{
		Mode: ModeOff, Scope: ScopeQuestions, Subagents: ScopeParent, TimeoutSeconds: 90,
		Tools: []string{"read", "grep", "glob"},
	}
}

// validate names the key that is wrong, and why.
func (r Review) validate() (key string, err error) {
	switch {
	case r.Mode.Check() != nil:
		return "mode", r.Mode.Check()
	case r.Scope != ScopeQuestions && r.Scope != ScopeCommands && r.Scope != ScopeAll:
		return "scope", errors.New(`must be "questions", "commands" or "all"`)
	case r.Subagents.CheckForSubagents() != nil:
		return "subagents", r.Subagents.CheckForSubagents()
	case !(r.TimeoutSeconds > 0 && r.TimeoutSeconds <= 90):
		return "timeout_seconds", errors.New("must be more than 0 and at most 90")
	case slices.ContainsFunc(r.Tools, func(tool string) bool { return tool != "read" && tool != "grep" && tool != "glob" }):
		return "tools", errors.New(`may hold only "read", "grep" and "glob"`)
	case slices.ContainsFunc(r.Folders, func(p Path) bool { return p == "" || p.relative() }):
		return "folders", errRelative
	case r.Policy.relative():
		return "policy", errRelative
	}
	for i, model := range r.Models {
		if key, err := model.validate(); err != nil {
			return "models", fmt.Errorf("entry %d: %s %w", i+1, key, err)
		}
	}
	return "", nil
}

func (m Model) validate() (key string, err error) {
	switch {
	case m.API != OpenAI && m.API != Anthropic:
		return "api", errors.New(`must be "openai" or "anthropic"`)
	case CheckURL(m.URL) != nil:
		return "url", CheckURL(m.URL)
	case m.Model == "":
		return "model", errors.New("is required")
	case !isVariable(m.KeyEnv):
		return "key_env", errNotVariable
	case m.KeyFile.relative():
		return "key_file", errRelative
	case m.Price != nil && !(min(m.Price.Input, m.Price.CacheRead, m.Price.CacheWrite, m.Price.Output) >= 0 &&
		max(m.Price.Input, m.Price.CacheRead, m.Price.CacheWrite, m.Price.Output) <= 1e6):
		return "price", errors.New("must be from 0 to 1000000")
	}
	return "", nil
}

// keepsOffModels refuses a project's file that sets a key of [classifier] or [review].
// Not even a trusted one may say where commands, files and keys are sent.
func (f *file) keepsOffModels() error {
	for _, source := range f.sources() {
		table, _, _ := strings.Cut(strings.ToLower(source.Key), ".") // the decoder ignores case
		if table == "classifier" || table == "review" {
			return fmt.Errorf("%s: [%s] can be set only in your own settings, %s", source, table, UserFile())
		}
	}
	return nil
}
