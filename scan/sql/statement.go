package sql

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"gshell/scan"
)

const (
	includeCommands scan.Words = "i ir include include_relative read r ."
	// holdsData lists what takes data or access with it when dropped. An index or a view can be made again.
	holdsData scan.Words = `TABLE TABLES DATABASE SCHEMA KEYSPACE COLUMNFAMILY TABLESPACE CATALOG OWNED USER ROLE LOGIN
		MEASUREMENT SERIES SHARD RETENTION`
	// notColumns lists what ALTER TABLE can drop with no loss of data.
	notColumns scan.Words = "CONSTRAINT INDEX KEY PRIMARY FOREIGN CHECK DEFAULT NOT IDENTITY EXPRESSION PROJECTION"
	modifiers  scan.Words = "IF NOT EXISTS ONLY TABLE FROM BY COLUMN LOW_PRIORITY QUICK IGNORE INTO *"
	routines   scan.Words = "TRIGGER PROCEDURE PROC FUNCTION EVENT"
)

type statement []token

func (s statement) at(i int) token {
	if i < 0 || i >= len(s) {
		return token{}
	}
	return s[i]
}

// index finds the first of these words outside parentheses, or returns -1.
func (s statement) index(words scan.Words) int {
	depth := 0
	for i, t := range s {
		switch {
		case depth == 0 && t.is(words):
			return i
		case t.is("("):
			depth++
		case t.is(")"):
			depth--
		}
	}
	return -1
}

// inside returns what the parenthesis at the start encloses, and what follows it.
func (s statement) inside() (inner, rest statement) {
	if end := s[1:].index(")"); end >= 0 {
		return s[1 : 1+end], s[2+end:]
	}
	return s[1:], nil
}

// name is the first name in s, with its qualifiers.
func (s statement) name() string {
	for s.at(0).is(modifiers) {
		s = s[1:]
	}
	name := s.at(0).source
	for i := 1; s.at(i).is(".") && i < 6; i += 2 {
		name += "." + s.at(i+1).source
	}
	return name
}

// endsBefore reports whether, in Transact-SQL, t begins the next statement.
func (s statement) endsBefore(t token) bool {
	if t.is("GO") {
		return t.first
	}
	return t.is("DROP TRUNCATE DELETE UPDATE ALTER CREATE INSERT BEGIN COMMIT ROLLBACK") &&
		!s.at(len(s)-1).is("ON FOR AFTER OF THEN OR GRANT DENY REVOKE ,") &&
		(!s.at(0).is("ALTER") || !t.is("DROP ALTER") || !s.at(1).is("TABLE") || t.first && len(s) > 5)
}

func (r *reader) sqlStatement(s statement) {
	switch {
	case r.inRoutine:
		r.inRoutine = r.dialect == TransactSQL || !s.at(0).is("END") || s.at(1).is("IF LOOP WHILE CASE REPEAT")
	case s[0].is("CREATE") && s[:min(len(s), 12)].index(routines) > 0 && !s.at(1).is("TABLE"):
		r.inRoutine = r.dialect == TransactSQL || s.index("BEGIN") > 0 && !s[len(s)-1].is("END")
	case s[0].is("BEGIN START") && (len(s) == 1 || s[1].is("TRANSACTION TRAN WORK ISOLATION READ IMMEDIATE DEFERRED EXCLUSIVE")):
		r.inTransaction = true
	case s[0].is("ROLLBACK ABORT") && s.index("TO") < 0:
		r.inTransaction, r.undoable = false, ""
	case s[0].is("COMMIT END"):
		r.inTransaction, r.harm = false, r.undoable
	default:
		harm := r.sqlHarm(s, 0)
		if r.inTransaction && (r.dialect.has(undoesDrops) || s[0].is("DELETE UPDATE")) {
			r.undoable = cmp.Or(r.undoable, harm)
		} else {
			r.harm = cmp.Or(r.harm, harm)
		}
	}
}

func (r *reader) sqlHarm(s statement, depth int) string {
	if len(s) == 0 || s[0].quote != 0 || depth > 2*maxNesting {
		return ""
	}
	rest := s[1:]
	switch s[0].text {
	case "DROP":
		return r.dropHarm(rest)
	case "TRUNCATE":
		return r.unlessCreated("empties table ", rest)
	case "DELETE":
		if everyRow(s) {
			return r.unlessCreated("deletes every row of ", rest[max(0, rest.index("FROM")):])
		}
	case "UPDATE":
		if set := rest.index("SET"); set > 0 && everyRow(s) {
			return r.unlessCreated("changes every row of ", rest[:set])
		}
	case "ALTER":
		return r.alterHarm(rest)
	case "CREATE":
		return r.createHarm(rest)
	case "INSERT":
		if rest.at(0).is("OVERWRITE") {
			return r.unlessCreated("replaces every row of ", rest[1:])
		}
	case "RESTORE":
		if rest.index("REPLACE") > 0 {
			return "replaces database " + rest[1:].name()
		}
	case "RESET", "PURGE":
		if rest.at(0).is("MASTER BINARY") {
			return "deletes the binary logs, which replicas and restores need"
		}
	case "SHUTDOWN":
		return "shuts down the database server"
	case "EXPLAIN":
		verb := rest.index("DELETE UPDATE WITH")
		if verb > 0 && slices.ContainsFunc(rest[:verb], func(t token) bool { return t.is("ANALYZE ANALYSE") }) {
			return r.sqlHarm(rest[verb:], depth+1)
		}
	case "WITH":
		return r.withHarm(rest, depth)
	case "DO", "EXECUTE", "EXEC":
		r.readStrings(rest[:min(len(rest), 3)]) // after LANGUAGE x, or format(
	case "BEGIN", "ELSE":
		return r.sqlHarm(rest, depth+1)
	case "IF", "ELSIF", "FOR", "FOREACH", "WHILE", "LOOP":
		return r.sqlHarm(s[s.index("THEN LOOP")+1:], depth+1)
	}
	return ""
}

// unlessCreated names the tables in a list, unless this connection made them all.
func (r *reader) unlessCreated(harm string, list statement) string {
	for {
		if name := list.name(); !r.created[strings.ToLower(name)] {
			return harm + name
		}
		comma := list.index(",")
		if comma < 0 {
			return ""
		}
		list = list[comma+1:]
	}
}

func (r *reader) dropHarm(s statement) string {
	cascades := s.at(0).is("TYPE DOMAIN EXTENSION") && s.index("CASCADE") > 0
	if !s.at(0).is(holdsData) && !cascades {
		return ""
	}
	return r.unlessCreated("drops "+strings.ToLower(s[0].text)+" ", s[1:])
}

func (r *reader) alterHarm(s statement) string {
	if !s.at(0).is("TABLE") || r.created[strings.ToLower(s.name())] {
		return ""
	}
	for i, t := range s {
		switch {
		case t.is("DROP TRUNCATE") && s.at(i+1).is("PARTITION"):
			return "drops a partition of " + s.name()
		case t.is("DROP") && !s.at(i+1).is(notColumns):
			return "drops column " + s[i+1:].name() + " of " + s.name()
		}
	}
	if i := s.index("DELETE UPDATE"); i > 0 && !s[i-1].is("ON") && everyRow(s) { // ClickHouse
		return "changes every row of " + s.name()
	}
	return ""
}

func (r *reader) createHarm(s statement) string {
	kind := s[:min(len(s), 5)].index("TABLE DATABASE SCHEMA")
	if kind < 0 {
		return ""
	}
	name, temporary := s[kind+1:].name(), s[:kind].index("TEMP TEMPORARY") >= 0
	if s[:kind].index("REPLACE") >= 0 && !temporary {
		return r.unlessCreated("replaces "+strings.ToLower(s[kind].text)+" ", s[kind+1:min(len(s), kind+4)])
	}
	// Only a temporary table is surely new: after any other CREATE fails, clients carry on.
	if temporary {
		if r.created == nil {
			r.created = map[string]bool{}
		}
		r.created[strings.ToLower(name)] = true
	}
	return ""
}

// withHarm looks in common table expressions, and in the statement after them.
func (r *reader) withHarm(s statement, depth int) string {
	for len(s) > 0 && !s[0].is("SELECT INSERT MERGE DELETE UPDATE") {
		if !s[0].is("(") {
			s = s[1:]
			continue
		}
		var inner statement
		inner, s = s.inside()
		if harm := r.sqlHarm(inner, depth+1); harm != "" {
			return harm
		}
	}
	return r.sqlHarm(s, depth+1)
}

// everyRow reports whether nothing narrows a DELETE or an UPDATE.
func everyRow(s statement) bool {
	if s.index("LIMIT TOP JOIN") >= 0 {
		return false
	}
	where := s.index("WHERE")
	if where < 0 {
		// What is not known yet may be a WHERE.
		return !slices.ContainsFunc(s, func(t token) bool { return t.quote == 0 && !scan.Known(t.text) })
	}
	condition := s[where+1:]
	if end := condition.index("RETURNING ORDER"); end >= 0 {
		condition = condition[:end]
	}
	return alwaysTrue(condition, 0)
}

func alwaysTrue(s statement, depth int) bool {
	holds := func(part statement) bool { return alwaysTrue(part, depth+1) }
	switch {
	case len(s) == 0 || depth > 2*maxNesting:
		return false
	case s.index("OR") >= 0:
		return slices.ContainsFunc(s.split("OR"), holds)
	case s.index("AND") >= 0:
		return !slices.ContainsFunc(s.split("AND"), func(part statement) bool { return !holds(part) })
	case s[0].is("("):
		inner, rest := s.inside()
		return len(rest) == 0 && holds(inner)
	case len(s) == 1:
		return s[0].is("TRUE 1")
	case len(s) == 3 && s[1].is("="):
		return s[0].text == s[2].text && s[0].quote == s[2].quote && scan.Known(s[0].text)
	case len(s) <= 4 && comparesNumbersTruly(s):
		return true
	case len(s) == 3 && s[1].is("LIKE ILIKE"):
		return s[2].text == "%"
	}
	// Every row has a key, and keys count from 1.
	var test strings.Builder
	for _, t := range s[1:min(len(s), 5)] {
		test.WriteString(t.text)
	}
	isKey := s[0].is("ID") || s[0].quote == 0 && strings.Trim(s[0].text, "123456789") == ""
	return isKey && scan.Words(">0 >=0 >-1 >=1 !=0 <>0 ISNOTNULL").Has(test.String())
}

// comparesNumbersTruly reports whether s is a true comparison of two whole numbers, such as 2 > 1.
func comparesNumbersTruly(s statement) bool {
	left, notLeft := strconv.Atoi(s[0].text)
	right, notRight := strconv.Atoi(s[len(s)-1].text)
	operator := ""
	for _, t := range s[1 : len(s)-1] {
		operator += t.text
	}
	holding := [...]scan.Words{"< <= <> !=", "<= >=", "> >= <> !="}[cmp.Compare(left, right)+1]
	return notLeft == nil && notRight == nil && holding.Has(operator)
}

func (s statement) split(word scan.Words) (parts []statement) {
	for i := s.index(word); i >= 0; i = s.index(word) {
		parts, s = append(parts, s[:i]), s[i+1:]
	}
	return append(parts, s)
}
