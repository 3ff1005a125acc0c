// Package sql finds what a database client is about to destroy. It collects the
// statements from the client's arguments, files and input, and reads enough of SQL,
// MongoDB's shell, Redis and Cypher to tell code from strings and comments, and a
// change to some rows from a change to all.
package sql

import "strings"

// A Dialect is a query language, with its rules for quoting and comments.
type Dialect uint8

// The dialects.
const (
	Postgres Dialect = iota // and standard SQL
	MySQL                   // and others with backslash escapes
	SQLite
	TransactSQL
	CQL
	Mongo
	Redis
	Cypher
)

type feature uint8

const (
	backslashes feature = 1 << iota
	hashComments
	slashComments
	dollarQuotes
	brackets
	undoesDrops // a rollback brings back a dropped table
)

var features = [...]feature{
	Postgres:    dollarQuotes | undoesDrops,
	MySQL:       backslashes | hashComments,
	SQLite:      brackets | undoesDrops,
	TransactSQL: brackets | undoesDrops,
	CQL:         dollarQuotes | slashComments,
	Mongo:       backslashes | slashComments,
	Redis:       backslashes,
	Cypher:      backslashes | slashComments,
}

func (d Dialect) has(f feature) bool { return features[d]&f != 0 }

const (
	maxNesting = 4      // of files that include files, and of code in strings
	maxTokens  = 50_000 // kept of one statement; what follows is a dump's rows
)

// A reader goes through the statements of one connection.
type reader struct {
	dialect Dialect
	load    func(name string) string // the text of an included file
	nesting int

	harm          string
	inTransaction bool
	undoable      string // harm that a rollback would take back
	inRoutine     bool   // within the body of a trigger or a procedure, which only defines it
	created       map[string]bool
}

// result says what the first destructive statement does, as in "drops table users", or is "".
func (r *reader) result() string {
	if r.harm != "" {
		return r.harm
	}
	return r.undoable // the client may commit it, or be sent more
}

func (r *reader) read(text string) {
	if r.nesting >= maxNesting || r.harm != "" {
		return
	}
	r.nesting++
	defer func() { r.nesting-- }()

	l := &lexer{dialect: r.dialect, src: strings.TrimPrefix(text, "\ufeff")}
	var s statement
	for r.harm == "" {
		t, more := l.next()
		if !more || r.dialect == Redis && t.first || r.dialect == TransactSQL && s.endsBefore(t) {
			r.statement(s) // it needs no semicolon
			s = s[:0]
		}
		switch {
		case !more:
			return
		case t.is(";"):
			if r.statement(s); s.at(0).is("COPY") && s.index("STDIN") > 0 {
				l.through("\n\\.")
			}
			s = s[:0]
		case r.isClientCommand(t, s):
			if strings.HasPrefix(l.src, "gexec") { // psql runs the statements that this one builds
				r.readStrings(s)
			}
			r.statement(s)
			s = s[:0]
			r.clientCommand(t, l)
		case len(s) < maxTokens:
			s = append(s, t)
		}
	}
}

// isClientCommand recognises lines for the client itself, such as \connect and .mode.
func (r *reader) isClientCommand(t token, before statement) bool {
	if r.dialect == Mongo || r.dialect == Redis {
		return false
	}
	return t.is(`\`) || len(before) == 0 && t.is(". : @ SOURCE DELIMITER USE GO")
}

func (r *reader) clientCommand(t token, l *lexer) {
	switch t.text {
	case "GO":
		r.inRoutine = false
		return
	case "USE":
		l.next()
		return
	case `\`:
		if strings.HasPrefix(l.src, "G") || strings.HasPrefix(l.src, "g ") {
			l.take(1) // MySQL's other statement ends
			return
		}
	}
	file, after, _ := strings.Cut(l.restOfLine(), `\\`) // psql's way back to SQL
	defer r.read(after)
	if !t.is("SOURCE @") {
		var name string
		if name, file, _ = strings.Cut(file, " "); !includeCommands.Has(name) {
			return
		}
	}
	file, rest, _ := strings.Cut(file, ";")
	if r.load != nil {
		r.read(r.load(strings.Trim(file, ` '"`)))
	}
	r.read(rest)
}

func (r *reader) readStrings(s statement) {
	for _, t := range s {
		if t.quote == '\'' || t.quote == '$' {
			r.read(t.text)
		}
	}
}

func (r *reader) statement(s statement) {
	switch {
	case len(s) == 0 || r.harm != "":
	case r.dialect == Mongo:
		r.harm = mongoHarm(s)
	case r.dialect == Redis:
		r.harm = redisHarm(s)
	case r.dialect == Cypher:
		r.harm = cypherHarm(s)
	default:
		r.sqlStatement(s)
	}
}
