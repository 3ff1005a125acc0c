package guard

import (
	"slices"
	"strings"

	"gshell/guard/rules"
	"gshell/scan"
)

// lists applies the deny and ask lists, and reports whether the allow list covers the command.
func (j *judgement) lists(c *scan.Command) bool {
	if j.action.Actor == Plumbing || j.action.helper {
		return false
	}
	if pattern, ok := onList(j.g.settings.Deny, c); ok {
		j.add(c, Decision{Verdict: Deny, Risk: Blocked, Listed: true, Why: "it matches " + pattern + " on the deny list"})
	} else if pattern, ok := onList(j.g.settings.Ask, c); ok {
		j.add(c, Decision{Verdict: Ask, Listed: true, Why: "it matches " + pattern + " on the ask list"})
	}
	return j.onAllowList(c)
}

// onAllowList takes the program as it was typed: ./ls is not ls.
func (j *judgement) onAllowList(c *scan.Command) bool {
	allow := j.g.settings.Allow
	return len(allow) > 0 && slices.ContainsFunc(allow, func(p string) bool { return rules.Glob(p, strings.Join(c.Argv, " ")) })
}

func onList(patterns []string, c *scan.Command) (pattern string, ok bool) {
	if len(patterns) == 0 {
		return "", false
	}
	typed := strings.Join(c.Argv, " ")
	bare := c.Name() + typed[len(c.Argv[0]):]
	for _, pattern := range patterns {
		if rules.Glob(pattern, typed) || rules.Glob(pattern, bare) {
			return `"` + pattern + `"`, true
		}
	}
	return "", false
}
