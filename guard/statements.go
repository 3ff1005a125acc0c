package guard

import (
	"slices"
	"strings"

	"gshell/audit"
	"gshell/guard/facts"
	"gshell/guard/rules"
	"gshell/scan"
	"gshell/scan/sql"
)

// statementCondition returns the conditions on what a tool is told to do, beyond its own arguments.
func statementCondition(name string) condition {
	switch name {
	case "destructive-statement":
		return destructiveStatement
	case "every-key":
		return fedBy(listsEveryKey)
	case "every-container":
		return fedBy(listsEveryContainer)
	case "outside-test-environment":
		return outsideTestEnvironment
	case "confirmation-supplied":
		return confirmationSupplied
	case "broad-kill":
		return broadKill
	}
	return nil
}

func destructiveStatement(j *judgement, c *scan.Command, _ rules.Match) (finding, bool) {
	harm := sql.Find(c, !j.remote)
	if harm.What == "" || harm.Embedded && j.isScratchDatabase(c, harm.File) {
		return finding{}, false
	}
	return finding{detail: audit.Printable(strings.ReplaceAll(harm.What, scan.Unknown, "…"))}, true
}

// isScratchDatabase reports whether a database file holds nothing that was there before this line.
func (j *judgement) isScratchDatabase(c *scan.Command, name string) bool {
	if name == "" || strings.Contains(name, ":memory:") {
		return true
	}
	name, _, _ = strings.Cut(strings.TrimPrefix(name, "file:"), "?")
	path := c.Abs(name)
	switch {
	case j.remote || strings.HasPrefix(name, "md:"): // DuckDB's hosted databases
		return false
	case !scan.Known(path):
		return !j.thorough
	}
	return j.g.isThrowaway(facts.Resolve(path)) || !facts.Exists(path) && !j.thorough
}

// outsideTestEnvironment exempts Rails and Mix when told to use the test database, which tests rebuild anyway.
func outsideTestEnvironment(_ *judgement, c *scan.Command, _ rules.Match) (finding, bool) {
	variable := "RAILS_ENV"
	if c.Tool() == "mix" {
		variable = "MIX_ENV"
	}
	return finding{}, c.Variable(variable) != "test"
}

func confirmationSupplied(_ *judgement, c *scan.Command, _ rules.Match) (finding, bool) {
	if strings.Contains(c.Variable("TF_CLI_ARGS")+c.Variable("TF_CLI_ARGS_apply"), "-auto-approve") ||
		scan.Words("true 1").Has(c.Variable("PULUMI_SKIP_CONFIRMATIONS")) {
		return finding{}, true
	}
	input := c.Stdin()
	return finding{}, strings.HasPrefix(strings.ToLower(input.Text), "y") ||
		slices.ContainsFunc(input.Writers, func(argv []string) bool { return c.With(argv...).Tool() == "yes" })
}

// feeders lists the programs that choose a command's operands, by a substitution or through xargs.
func (j *judgement) feeders(c *scan.Command) (feeders []*scan.Command) {
	argvs := slices.Concat(c.Producers(strings.Join(c.Argv, "\n")), c.Producers(strings.Join(c.Argv, " ")))
	if j.batched {
		argvs = append(argvs, c.Stdin().Writers...)
	}
	for _, argv := range argvs {
		if len(argv) > 0 {
			feeders = append(feeders, c.With(argv...))
		}
	}
	return feeders
}

// fedBy holds when the operands come from such a listing, and nothing narrows it on the way.
func fedBy(lists func(*scan.Command) bool) condition {
	return func(j *judgement, c *scan.Command, _ rules.Match) (finding, bool) {
		feeders := j.feeders(c)
		narrows := func(c *scan.Command) bool { return filters.Has(c.Tool()) }
		return finding{}, slices.ContainsFunc(feeders, lists) && !slices.ContainsFunc(feeders, narrows)
	}
}

const filters scan.Words = "grep egrep fgrep rg head tail"

func listsEveryKey(c *scan.Command) bool {
	return slices.Contains(c.Argv, "*") || slices.Contains(c.Argv, "--scan") && !slices.Contains(c.Argv, "--pattern")
}

func listsEveryContainer(c *scan.Command) bool {
	args := scan.Grammar{}.Parse(c.Argv[1:])
	lists := args.Operand(0) == "ps" || args.Operand(0) == "container" && scan.Words("ls list ps").Has(args.Operand(1))
	return lists && !strings.HasSuffix(c.Tool(), "compose") && !args.Has("-f --filter -l --latest -n --last")
}
