package guard

import (
	"strings"

	"gshell/audit"
	"gshell/guard/facts"
	"gshell/guard/rules"
	"gshell/scan"
	"gshell/scan/sql"
)

// destructiveStatement holds when a database client is handed a statement that loses data.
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
