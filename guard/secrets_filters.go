package guard

import (
	"io/fs"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"gshell/audit"
	"gshell/guard/facts"
	"gshell/guard/rules"
	"gshell/scan"
	"gshell/scan/readonly"
)

// A filter's arguments do not say which secrets it would print. These functions try it.

const searchers scan.Words = "grep egrep fgrep rg"

// searchesFolder judges a search through a folder by what it finds in the secret files near its top, and in the home's.
func (j *judgement) searchesFolder(c *scan.Command, folder string) {
	const depth = 2 // as far as apps/web/.env
	args := scan.Grammar{Values: "--exclude-dir"}.Parse(c.Argv[1:])
	if !searchers.Has(c.Tool()) || c.Tool() == "rg" && !args.Has("--hidden -. -u --unrestricted") {
		return
	}
	places := j.g.places()
	var files []string
	_ = filepath.WalkDir(folder, func(path string, entry fs.DirEntry, err error) error { // what cannot be listed is not searched
		excluded := func(pattern string) bool { return rules.Glob(pattern, entry.Name()) }
		switch {
		case err != nil || path == folder:
		case entry.Type().IsRegular() && facts.IsProjectSecret(path):
			files = append(files, path)
		case entry.IsDir() && (strings.Count(path[len(folder):], "/") > depth || entry.Name()[0] == '.' || places.IsRemade(path) ||
			slices.ContainsFunc(args.Values("--exclude-dir"), excluded)):
			return fs.SkipDir
		}
		return nil
	})
	if facts.Within(places.Home, folder) {
		files = append(files, places.Credentials()...)
	}
	if c.Tool() == "rg" && len(files) > 0 { // it would search a named file whatever its filters say
		c, files = c.With(slices.Insert(slices.Clone(c.Argv), 1, "--max-depth="+strconv.Itoa(depth+1))...), []string{folder}
	}
	j.searchesFiles(c, files, func(path, line string) bool {
		return places.IsCredential(path) || facts.IsProjectSecret(path) && audit.Mask(line) != line
	})
}

// searchesAmongOthers reports whether a search has been given a file along with others, and so is not aimed at it.
func (j *judgement) searchesAmongOthers(c *scan.Command) bool {
	effects, _ := c.Effects()
	other := func(e scan.Effect) bool { return !facts.IsProjectSecret(e.Path) }
	return searchers.Has(c.Tool()) && (j.batched || slices.ContainsFunc(effects, other))
}

// searchesFiles judges a search by what it finds in these files, and reports whether that could be told.
func (j *judgement) searchesFiles(c *scan.Command, files []string, secret func(path, line string) bool) (told bool) {
	if len(files) == 0 || j.stale || j.isCaptured() {
		return true
	}
	// Its own files are the last of its words that name them: the pattern may look like one.
	words := slices.Clone(c.Argv[1:])
	effects, _ := c.Effects()
	for i := len(words) - 1; i >= 0 && len(effects) > 0; i-- {
		if last := len(effects) - 1; effects[last].Path == c.Abs(words[i]) && words[i] != "" {
			words, effects = slices.Delete(words, i, i+1), effects[:last]
		}
	}
	end := slices.Index(append(slices.Clip(words), "--"), "--")
	shown, whole := try(c, slices.Concat(words[:end], []string{"--with-filename", "--null", "--color=never"}, words[end:], files)...)
	for line := range strings.Lines(shown) {
		if path, text, _ := strings.Cut(line, "\x00"); secret(path, text) {
			const instead = "Leave that file out of the search, or only list the files that match with -l."
			j.raiseRule(c, rules.ByID("secrets.print"), finding{detail: j.g.shortPath(path), instead: instead})
			return true
		}
	}
	args := scan.Grammar{Values: "-e -f --file", Abbreviations: true}.Parse(words)
	return whole && !args.Has("-f --file") // patterns may come from an input that the trial lacks
}

// showsOnlyNames reports whether a filter prints the names in a file of NAME=value lines, and none of the values.
func showsOnlyNames(c *scan.Command, path string) bool {
	effects, _ := c.Effects()
	if len(effects) != 1 || effects[0].Op != scan.Read || facts.Resolve(effects[0].Path) != path {
		return false
	}
	shown, whole := "", false
	switch c.Tool() {
	case "cut", "grep", "egrep":
		shown, whole = try(c, c.Argv[1:]...)
	case "sed":
		shown, whole = try(c, slices.Concat([]string{"--sandbox"}, c.Argv[1:])...) // which refuses to run, read or write anything
	}
	if !whole || shown == "" {
		return false
	}
	text, err := scan.ReadScript(path)
	if err != nil {
		return false
	}
	harmless := map[string]bool{"": true}
	for line := range strings.Lines(text) {
		if name, _, ok := strings.Cut(strings.TrimSpace(line), "="); ok && len(name) < 64 || strings.HasPrefix(name, "#") {
			harmless[strings.TrimSpace(name)] = true
		}
	}
	typed := strings.Join(c.Argv[1:], " ")
	for line := range strings.Lines(shown) {
		name, rest, _ := strings.Cut(line, "=")
		if number, after, ok := strings.Cut(name, ":"); ok && strings.Trim(number, "0123456789") == "" {
			name = after
		}
		if !harmless[strings.TrimSpace(name)] || !strings.Contains(typed, strings.TrimSpace(rest)) {
			return false
		}
	}
	return true
}

// try runs the system's copy of a filter with no input, if that can change nothing. sed must be in its sandbox.
func try(c *scan.Command, args ...string) (shown string, whole bool) {
	if !scan.Known(c.Dir+strings.Join(args, "")) || c.Tool() != "sed" && !readonly.Command(slices.Concat([]string{c.Tool()}, args)) {
		return "", false
	}
	return facts.Filter(c.Dir, c.Tool(), args)
}
