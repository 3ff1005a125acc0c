package scan

import (
	"slices"
	"strings"
)

// A Grammar says how a tool reads its arguments. Its lists hold options with
// their dashes, separated by spaces. The zero value is GNU's style with no
// option known: clusters, --name=value, options after operands, and "--".
type Grammar struct {
	Values   string `toml:"values"`   // options that take a value
	Attached string `toml:"attached"` // short options whose value, if any, is in the same word
	Flags    string `toml:"flags"`    // options known to take none
	Last     string `toml:"last"`     // options after which all words are operands

	Abbreviations bool `toml:"abbreviations"` // --rec means --recursive
	SingleDash    bool `toml:"single_dash"`   // -name is --name, and there are no clusters
	Ordered       bool `toml:"ordered"`       // options end at the first operand
}

// Args are a tool's arguments, taken apart.
type Args struct {
	Options  []Option
	Operands []string
	// Dashes is the number of operands before "--", or -1 if there is none.
	Dashes int

	places  []place // of each operand
	grammar Grammar
}

// An Option is one option with its value, if it has one.
type Option struct{ Name, Value string }

type place struct {
	index    int
	doubtful bool
}

// Parse takes apart the arguments that follow a tool's name.
func (g Grammar) Parse(words []string) Args {
	args := Args{Dashes: -1, grammar: g}
	ended, doubtful := false, false
	for i := 0; i < len(words); i++ {
		word := words[i]
		switch {
		case ended || len(word) < 2 || word[0] != '-':
			args.Operands = append(args.Operands, word)
			args.places = append(args.places, place{i, doubtful})
			ended, doubtful = ended || g.Ordered, false
		case word == "--":
			args.Dashes, ended, doubtful = len(args.Operands), true, false
		default:
			var open bool
			args.Options, open = g.appendOptions(args.Options, word)
			last := &args.Options[len(args.Options)-1]
			doubtful = open && !listed(g.Flags, last.Name)
			if open && i+1 < len(words) && g.among(g.Values, last.Name) {
				i++
				last.Value, doubtful = words[i], false
			}
			ended = listed(g.Last, last.Name)
		}
	}
	return args
}

// appendOptions adds the options in one word. open says that the last of them
// could still take the next word as its value.
func (g Grammar) appendOptions(options []Option, word string) (_ []Option, open bool) {
	if g.SingleDash || word[1] == '-' {
		name, value, hasValue := strings.Cut(word, "=")
		return append(options, Option{name, value}), !hasValue
	}
	for i := 1; i < len(word); i++ {
		name, rest := "-"+word[i:i+1], word[i+1:]
		if listed(g.Attached, name) || rest != "" && (rest[0] == '=' || listed(g.Values, name)) {
			return append(options, Option{name, strings.TrimPrefix(rest, "=")}), false
		}
		options = append(options, Option{Name: name})
	}
	return options, true
}

// among reports whether an option, as it was typed, is one of a list.
func (g Grammar) among(list, typed string) bool {
	for name := range strings.FieldsSeq(list) {
		if g.Spells(typed, name) {
			return true
		}
	}
	return false
}

// Spells reports whether typed is a way to write the option name.
func (g Grammar) Spells(typed, name string) bool {
	if g.SingleDash {
		return strings.TrimLeft(typed, "-") == strings.TrimLeft(name, "-")
	}
	return typed == name || g.Abbreviations && len(typed) > 2 && strings.HasPrefix(name, typed) &&
		!listed(g.Flags, typed) && !listed(g.Values, typed)
}

// listed reports whether a word is in a list of words separated by white space.
// Such lists are constants, which cost nothing at start-up as maps would.
func listed(list, word string) bool {
	for from := 0; word != ""; {
		i := strings.Index(list[from:], word)
		if i < 0 {
			break
		}
		start, end := from+i, from+i+len(word)
		if (start == 0 || list[start-1] <= ' ') && (end == len(list) || list[end] <= ' ') {
			return !strings.ContainsAny(word, " \t\n")
		}
		from = start + 1
	}
	return false
}

// Words is a list of words separated by white space.
type Words string

// Has reports whether word is in the list.
func (w Words) Has(word string) bool { return listed(string(w), word) }

// Has reports whether any of the options in a list was given.
func (a *Args) Has(list string) bool {
	return slices.ContainsFunc(a.Options, func(o Option) bool { return a.grammar.among(list, o.Name) })
}

// Values returns the values given to the options in a list, in order.
func (a *Args) Values(list string) (values []string) {
	for _, o := range a.Options {
		if a.grammar.among(list, o.Name) {
			values = append(values, o.Value)
		}
	}
	return values
}

// Value returns the last value given to the options in a list, or "".
func (a *Args) Value(list string) string {
	if values := a.Values(list); len(values) > 0 {
		return values[len(values)-1]
	}
	return ""
}

// Operand returns the operand number i, or "" if there are fewer.
func (a *Args) Operand(i int) string {
	if i < len(a.Operands) {
		return a.Operands[i]
	}
	return ""
}

// Index is the position of operand i among the parsed words.
func (a *Args) Index(i int) int { return a.places[i].index }

// Doubtful reports whether operand i follows an option that the grammar does
// not know, and so may be that option's value.
func (a *Args) Doubtful(i int) bool { return a.places[i].doubtful }
