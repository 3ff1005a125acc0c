package glob

import (
	"io/fs"
	"os"
	"slices"
	"strings"
)

// A Search expands patterns to file names.
type Search struct {
	Mode    Mode
	Dot     bool                     // wildcards match a leading dot
	Dots    bool                     // a pattern that starts with a dot may match . and ..
	Star    bool                     // ** crosses folders
	Resolve func(name string) string // turns a relative name into one that the kernel can open
}

// Files returns the names that match, in no order. ok is false if source has no operator.
func (s Search) Files(source string) (names []string, ok bool) {
	parts := strings.Split(strings.ReplaceAll(source, `\/`, "/"), "/")
	if !slices.ContainsFunc(parts, func(part string) bool {
		_, literal := Compile(part, s.Mode).Literal()
		return !literal
	}) {
		return nil, false
	}
	if s.Star {
		parts = slices.CompactFunc(parts, func(a, b string) bool { return a == "**" && b == "**" })
	}
	names = []string{""}
	for i, part := range parts {
		last := i == len(parts)-1
		pattern := Compile(part, s.Mode)
		var next []string
		for _, folder := range names {
			if s.Star && part == "**" {
				if !last || folder != "" && s.exists(folder) {
					next = append(next, folder)
				}
				next = s.descend(next, folder, last)
			} else {
				next = s.children(next, folder, pattern, last)
			}
		}
		names = next
	}
	return names, true
}

func (s Search) exists(name string) bool {
	_, err := os.Lstat(s.Resolve(name))
	return name != "" && err == nil
}

// entries lists a folder. One that cannot be read has no matches, as in bash.
func (s Search) entries(folder string) []fs.DirEntry {
	entries, _ := os.ReadDir(s.Resolve(folder + "."))
	return entries
}

// children appends the entries of folder that match. Unless last, they end in a slash.
func (s Search) children(names []string, folder string, pattern Pattern, last bool) []string {
	suffix := "/"
	if last {
		suffix = ""
	}
	if name, ok := pattern.Literal(); ok {
		if last && !s.exists(folder+name) {
			return names
		}
		return append(names, folder+name+suffix)
	}
	dotted := startsWithDot(pattern.tokens)
	if dotted && s.Dots {
		for _, name := range []string{".", ".."} {
			if pattern.Match(name) {
				names = append(names, folder+name+suffix)
			}
		}
	}
	for _, entry := range s.entries(folder) {
		name := entry.Name()
		if name[0] == '.' && !s.Dot && !dotted || !last && entry.Type().IsRegular() {
			continue
		}
		if pattern.Match(name) {
			names = append(names, folder+name+suffix)
		}
	}
	return names
}

func startsWithDot(tokens []token) bool {
	if len(tokens) == 0 {
		return false
	}
	first := tokens[0]
	if first.op != '(' {
		return first.op == 0 && first.text[0] == '.'
	}
	optional := first.repeat == '?' || first.repeat == '*'
	return first.repeat != '!' && slices.ContainsFunc(first.choices, startsWithDot) ||
		optional && startsWithDot(tokens[1:])
}

// descend appends every folder below folder, or with files set every entry. It follows no link.
func (s Search) descend(names []string, folder string, files bool) []string {
	for _, entry := range s.entries(folder) {
		name := folder + entry.Name()
		if entry.Name()[0] == '.' && !s.Dot {
			continue
		}
		if files {
			names = append(names, name)
		} else if entry.IsDir() {
			names = append(names, name+"/")
		}
		if entry.IsDir() {
			names = s.descend(names, name+"/", files)
		}
	}
	return names
}

// Ignored reports whether name matches one of the colon-separated patterns of GLOBIGNORE.
func (s Search) Ignored(name, patterns string) bool {
	start := 0
	for i := 0; i <= len(patterns); i++ {
		if i < len(patterns) && patterns[i] == '[' {
			i += max(bracketSize(patterns[i:])-1, 0)
		} else if i == len(patterns) || patterns[i] == ':' {
			matches := func(pattern, part string) bool { return Compile(pattern, s.Mode).Match(part) }
			if slices.EqualFunc(strings.Split(patterns[start:i], "/"), strings.Split(name, "/"), matches) {
				return true
			}
			start = i + 1
		}
	}
	return false
}
