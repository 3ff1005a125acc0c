package interp

import (
	"cmp"
	"os"
	"slices"
	"strings"

	"gshell/interp/glob"
	"gshell/interp/parse"
)

// complete, compopt and bind configure readline, which gshell does not use. They
// are accepted so that start-up files load silently.

func init() {
	define("compgen", compgen)
	define("complete", func(sh *Shell, args []string) int {
		flags, names, ok := sh.flags(args, completionFlags+"prDEI")
		if !ok {
			return 2
		}
		if len(names) > 0 && (flags.has('p') || len(flags) == 0) {
			return sh.fail(1, "%s: no completion specification", names[0])
		}
		return 0
	})
	define("compopt", func(*Shell, []string) int { return 0 })
	define("bind", func(*Shell, []string) int { return 0 })
	for _, name := range []string{"fc", "suspend"} {
		define(name, func(sh *Shell, _ []string) int { return sh.fail(2, "gshell does not support this builtin") })
	}
}

const completionFlags = "abcdefgjksuvo:A:G:W:F:C:X:P:S:"

func compgen(sh *Shell, args []string) int {
	flags, args, ok := sh.flags(args, completionFlags)
	if !ok {
		return 2
	}
	prefix := append(slices.Clip(args), "")[0]
	var words []string
	for _, f := range flags {
		action := map[byte]string{
			'a': "alias", 'b': "builtin", 'c': "command", 'd': "directory", 'e': "export", 'f': "file", 'g': "group",
			'j': "job", 'k': "keyword", 's': "service", 'u': "user", 'v': "variable", 'A': f.value, 'F': "-F", 'C': "-C",
		}[f.letter]
		if action == "" {
			continue
		}
		found, supported := sh.completions(action, prefix)
		if !supported {
			return sh.fail(2, "gshell does not support the action %s", action)
		}
		words = append(words, found...)
	}
	if flags.has('G') {
		words = sh.split(words, word{&literal{text: flags.value('G')}})
	}
	if flags.has('W') {
		noglob := sh.is(optNoglob)
		sh.options[optNoglob] = true
		words = append(words, startingWith(prefix, sh.split(nil, lowerer{}.parts(parse.Word(flags.value('W')), operand)))...)
		sh.options[optNoglob] = noglob
	}
	if flags.has('X') {
		source, keep := strings.CutPrefix(flags.value('X'), "!")
		pattern := glob.Compile(source, sh.globMode(""))
		words = slices.DeleteFunc(words, func(w string) bool { return pattern.Match(w) != keep })
	}
	for i, w := range words {
		words[i] = flags.value('P') + w + flags.value('S')
	}
	return max(sh.print(joinLines(words)), statusOf(len(words) > 0 || len(flags) == 0))
}

func startingWith(prefix string, words []string) []string {
	return slices.DeleteFunc(slices.Clone(words), func(w string) bool { return !strings.HasPrefix(w, prefix) })
}

func (sh *Shell) completions(action, prefix string) (words []string, supported bool) {
	variables := func(wanted attributes) []string {
		return slices.DeleteFunc(sh.vars.names(), func(name string) bool {
			v := sh.lookup(name)
			return !v.set || wanted != 0 && !v.has(wanted)
		})
	}
	switch action {
	case "alias":
		words = sh.aliases.names()
	case "builtin", "helptopic":
		words = builtinNames()
	case "enabled", "disabled":
		words = slices.DeleteFunc(builtinNames(), func(name string) bool { return sh.disabled.all[name] != (action == "disabled") })
	case "function":
		words = sh.functions.names()
	case "keyword":
		words = keywords
	case "variable":
		words = variables(0)
	case "export":
		words = variables(attrExported)
	case "arrayvar":
		words = variables(attrIndexed | attrAssociative)
	case "setopt", "shopt":
		for _, n := range map[string][]optionName{"setopt": setOptions, "shopt": shoptOptions}[action] {
			words = append(words, n.name)
		}
	case "file", "directory":
		folder := prefix[:strings.LastIndexByte(prefix, '/')+1]
		words = sh.entries(folder, prefix[len(folder):], func(path string) bool { return action == "file" || sh.isFolder(path) })
		for i := range words {
			words[i] = folder + words[i]
		}
	case "command":
		words = slices.Concat(sh.aliases.names(), keywords, sh.functions.names(), builtinNames())
		for folder := range strings.SplitSeq(sh.value("PATH"), ":") {
			words = append(words, sh.entries(cmp.Or(folder, ".")+"/", prefix, sh.isExecutable)...)
		}
	default:
		return nil, false
	}
	return startingWith(prefix, words), true
}

// entries lists the names in a folder that start with prefix and whose paths pass a test.
func (sh *Shell) entries(folder, prefix string, wanted func(path string) bool) (names []string) {
	if strings.HasPrefix(folder, "~/") {
		folder = sh.home("") + folder[1:]
	}
	entries, _ := os.ReadDir(sh.resolve(folder + ".")) // a folder that cannot be read offers nothing
	for _, entry := range entries {
		if strings.HasPrefix(entry.Name(), prefix) && wanted(folder+entry.Name()) {
			names = append(names, entry.Name())
		}
	}
	return names
}
