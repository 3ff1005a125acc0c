package guard

import (
	"cmp"
	"slices"
	"strings"

	"gshell/guard/facts"
	"gshell/scan"
)

// gitReaders are subcommands that change nothing in the repository, whatever their options.
const gitReaders scan.Words = `status diff show log rev-parse ls-files blame annotate grep shortlog describe ls-tree ls-remote
	cat-file rev-list show-ref show-branch for-each-ref merge-base name-rev whatchanged cherry range-diff diff-tree diff-index
	diff-files check-ignore check-attr count-objects var version help verify-commit verify-tag`

// gitWriters are the other common built-in subcommands. An alias cannot take a built-in's name.
const gitWriters scan.Words = `add am apply archive bisect branch bundle checkout checkout-index cherry-pick clean clone commit
	config fetch format-patch fsck gc init merge mv notes prune pull push read-tree rebase reflog remote repack reset restore
	revert rm stash submodule switch symbolic-ref tag update-index update-ref worktree`

// A gitCall is a git command with git's own options taken off.
type gitCall struct {
	facts.Git
	subcommand string
	words      []string // after the subcommand
	index      int      // of the subcommand in Argv
}

func parseGit(c *scan.Command) gitCall {
	args := scan.Grammar{Values: "-C -c --git-dir --work-tree --namespace --config-env --super-prefix", Ordered: true}.Parse(c.Argv[1:])
	call := gitCall{Git: facts.Git{Dir: c.Dir}, subcommand: args.Operand(0)}
	if call.subcommand != "" {
		call.words, call.index = args.Operands[1:], 1+args.Index(0)
	}
	for _, option := range args.Options {
		switch option.Name {
		case "-C":
			call.Dir = call.abs(cmp.Or(option.Value, "."))
		case "--git-dir", "--work-tree":
			call.Options = append(call.Options, option.Name+"="+option.Value)
		case "-c":
			// Other settings could make a question to git run a program.
			if key := strings.ToLower(option.Value); strings.HasPrefix(key, "alias.") || strings.HasPrefix(key, "safe.") {
				call.Options = append(call.Options, "-c", option.Value)
			}
		}
	}
	return call
}

// abs makes a path absolute as git would, after its -C.
func (call gitCall) abs(path string) string { return (&scan.Command{Dir: call.Dir}).Abs(path) }

// withEnvironment adds the variables by which git finds its repository and its aliases.
func (call gitCall) withEnvironment(c *scan.Command) gitCall {
	const variables = `GIT_DIR GIT_WORK_TREE GIT_INDEX_FILE GIT_CONFIG_GLOBAL GIT_CONFIG_SYSTEM GIT_CONFIG_NOSYSTEM HOME XDG_CONFIG_HOME`
	for name := range strings.FieldsSeq(variables) {
		if value := c.Variable(name); value != "" && scan.Known(value) {
			call.Env = append(call.Env, name+"="+value)
		}
	}
	return call
}

func (call gitCall) onlyReads() bool {
	args := scan.Grammar{Values: "--contains --merged --no-merged --points-at --sort --format"}.Parse(call.words)
	switch first := args.Operand(0); call.subcommand {
	case "branch", "tag":
		return !args.Has("-d -D --delete -m -M -c -C -u --set-upstream-to --unset-upstream --edit-description") &&
			(first == "" || args.Has("-l --list"))
	case "remote", "reflog":
		return first == "" || scan.Words("show get-url").Has(first)
	case "stash", "worktree":
		return first == "list" || first == "show"
	case "config":
		return args.Has("--get --get-all --get-regexp -l --list") || first == "get" || first == "list"
	}
	return call.subcommand == "" || gitReaders.Has(call.subcommand)
}

// effects lists the files that git writes its output to, and the stored ones that it prints by name.
func (call gitCall) effects() (effects []scan.Effect) {
	const writeOutput scan.Words = "diff log show whatchanged range-diff diff-tree diff-index diff-files format-patch archive"
	options := "--output"
	if call.subcommand == "archive" {
		options += " -o"
	}
	args := scan.Grammar{Values: options}.Parse(call.words)
	if file := args.Value(options); file != "" && writeOutput.Has(call.subcommand) {
		effects = append(effects, scan.Effect{Op: scan.Overwrite, Path: call.abs(file)})
	}
	for _, object := range args.Operands {
		_, file, isFile := strings.Cut(object, ":")
		if isFile && (call.subcommand == "show" || call.subcommand == "cat-file" && !args.Has("-e -s -t")) {
			effects = append(effects, scan.Effect{Op: scan.Read, Path: call.abs(file)})
		}
	}
	return effects
}

// git judges the commands that git would run for an alias or an option.
func (j *judgement) git(c *scan.Command) {
	call := parseGit(c)
	start := scan.Start{Dir: call.Dir, Getenv: c.Getenv}
	args := scan.Grammar{Values: "-x --exec"}.Parse(call.words)
	j.effects(c, call.effects())
	switch {
	case call.subcommand == "stash":
		j.stashes = j.stashes || !call.onlyReads()
	case call.subcommand == "mv" && args.Has("-f --force") && !args.Has("-n --dry-run"),
		call.subcommand == "diff" && args.Has("--no-index") && !args.Has("--quiet --stat"):
		plain := c.With(slices.Concat([]string{call.subcommand, "--"}, args.Operands)...)
		plain.Dir = call.Dir
		j.beside().command(plain)
	case call.subcommand == "apply" && args.Has("-R --reverse") && !args.Has("--cached --check") && len(args.Operands) == 0:
		for _, argv := range c.Stdin().Writers { // git diff | git apply -R is git checkout
			if writer := c.With(argv...); writer.Tool() == "git" && parseGit(writer).subcommand == "diff" {
				pathspecs := append([]string{"--"}, scan.Grammar{}.Parse(parseGit(writer).words).Operands...)
				if len(pathspecs) == 1 || pathspecs[1] == "HEAD" {
					pathspecs = []string{":/"}
				}
				j.beside().command(c.With(slices.Concat(c.Argv[:call.index], []string{"checkout"}, pathspecs)...))
			}
		}
	case call.subcommand == "rebase":
		j.beside().shellText(strings.Join(args.Values("-x --exec"), "\n"), start)
	case call.subcommand == "submodule" && args.Operand(0) == "foreach" && len(args.Operands) > 1:
		j.inSubmodules(call.withEnvironment(c), strings.Join(call.words[args.Index(1):], " "))
	case call.subcommand == "bisect" && args.Operand(0) == "run" && len(args.Operands) > 1:
		j.beside().command(c.With(call.words[args.Index(1):]...))
	case call.subcommand == "" || gitReaders.Has(call.subcommand) || gitWriters.Has(call.subcommand):
	case !j.remote && scan.Known(call.Dir+call.subcommand):
		j.gitAlias(c, call.withEnvironment(c))
	}
}

func (j *judgement) inSubmodules(call gitCall, text string) {
	if j.remote || !scan.Known(call.Dir) {
		j.beside().shellText(text, scan.Start{})
		return
	}
	out, _ := call.Output("submodule", "foreach", "--quiet", "--recursive", "pwd -P") // none, if it fails
	for folder := range strings.Lines(out) {
		j.beside().shellText(text, scan.Start{Dir: strings.TrimSuffix(folder, "\n")})
	}
}

func (j *judgement) gitAlias(c *scan.Command, call gitCall) {
	definition, _ := call.Output("config", "--get", "alias."+call.subcommand) // it fails if there is none
	if definition = strings.TrimSpace(definition); definition == "" {
		return
	}
	text, isShell := strings.CutPrefix(definition, "!")
	if !isShell {
		steps, _ := scan.ReadShell("git "+definition, scan.Start{}) // git splits it as a shell would
		if len(steps) > 0 {
			j.beside().command(c.With(slices.Concat(c.Argv[:call.index], steps[0].Argv[1:], call.words)...))
		}
		return
	}
	// Such an alias is mostly a function that is called at once, and no gshell will see it run.
	in := j.beside()
	in.lastLook = j.lastLook || !j.action.Watched
	top := cmp.Or(facts.RepositoryAround(call.Dir), call.Dir)
	in.shellText(text+" "+scan.Quote(call.words), scan.Start{Dir: top, Getenv: c.Getenv, Glob: true, Settled: true})
}
