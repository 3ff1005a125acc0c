package readonly

import (
	"slices"
	"strings"
)

// Command reports whether a command, named without its folder, certainly only reads.
func Command(argv []string) bool { return reads(argv, true) }

// reads reports whether a command only reads. If complete is false, more words
// follow argv, and they could be anything.
func reads(argv []string, complete bool) bool {
	name, args := argv[0], argv[1:]
	switch name {
	case ":", "true", "false", "echo", "pwd", "cd", "exit", "sleep", "seq", "which", "type",
		"ls", "stat", "du", "df", "readlink", "realpath", "basename", "dirname",
		"cat", "head", "tail", "wc", "nl", "tac", "rev", "cut", "tr", "paste", "column", "comm", "cmp", "diff",
		"grep", "egrep", "fgrep", "jq", "od", "hexdump", "strings", "md5sum", "sha1sum", "sha256sum",
		"id", "whoami", "uname", "nproc", "uptime", "free", "ps", "pgrep":
		return true
	}
	if !complete {
		return false
	}
	switch name {
	case "printf", "test", "[":
		return !hasOption(args, "v")
	case "sort":
		return !hasOption(args, "o", "--output", "--compress-program")
	case "tree":
		return !hasOption(args, "oR")
	case "file":
		return !hasOption(args, "C", "--compile")
	case "rg":
		return !hasOption(args, "", "--pre", "--hostname-bin")
	case "uniq":
		return len(operands(args)) <= 1 // a second one is written
	case "date":
		return len(args) == 0 || len(args) == 1 && strings.HasPrefix(args[0], "+")
	case "command":
		return len(args) > 0 && (args[0] == "-v" || args[0] == "-V")
	case "sed":
		return len(args) >= 2 && args[0] == "-n" && strings.TrimLeft(args[1], "0123456789,$") == "p" &&
			len(operands(args[2:])) == len(args[2:])
	case "find":
		return !slices.ContainsFunc(args, func(arg string) bool {
			return arg == "-delete" || arg == "-fls" ||
				strings.HasPrefix(arg, "-exec") || strings.HasPrefix(arg, "-ok") || strings.HasPrefix(arg, "-fprint")
		})
	case "git":
		return gitReads(args)
	}
	return false
}

func gitReads(args []string) bool {
	switch {
	case len(args) == 0:
		return false
	case args[0] == "--no-pager":
		return gitReads(args[1:])
	case args[0] == "-C" && len(args) > 2:
		return gitReads(args[2:])
	}
	switch rest := args[1:]; args[0] {
	case "status", "diff", "log", "show", "blame", "shortlog", "describe", "rev-parse", "rev-list",
		"ls-files", "ls-tree", "cat-file", "merge-base", "show-ref":
		return !hasOption(rest, "", "--output", "--ext-diff")
	case "grep":
		return !hasOption(rest, "O", "--open-files-in-pager")
	case "branch", "tag", "remote":
		return !slices.ContainsFunc(rest, func(arg string) bool {
			return !slices.Contains([]string{"-a", "--all", "-r", "-v", "-vv", "-l", "--list", "--show-current"}, arg)
		})
	case "stash", "worktree":
		return len(rest) == 1 && rest[0] == "list"
	}
	return false
}

// hasOption reports whether args may hold one of the letters, or one of the long
// options, which programs also accept abbreviated.
func hasOption(args []string, letters string, long ...string) bool {
	return slices.ContainsFunc(args, func(arg string) bool {
		name, _, _ := strings.Cut(arg, "=")
		if strings.HasPrefix(name, "--") {
			return name != "--" && slices.ContainsFunc(long, func(option string) bool { return strings.HasPrefix(option, name) })
		}
		return strings.HasPrefix(arg, "-") && strings.ContainsAny(arg, letters)
	})
}

func operands(args []string) (found []string) {
	for i, arg := range args {
		if arg == "--" {
			return append(found, args[i+1:]...)
		}
		if arg == "-" || !strings.HasPrefix(arg, "-") {
			found = append(found, arg)
		}
	}
	return found
}
