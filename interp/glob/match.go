package glob

import (
	"slices"
	"strings"
	"unicode/utf8"
)

// Match reports whether the pattern matches all of s.
func (p Pattern) Match(s string) bool {
	if n := len(p.tokens); n > 0 && p.tokens[n-1].op == '*' {
		return Pattern{p.tokens[:n-1], p.mode}.Prefix(s, false) >= 0
	}
	return p.Prefix(s, true) == len(s)
}

// Prefix is the length of the shortest or longest start of s that matches, or -1.
func (p Pattern) Prefix(s string, longest bool) int {
	if len(p.tokens) > 0 && p.tokens[0].op != '*' && p.tokens[0].op != '(' && p.mode.step(&p.tokens[0], s) < 0 {
		return -1
	}
	ends := p.mode.ends(p.tokens, s, make([]int, 1, 8))
	switch {
	case len(ends) == 0:
		return -1
	case longest:
		return ends[len(ends)-1]
	}
	return ends[0]
}

// Suffix is where the shortest or longest end of s that matches begins, or -1.
func (p Pattern) Suffix(s string, longest bool) int {
	if p.starsFirst() && !p.Match(s) {
		return -1
	}
	for n := 0; n <= len(s); n++ {
		i := len(s) - n
		if longest {
			i = n
		}
		if p.mode.boundary(s, i) && p.Match(s[i:]) {
			return i
		}
	}
	return -1
}

// Find returns the bounds of the leftmost longest match in s, or -1.
func (p Pattern) Find(s string) (start, end int) {
	if text, ok := p.Literal(); ok && p.mode&Fold == 0 {
		start = strings.Index(s, text)
		return start, start + len(text)
	}
	for i := 0; i <= len(s); i++ {
		if !p.mode.boundary(s, i) {
			continue
		}
		if n := p.Prefix(s[i:], true); n >= 0 {
			return i, i + n
		}
		if p.starsFirst() {
			break
		}
	}
	return -1, -1
}

// starsFirst holds for a pattern that, if it matches further on, also matches from the start.
func (p Pattern) starsFirst() bool { return len(p.tokens) > 0 && p.tokens[0].op == '*' }

func (m Mode) boundary(s string, i int) bool {
	if i == len(s) || m&Bytes != 0 || utf8.RuneStart(s[i]) {
		return true
	}
	for start := i - 1; start >= max(0, i-utf8.UTFMax+1); start-- {
		if _, size := m.Next(s[start:]); start+size > i {
			return false
		}
	}
	return true
}

// ends turns sorted positions at which tokens may start into those at which they end.
// It reuses the slice.
func (m Mode) ends(tokens []token, s string, at []int) []int {
	for i := 0; i < len(tokens) && len(at) > 0; i++ {
		switch t := &tokens[i]; t.op {
		case '*':
			from := at[0]
			at = at[:0]
			for p := from; p <= len(s); p++ {
				// Looking one token ahead keeps the set small.
				if i+1 < len(tokens) && tokens[i+1].op != '(' && m.step(&tokens[i+1], s[p:]) < 0 {
					continue
				}
				if m.boundary(s, p) {
					at = append(at, p)
				}
			}
		case '(':
			at = m.groupEnds(t, s, slices.Clone(at))
		default:
			kept := at[:0]
			for _, p := range at {
				if n := m.step(t, s[p:]); n >= 0 {
					kept = append(kept, p+n)
				}
			}
			at = kept
		}
	}
	return at
}

// step is the length that a token of fixed width matches at the start of s, or -1.
func (m Mode) step(t *token, s string) int {
	if t.op == 0 && m&Fold == 0 {
		if strings.HasPrefix(s, t.text) {
			return len(t.text)
		}
		return -1
	}
	if t.op == 0 {
		if len(s) >= len(t.text) && strings.EqualFold(s[:len(t.text)], t.text) {
			return len(t.text)
		}
		return -1
	}
	if s == "" {
		return -1
	}
	r, size := m.Next(s)
	if t.op == '[' && !m.inBracket(t.text, r) {
		return -1
	}
	return size
}

func (m Mode) groupEnds(group *token, s string, at []int) []int {
	once := func(from []int) (ends []int) {
		for _, choice := range group.choices {
			ends = append(ends, m.ends(choice, s, slices.Clone(from))...)
		}
		slices.Sort(ends)
		return slices.Compact(ends)
	}
	var ends []int
	switch group.repeat {
	case '@':
		return once(at)
	case '?':
		ends = append(once(at), at...)
	case '!':
		reached := make([]bool, len(s)+1)
		for _, from := range at {
			excluded := once([]int{from})
			for p := from; p <= len(s); p++ {
				if _, found := slices.BinarySearch(excluded, p); !found && !reached[p] && m.boundary(s, p) {
					reached[p] = true
					ends = append(ends, p)
				}
			}
		}
	default:
		if group.repeat == '*' {
			ends = slices.Clone(at)
		}
		seen := map[int]bool{}
		for len(at) > 0 {
			at = slices.DeleteFunc(once(at), func(p int) bool { return seen[p] })
			for _, p := range at {
				seen[p] = true
			}
			ends = append(ends, at...)
		}
	}
	slices.Sort(ends)
	return slices.Compact(ends)
}
