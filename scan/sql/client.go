package sql

import (
	"compress/gzip"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"gshell/scan"
)

// MaxFileSize is how much of a file of statements is read. Dumps that drop tables do so from the start.
const MaxFileSize = 16 << 20

// A client says where a program takes statements from. Lists of options are as in scan.Grammar.
type client struct {
	dialect  Dialect
	text     string // options whose value is statements
	files    string // options whose value is a file of them
	values   string // other options that take a value
	attached string
	operands operandUse
	oneDash  bool
}

type operandUse uint8

const (
	notStatements operandUse = iota
	statementEach            // any of them may be a statement
	embedded                 // a database file, and then statements
	scriptFiles
	oneCommand // together they are one command
)

func clientFor(program string) client {
	switch program {
	case "psql", "pgcli", "usql", "vsql", "ysqlsh", "heroku", "fly", "flyctl", "neon", "neonctl":
		return client{text: "-c --command", files: "-f --file", values: "-d -h -p -U -v -o -L -F -R -P -T -a"}
	case "mysql", "mariadb", "mycli", "mysqlsh":
		return client{dialect: MySQL, text: "-e --execute --init-command", files: "--file", values: "-u -h -P -D -S", attached: "-p"}
	case "sqlite3", "sqlite", "duckdb", "litecli", "sqlite-utils":
		return client{
			dialect: SQLite, text: "-cmd -c -s -e", files: "-init -f", operands: embedded, oneDash: true,
			values: "-separator -newline -nullvalue -vfs -mmap -maxsize",
		}
	case "sqlcmd", "osql", "mssql-cli":
		return client{dialect: TransactSQL, text: "-Q -q --query", files: "-i --input-file", values: "-S -U -P -d -o -H"}
	case "clickhouse", "clickhouse-client", "dolt":
		return client{dialect: MySQL, text: "-q --query", files: "--queries-file --file", values: "-h -u -d"}
	case "snowsql", "snow":
		return client{text: "-q --query", files: "-f --filename", values: "-a -u -d -s -r -w -c -o"}
	case "cqlsh":
		return client{dialect: CQL, text: "-e --execute", files: "-f --file", values: "-u -p -k"}
	case "influx":
		return client{text: "-execute", oneDash: true}
	case "mongosh", "mongo":
		return client{dialect: Mongo, text: "--eval", files: "-f --file", values: "-u -p", operands: scriptFiles}
	case "redis-cli", "valkey-cli", "keydb-cli", "iredis":
		return client{dialect: Redis, operands: oneCommand, values: `-h -p -s -a -u -n -r -i -d -D -t -X --user --pass --sni
			--cacert --cacertdir --cert --key --tls-ciphers --tls-ciphersuites --pattern --rdb --eval --url`}
	case "cypher-shell":
		return client{dialect: Cypher, files: "-f --file", values: "-a -u -p -d -P", operands: statementEach}
	case "bq", "turso", "supabase", "artisan", "console":
		return client{dialect: MySQL, files: "--file", operands: statementEach}
	case "aws", "gcloud":
		return client{text: "--sql --query-string --statement --ddl", files: "--ddl-file"}
	}
	return client{text: "-e --execute --command", files: "-f --file"}
}

// A Harm is the first destructive thing that a client would do.
type Harm struct {
	What string // as in "drops table users"; "" if there is none

	Embedded bool   // the client opens the database itself, as sqlite3 does
	File     string // that database
}

// Find reads the statements that a command hands to a database. Unless local is
// set, it runs on another machine, and the files that it names are not ours.
func Find(c *scan.Command, local bool) Harm {
	use := clientFor(c.Name())
	args := scan.Grammar{
		Values: use.text + " " + use.files + " " + use.values, Attached: use.attached,
		Abbreviations: use.operands == notStatements, SingleDash: use.oneDash, Ordered: use.operands == oneCommand,
	}.Parse(c.Argv[1:])

	budget := int64(MaxFileSize)
	load := func(path string) string { return readFile(path, &budget) }
	r := reader{dialect: use.dialect}
	if local {
		r.load = func(name string) string { return load(c.Abs(name)) }
	}
	texts, files := args.Values(use.text), args.Values(use.files)
	var harm Harm
	switch operands := args.Operands; use.operands {
	case embedded:
		if args.Has("-readonly") {
			return Harm{}
		}
		harm.Embedded, harm.File = true, args.Operand(0)
		texts = append(texts, operands[min(1, len(operands)):]...)
	case statementEach:
		texts = append(texts, slices.DeleteFunc(operands, func(s string) bool { return !strings.ContainsAny(s, " \n") })...)
	case scriptFiles:
		files = append(files, slices.DeleteFunc(operands, func(s string) bool { return filepath.Ext(s) != ".js" })...)
	case oneCommand:
		if args.Has("--cluster") { // --cluster call HOST COMMAND
			operands = args.Operands[min(2, len(operands)):]
		}
		if len(operands) > 0 {
			return Harm{What: redisCommand(operands)}
		}
	case notStatements:
	}

	for _, text := range texts {
		r.read(text)
	}
	readsInput := len(texts)+len(files) == 0 || args.Has("-cmd -init --init-command")
	for _, file := range files {
		if file == "-" || file == "/dev/stdin" {
			readsInput = true
		} else if local {
			r.read(r.load(file))
			r.readOutput(c, c.Producers(file), load)
		}
	}
	if readsInput && r.harm == "" {
		input := c.Stdin()
		r.read(input.Text)
		for _, file := range input.Files {
			r.read(load(file))
		}
		r.readOutput(c, input.Writers, load)
	}
	harm.What = r.result()
	return harm
}

// readOutput reads what other programs feed to the client, where their arguments tell.
func (r *reader) readOutput(c *scan.Command, writers [][]string, load func(path string) string) {
	for _, argv := range writers {
		if len(argv) == 0 || r.harm != "" {
			continue
		}
		args := scan.Grammar{}.Parse(argv[1:])
		switch name := filepath.Base(argv[0]); name {
		case "cat", "pv", "zcat", "gzcat", "gunzip", "gzip", "pigz":
			for _, file := range args.Operands {
				r.read(load(c.Abs(file)))
			}
		case "echo", "printf":
			r.read(strings.ReplaceAll(strings.Join(args.Operands, " "), `\n`, "\n"))
		case "psql", "mysql", "mariadb": // its query builds the statements
			text := clientFor(name).text
			query := scan.Grammar{Values: text}.Parse(argv[1:])
			r.read(strings.TrimRight(query.Value(text), "; \n") + ` \gexec`)
		case "pg_dump", "pg_dumpall", "pg_restore", "mysqldump", "mariadb-dump":
			drops := args.Has("-c --clean")
			if !strings.HasPrefix(name, "pg_") {
				drops = !args.Has("-t --no-create-info --skip-add-drop-table --compact")
			}
			if drops {
				r.harm = "drops the tables that " + name + " copies"
			}
		}
	}
}

func redisCommand(words []string) string {
	var s statement
	for _, word := range words {
		s = append(s, token{text: word})
	}
	return redisHarm(s)
}

// readFile takes the start of a regular file out of a budget. The client itself
// will complain of one that cannot be read.
func readFile(path string, budget *int64) string {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return ""
	}
	f, err := os.Open(path)
	if err != nil {
		return ""
	}
	defer f.Close()
	var source io.Reader = f
	if strings.HasSuffix(path, ".gz") {
		if source, err = gzip.NewReader(f); err != nil {
			return ""
		}
	}
	var text strings.Builder
	n, _ := io.Copy(&text, io.LimitReader(source, *budget))
	*budget -= n
	// SQL Server's tools save UTF-16, whose keywords are ASCII between zero bytes.
	return strings.ReplaceAll(strings.TrimPrefix(text.String(), "\xff\xfe"), "\x00", "")
}
