package rules

import (
	"slices"
	"strings"

	"gshell/scan"
)

// A Match is a rule whose pattern fits a command. Its When and Project are still to be tested.
type Match struct {
	Rule *Rule
	Args scan.Args // all the command's arguments, read with its tool's table
	Rest []string  // the operands after those that the pattern named
}

// Match returns the rules that fit a program's arguments.
func (s *Set) Match(program string, words []string) (matches []Match) {
	var call *invocation
	for i := range s.Rules {
		rule := &s.Rules[i]
		for _, pattern := range rule.Commands {
			names, rest, _ := strings.Cut(strings.TrimSpace(pattern), " ")
			if !anyGlob(names, program) {
				continue
			}
			if call == nil {
				if call = s.invocation(program, words); call.harmless() {
					return nil
				}
			}
			if next, ok := call.fits(rest); ok && !call.fitsAny(rule.Unless) {
				matches = append(matches, Match{rule, call.args, call.args.Operands[next:]})
				break
			}
		}
	}
	return matches
}

type invocation struct {
	tool Tool
	args scan.Args
}

// invocation reads arguments with the set's own table for the program, or else a family's.
func (s *Set) invocation(program string, words []string) *invocation {
	tool, found := s.tool(program)
	if !found {
		for _, family := range For(program) {
			if tool, found = family.tool(program); found {
				break
			}
		}
	}
	return &invocation{tool, tool.Parse(words)}
}

func (s *Set) tool(program string) (Tool, bool) {
	for _, tool := range s.Tools {
		if slices.ContainsFunc(tool.Names, func(name string) bool { return Glob(name, program) }) {
			return tool, true
		}
	}
	return Tool{}, false
}

func (c *invocation) harmless() bool { return c.given("--help") || c.fitsAny(c.tool.Harmless) }

func (c *invocation) fitsAny(patterns []string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool {
		_, ok := c.fits(pattern)
		return ok
	})
}

// fits tests a pattern without its program, and returns the first operand that it left over.
func (c *invocation) fits(pattern string) (next int, ok bool) {
	operands := make([]string, 0, 8)
	for word := range strings.FieldsSeq(pattern) {
		option, forbidden := strings.CutPrefix(word, "!")
		if len(option) < 2 || option[0] != '-' {
			operands = append(operands, word)
		} else if c.given(option) == forbidden {
			return 0, false
		}
	}
	return c.operandsFit(operands, 0)
}

func (c *invocation) given(alternatives string) bool {
	for wanted := range strings.SplitSeq(alternatives, "|") {
		name, value, hasValue := strings.Cut(wanted, "=")
		for _, option := range c.args.Options {
			if !c.tool.Spells(option.Name, name) && !Glob(name, option.Name) {
				continue
			}
			if hasValue && Glob(value, option.Value) || !hasValue && option.Value != "false" {
				return true
			}
		}
	}
	return false
}

func (c *invocation) operandsFit(pattern []string, i int) (next int, ok bool) {
	if len(pattern) == 0 {
		return i, true
	}
	word, count := pattern[0], len(c.args.Operands)
	if excluded, ok := strings.CutPrefix(word, "!"); ok {
		if slices.ContainsFunc(c.args.Operands[i:], func(operand string) bool { return c.is(excluded, operand) }) {
			return 0, false
		}
		return c.operandsFit(pattern[1:], i)
	}
	for ; ; i++ {
		switch {
		case word == "...":
			next, ok = c.operandsFit(pattern[1:], i)
		case word == "$":
			next, ok = i, i == count
		case i < count && c.is(word, c.args.Operands[i]):
			next, ok = c.operandsFit(pattern[1:], i+1)
		}
		if ok || i == count || word != "..." && !c.skippable(i) {
			return next, ok
		}
	}
}

// skippable reports whether an operand may be no operand: an unknown option's
// value, or a toolchain as in "cargo +nightly".
func (c *invocation) skippable(i int) bool {
	return c.args.Doubtful(i) || i == 0 && strings.HasPrefix(c.args.Operands[0], "+")
}

func (c *invocation) is(alternatives, operand string) bool {
	if c.tool.IgnoreCase {
		operand = strings.ToLower(operand)
	}
	return anyGlob(alternatives, operand)
}

func anyGlob(alternatives, text string) bool {
	for pattern := range strings.SplitSeq(alternatives, "|") {
		if Glob(pattern, text) {
			return true
		}
	}
	return false
}

// Glob reports whether all of text fits a pattern in which "*" stands for any
// text, slashes and newlines included. No other character is special.
func Glob(pattern, text string) bool {
	head, tail, starred := strings.Cut(pattern, "*")
	if !starred {
		return pattern == text
	}
	text, ok := strings.CutPrefix(text, head)
	for ok {
		head, tail, starred = strings.Cut(tail, "*")
		if !starred {
			return strings.HasSuffix(text, head)
		}
		_, text, ok = strings.Cut(text, head)
	}
	return false
}
