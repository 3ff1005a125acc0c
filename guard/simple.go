package guard

import (
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"gshell/guard/facts"
	"gshell/scan"
	"gshell/scan/readonly"
)

// fileTools start no program, and their arguments say all that they do to files.
const fileTools scan.Words = "rm rmdir unlink mv cp ln mkdir mktemp touch chmod chown chgrp tee truncate"

// NeedsWatching reports whether an allowed command could do anything that its
// decision has not covered. program describes the file at its Path.
func (g *Guard) NeedsWatching(a *Action, program fs.FileInfo) bool {
	// A stop would end a person's editor or terminal, and a harness has its own shell.
	const personal scan.Words = `vi vim nvim view nano emacs hx helix micro kak code tmux screen zellij
		claude codex gemini opencode pi omp cline aider goose`
	switch {
	case g.settings.Supervisor == "off" || !g.Enabled() || a.Actor == Plumbing:
		return false
	case a.Actor == Human && personal.Has(a.Name()):
		return false
	}
	simple := fileTools.Has(a.Name()) || readonly.Command(slices.Concat([]string{a.Name()}, a.Argv[1:]))
	return !simple || !g.isSystemTool(&a.Command, program)
}

// isSystemTool reports whether a program is the system's own of that name, and will behave as such.
func (g *Guard) isSystemTool(c *scan.Command, program fs.FileInfo) bool {
	const multiCall scan.Words = "busybox toybox coreutils"
	path := facts.Resolve(c.Path)
	switch name := filepath.Base(path); {
	case name != c.Name() && name != "gnu"+c.Name() && !multiCall.Has(name):
		return false
	case !isSystemProgram(path) || program.Sys().(*syscall.Stat_t).Uid != 0 || program.Mode()&0o022 != 0:
		return false
	case c.Variable("LD_PRELOAD") != "" || c.Name() == "git" && c.Variable("GIT_EXTERNAL_DIFF") != "":
		return false
	}
	return g.ageOf(path) == old // an agent that is root can put anything in /usr/bin
}

// isSystemProgram reports whether a resolved path is where the system's packages put programs.
func isSystemProgram(path string) bool {
	const folders = "/usr /bin /sbin /nix/store /gnu/store"
	return !facts.Within(path, "/usr/local") &&
		slices.ContainsFunc(strings.Fields(folders), func(folder string) bool { return facts.Within(path, folder) })
}
