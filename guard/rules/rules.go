// Package rules holds the policy's rules as data, and matches commands against them.
//
// Each file in families/ covers one family of tools, and is decoded only when
// one of its programs runs. The files in presets/ have the same form, and so do
// the rules in a user's settings:
//
//	programs = ["docker", "podman"] # first in the file: every program that it covers
//
//	[[tool]]
//	names = ["docker", "podman"]
//	values = "-H --host --context"  # see scan.Grammar
//	harmless = ["--dry-run"]
//
//	[[rule]]
//	id = "containers.volume-remove"
//	commands = ["docker|podman volume rm|prune", "docker compose down -v|--volumes"]
//	risk = "high"
//	why = "deletes the data in a volume"
//	instead = "docker volume ls"
//	match = ["docker --context prod volume rm db"]
//	no_match = ["docker compose down"]
//
// A pattern in commands is a program and then words, each with alternatives
// after "|" and with "*" for any text:
//
//	word       the next operand; further operands may follow the last
//	...        any number of operands
//	$          no further operand
//	!word      no further operand is this
//	-f|--force one of these options is given, anywhere; --force=false is not
//	--mode=a*  the option has such a value; --mode= has none
//	!--force   the option is not given
//
// An operand after an option that the tool's table does not know may be that
// option's value, and both readings are tried. --help never matches.
package rules

import (
	"errors"
	"fmt"
	"strings"

	"gshell/scan"
)

// A Rule names commands that carry a risk.
type Rule struct {
	ID string `toml:"id"`
	// Commands are patterns, any of which selects the rule. A rule with none is
	// raised by the guard's own facts about files.
	Commands []string `toml:"commands,omitempty"`
	// Unless holds patterns without the program, any of which exempts a command.
	Unless []string `toml:"unless,omitempty"`
	// When names a condition in the guard's code that must hold too.
	When string `toml:"when,omitempty"`
	// Project limits the rule to workspaces of a kind, or with this file at the top.
	Project string `toml:"project,omitempty"`

	Risk string `toml:"risk"` // medium, high or blocked
	// AgentsOnly exempts a person at their own prompt.
	AgentsOnly bool `toml:"agents_only,omitempty"`
	// Why completes "this command…". {} stands for what the condition found.
	Why string `toml:"why"`
	// Instead is a command that is never refused itself, or a capitalised sentence.
	Instead string `toml:"instead,omitempty"`

	// Match and NoMatch are command lines that do and do not raise the rule.
	Match   []string `toml:"match,omitempty"`
	NoMatch []string `toml:"no_match,omitempty"`
}

// A Tool says how some programs read their arguments.
type Tool struct {
	Names []string `toml:"names"`
	scan.Grammar
	// Harmless holds patterns without the program that no rule matches, such as dry runs.
	Harmless []string `toml:"harmless,omitempty"`
	// IgnoreCase is for programs that take FLUSHALL for flushall. Write their operands in lower case.
	IgnoreCase bool `toml:"ignore_case,omitempty"`
}

// A Set is the rules of one file.
type Set struct {
	Name     string   `toml:"-"`
	Programs []string `toml:"programs"`
	Tools    []Tool   `toml:"tool"`
	Rules    []Rule   `toml:"rule"`
}

// Validate says what is wrong with a rule's form.
func (r *Rule) Validate() error {
	switch {
	case r.ID == "":
		return errors.New("a rule needs an id")
	case r.Why == "":
		return fmt.Errorf("rule %s needs a why", r.ID)
	case r.Risk != "medium" && r.Risk != "high" && r.Risk != "blocked":
		return fmt.Errorf(`rule %s: risk must be "medium", "high" or "blocked"`, r.ID)
	}
	for _, pattern := range r.Commands {
		if words := strings.Fields(pattern); len(words) == 0 || strings.ContainsAny(words[0][:1], "-!") {
			return fmt.Errorf("rule %s: the pattern %q must begin with a program", r.ID, pattern)
		}
	}
	return nil
}

// Reason is Why, completed with what a condition found.
func (r *Rule) Reason(detail string) string { return strings.ReplaceAll(r.Why, "{}", detail) }
