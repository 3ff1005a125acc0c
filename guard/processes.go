package guard

import (
	"regexp"
	"slices"
	"strings"

	"gshell/guard/rules"
	"gshell/scan"
)

// sharedPrograms are those of which a machine runs many unrelated copies, and those
// that hold the user's own session: runtimes, shells, agents, editors, browsers and desktops.
const sharedPrograms = `node nodejs npm npx pnpm yarn bun deno electron python python2 python3 python3.8 python3.9 python3.10
	python3.11 python3.12 python3.13 python3.14 java ruby perl php dotnet beam.smp
	sh bash zsh fish dash gshell tmux screen ssh sshd systemd init launchd dockerd containerd
	claude codex gemini opencode cursor code vim nvim emacs chrome firefox safari
	xorg gnome-shell plasmashell terminal iterm2`

func broadKill(_ *judgement, c *scan.Command, _ rules.Match) (finding, bool) {
	if c.Tool() != "kill" {
		victims := selectedProcesses(c)
		return finding{detail: victims}, victims != "" && !sendsNoSignal(c.Argv[1:])
	}
	if sendsNoSignal(c.Argv[1:]) {
		return finding{}, false
	}
	victims := ""
	switch targets := killTargets(c.Argv[1:]); {
	case slices.Contains(targets, "-1"):
		victims = "every process"
	case slices.Contains(targets, "1"):
		victims = "process 1, and so every other"
	}
	return finding{detail: victims}, victims != ""
}

func sendsNoSignal(words []string) bool {
	for i, word := range words {
		if scan.Words("-0 --signal=0 -s0").Has(word) || word == "0" && i > 0 && scan.Words("-s -n --signal").Has(words[i-1]) {
			return true
		}
	}
	return len(words) > 0 && scan.Words("-l -L --list").Has(words[0])
}

// killTargets drops the signal, so that the -1 of "kill -1 PID" is not taken for a target.
func killTargets(words []string) []string {
	switch {
	case len(words) > 1 && scan.Words("-s -n --signal").Has(words[0]):
		return words[2:]
	case len(words) > 0 && strings.HasPrefix(words[0], "-"):
		return words[1:]
	}
	return words
}

// selectedProcesses describes what pkill or one of its kind selects, or returns "" if that is narrow.
func selectedProcesses(c *scan.Command) string {
	words := slices.DeleteFunc(slices.Clone(c.Argv[1:]), func(word string) bool { // the signal
		return len(word) > 3 && word[0] == '-' && strings.Trim(word[1:], "ABCDEFGHIJKLMNOPQRSTUVWXYZ12") == ""
	})
	args := scan.Grammar{Values: "-u -U -G -P -g -s -t -F --user --uid --euid --group --signal --parent --pgroup --session --terminal --pidfile"}.Parse(words)
	byName := c.Tool() == "killall" || c.Tool() == "pidof"
	switch {
	case !byName && args.Has("-P -g -s -t -F -n --parent --pgroup --session --terminal --pidfile --newest"):
		return ""
	case len(args.Operands) == 0 && args.Has("-u -U -G --user --uid --euid --group"):
		return "every process of a user"
	case !byName && args.Has("-v --inverse"):
		return "nearly every process"
	}
	for _, pattern := range args.Operands {
		if name := sharedProgram(pattern, byName && !args.Has("-r --regexp -m") || args.Has("-x --exact")); name != "" {
			return "every " + name + " process"
		}
	}
	return ""
}

// sharedProgram returns one of the sharedPrograms that a pattern selects by its name alone.
func sharedProgram(pattern string, whole bool) string {
	if whole {
		pattern = "^(" + pattern + ")$"
	}
	selects, err := regexp.Compile("(?i)" + pattern)
	if err != nil {
		return ""
	}
	for name := range strings.FieldsSeq(sharedPrograms) {
		// What a runtime's command line has before it says which program is run.
		starts := []string{name, name + " -m ", name + " -c ", name + " -jar ", "/usr/bin/" + name, "/usr/local/bin/" + name}
		if slices.ContainsFunc(starts, selects.MatchString) {
			return name
		}
	}
	return ""
}
