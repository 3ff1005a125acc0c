package interp

import (
	"strings"

	"gshell/interp/quote"
)

func init() {
	define("alias", alias)
	define("unalias", unalias)
}

func alias(sh *Shell, args []string) int {
	flags, args, ok := sh.flags(args, "p")
	if !ok {
		return 2
	}
	if len(args) == 0 || flags.has('p') {
		args = append(sh.aliases.names(), args...)
	}
	status := 0
	for _, arg := range args {
		name, value, defines := strings.Cut(arg, "=")
		old, known := sh.aliases.all[name]
		switch {
		case defines && (name == "" || strings.ContainsAny(name, " \t\n/$`'\"\\|&;()<>")):
			status = sh.fail(1, "`%s': invalid alias name", name)
		case defines:
			sh.aliases.own()[name] = value
		case !known:
			status = sh.fail(1, "%s: not found", name)
		case strings.HasPrefix(name, "-"):
			sh.print("alias -- " + name + "=" + quote.Single(old) + "\n")
		default:
			sh.print("alias " + name + "=" + quote.Single(old) + "\n")
		}
	}
	return status
}

func unalias(sh *Shell, args []string) int {
	flags, args, ok := sh.flags(args, "a")
	if !ok || len(args) == 0 && !flags.has('a') {
		return sh.usage("unalias [-a] name [name ...]")
	}
	if flags.has('a') {
		sh.aliases = shared[string]{}
		return 0
	}
	status := 0
	for _, name := range args {
		if _, known := sh.aliases.all[name]; !known {
			status = sh.fail(1, "%s: not found", name)
		}
		delete(sh.aliases.own(), name)
	}
	return status
}
