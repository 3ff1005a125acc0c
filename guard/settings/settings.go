// Package settings reads the user's and the project's settings.
//
// The user's file is read over the defaults, and the workspace's file over
// that, key by key. Until a person trusts its content, the workspace's file can
// only tighten: anyone can put one in a repository.
package settings

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"gshell/guard/rules"
)

// Settings are the values in force.
type Settings struct {
	Enabled      bool     `toml:"enabled"`
	Level        string   `toml:"level"`
	Presets      []string `toml:"presets"`
	Allow        []string `toml:"allow"`
	Ask          []string `toml:"ask"`
	Deny         []string `toml:"deny"`
	DisableRules []string `toml:"disable_rules"`
	AutoDeny     bool     `toml:"auto_deny"`
	Unattended   string   `toml:"unattended"`
	Supervisor   string   `toml:"supervisor"`

	Approval   Approval   `toml:"approval"`
	Undo       Undo       `toml:"undo"`
	Log        Log        `toml:"log"`
	Hooks      Hooks      `toml:"hooks"`
	Classifier Classifier `toml:"classifier"`
	Review     Review     `toml:"review"`

	Tools []rules.Tool `toml:"tool,omitempty"`
	Rules []rules.Rule `toml:"rule,omitempty"`

	// Sources says where each key that is not at its default was set.
	Sources map[string][]Source `toml:"-"`
	// Ignored holds the keys that an untrusted project file tried to loosen.
	Ignored []Source `toml:"-"`
}

// A Source is the place where a key is set.
type Source struct {
	Key  string // such as "level" or "review.mode"
	File string
	Line int
}

func (s Source) String() string { return fmt.Sprintf("%s:%d", s.File, s.Line) }

// Levels lists the levels from the strictest to the loosest.
var Levels = []string{"none", "low", "medium", "high"}

// Default returns the settings that hold where no file says otherwise.
func Default() *Settings {
	return &Settings{
		Enabled:    true,
		Level:      "medium",
		Unattended: "deny",
		Supervisor: "auto",
		Approval:   defaultApproval(),
		Undo:       defaultUndo(),
		Log:        defaultLog(),
		Hooks:      defaultHooks(),
		Classifier: defaultClassifier(),
		Review:     defaultReview(),
	}
}

// Disables reports whether the user has turned a rule off.
func (s *Settings) Disables(id string) bool {
	return slices.ContainsFunc(s.DisableRules, func(pattern string) bool { return rules.Glob(pattern, id) })
}

// validate names the key that is wrong, and why.
func (s *Settings) validate() (key string, err error) {
	type choice struct {
		key, value string
		allowed    []string
	}
	choices := []choice{
		{"level", s.Level, Levels},
		{"unattended", s.Unattended, []string{"deny", "allow"}},
		{"supervisor", s.Supervisor, []string{"auto", "off"}},
	}
	for _, name := range s.Presets {
		choices = append(choices, choice{"presets", name, rules.PresetNames()})
	}
	for _, c := range choices {
		if !slices.Contains(c.allowed, c.value) {
			return c.key, fmt.Errorf("%q is not one of: %s", c.value, strings.Join(c.allowed, ", "))
		}
	}
	for i := range s.Rules {
		if err := validateRule(&s.Rules[i]); err != nil {
			return fmt.Sprintf("rule.%d", i), err
		}
	}
	tables := []struct {
		name     string
		validate func() (string, error)
	}{
		{"approval", s.Approval.validate}, {"undo", s.Undo.validate}, {"log", s.Log.validate},
		{"hooks", s.Hooks.validate}, {"classifier", s.Classifier.validate}, {"review", s.Review.validate},
	}
	for _, table := range tables {
		if key, err := table.validate(); err != nil {
			return table.name + "." + strings.TrimPrefix(key, table.name+"."), err
		}
	}
	return "", nil
}

func validateRule(r *rules.Rule) error {
	if err := r.Validate(); err != nil {
		return err
	}
	if len(r.Commands) == 0 {
		return errors.New("a rule needs commands")
	}
	return nil
}

// tighten takes from project the value of one key, if that loosens nothing.
func (s *Settings) tighten(project *Settings, key string) (taken bool) {
	switch key {
	case "enabled":
		return stricter(&s.Enabled, project.Enabled, true, false)
	case "auto_deny":
		return stricter(&s.AutoDeny, project.AutoDeny, true, false)
	case "level":
		return stricter(&s.Level, project.Level, Levels...)
	case "unattended":
		return stricter(&s.Unattended, project.Unattended, "deny", "allow")
	case "supervisor":
		return stricter(&s.Supervisor, project.Supervisor, "auto", "off")
	case "presets":
		s.Presets = union(s.Presets, project.Presets)
	case "ask":
		s.Ask = union(s.Ask, project.Ask)
	case "deny":
		s.Deny = union(s.Deny, project.Deny)
	default:
		return false
	}
	return true
}

func stricter[T comparable](value *T, proposed T, strictestFirst ...T) bool {
	if slices.Index(strictestFirst, proposed) > slices.Index(strictestFirst, *value) {
		return false
	}
	*value = proposed
	return true
}

func union(list, more []string) []string {
	for _, item := range more {
		if !slices.Contains(list, item) {
			list = append(list, item)
		}
	}
	return list
}
