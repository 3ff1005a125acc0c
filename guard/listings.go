package guard

import (
	"slices"
	"strings"

	"gshell/guard/rules"
	"gshell/scan"
)

// filters narrow a listing on its way.
const filters scan.Words = "grep egrep fgrep rg head tail"

// feeders lists the programs that choose the operands: for xargs, or through a substitution.
func feeders(c *scan.Command) (pipeline []*scan.Command) {
	argvs := c.Producers(strings.Join(c.Argv, "\n") + "\n" + strings.Join(c.Argv, " ")) // its output may have been split into words
	if c.Tool() == "xargs" {
		argvs = append(argvs, c.Stdin().Writers...)
	}
	for _, argv := range argvs {
		if len(argv) > 0 {
			pipeline = append(pipeline, c.With(argv...))
		}
	}
	return pipeline
}

// fedBy holds when the operands come from such a listing, unfiltered.
func fedBy(lists func(*scan.Command) bool) condition {
	return func(_ *judgement, c *scan.Command, _ rules.Match) (finding, bool) {
		pipeline := feeders(c)
		narrows := func(c *scan.Command) bool { return filters.Has(c.Tool()) }
		return finding{}, slices.ContainsFunc(pipeline, lists) && !slices.ContainsFunc(pipeline, narrows)
	}
}

func listsEveryKey(c *scan.Command) bool {
	return strings.HasSuffix(c.Tool(), "-cli") &&
		(slices.Contains(c.Argv, "*") || slices.Contains(c.Argv, "--scan") && !slices.Contains(c.Argv, "--pattern"))
}

func listsEveryContainer(c *scan.Command) bool {
	args := scan.Grammar{}.Parse(c.Argv[1:])
	lists := args.Operand(0) == "ps" || args.Operand(0) == "container" && scan.Words("ls list ps").Has(args.Operand(1))
	return lists && !strings.HasSuffix(c.Tool(), "compose") && !args.Has("-f --filter -l --latest -n --last")
}

// listedProcesses holds for a broad selection by pgrep, pidof, or ps and grep.
func listedProcesses(_ *judgement, c *scan.Command, _ rules.Match) (finding, bool) {
	pipeline, victims := feeders(c), ""
	for _, stage := range pipeline {
		switch name := stage.Tool(); {
		case name == "pgrep" || name == "pidof":
			victims = selectedProcesses(stage)
		case filters.Has(name) && !slices.Contains(stage.Argv, "-v"):
			if victims = selectedProcesses(stage); victims == "" || !scan.Words("ps pgrep").Has(pipeline[0].Tool()) {
				return finding{}, false
			}
		}
	}
	return finding{detail: victims}, victims != "" && (c.Tool() != "kill" || !sendsNoSignal(c.Argv[1:]))
}
