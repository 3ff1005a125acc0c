package sql

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"gshell/scan"
)

var examples = []struct {
	dialect    Dialect
	text, want string
}{
	{Postgres, "select 1; drop table if exists public.Users", "drops table public.Users"},
	{Postgres, "\ufeffDROP\r\nSCHEMA /* all */ \"app\" CASCADE", "drops schema app"},
	{Postgres, "DROP EXTENSION postgis CASCADE", "drops extension postgis"},
	{Postgres, "DROP INDEX i; DROP VIEW v; DROP FUNCTION f(); DROP TYPE t", ""},
	{Postgres, "TRUNCATE TABLE ONLY a, b", "empties table a"},
	{Postgres, "ALTER TABLE a DROP COLUMN IF EXISTS b", "drops column b of a"},
	{Postgres, "ALTER TABLE a DROP CONSTRAINT c, ALTER b DROP NOT NULL, ADD FOREIGN KEY (b) REFERENCES c ON DELETE CASCADE", ""},
	{Postgres, "GRANT DELETE, TRUNCATE ON a TO b; SELECT truncate(1), * FROM a FOR UPDATE", ""},
	{Postgres, "INSERT INTO a VALUES (1) ON CONFLICT (id) DO UPDATE SET b = 1", ""},

	// Strings and comments.
	{Postgres, "SELECT 'it''s; DROP TABLE a', $x$; DROP TABLE b$x$, E'\\'; DROP TABLE c' -- ; DROP TABLE d", ""},
	{Postgres, `SELECT 'C:\'; DROP TABLE a`, "drops table a"},
	{MySQL, "SELECT 'a\\'; DROP TABLE a' # ; DROP TABLE b", ""},
	{MySQL, "/*!40000 DROP DATABASE `app`*/;", "drops database app"},
	{Postgres, "COPY a FROM stdin;\nit's\n\\.\nDROP TABLE a;", "drops table a"},

	// Conditions.
	{Postgres, "DELETE FROM a -- WHERE id = 1", "deletes every row of a"},
	{Postgres, "DELETE FROM a WHERE id = 1; UPDATE a SET b = 1 WHERE 1=1 AND c; DELETE FROM a LIMIT 5", ""},
	{Postgres, "DELETE FROM a WHERE b = 2 OR (1 = 1) RETURNING *", "deletes every row of a"},
	{Postgres, "DELETE FROM a WHERE true", "deletes every row of a"},
	{Postgres, "DELETE FROM a WHERE id IS NOT NULL", "deletes every row of a"},
	{Postgres, "UPDATE a SET b = (SELECT c FROM d WHERE e), f = 'WHERE'", "changes every row of a"},
	{Postgres, "DELETE FROM a " + scan.Unknown, ""},
	{MySQL, "ALTER TABLE a DELETE WHERE 1", "changes every row of a"},

	// Statements inside others.
	{Postgres, "WITH gone AS (DELETE FROM a RETURNING *) SELECT count(*) FROM gone", "deletes every row of a"},
	{Postgres, "WITH x AS (SELECT 1 WHERE y) DELETE FROM a", "deletes every row of a"},
	{Postgres, "EXPLAIN DELETE FROM a", ""},
	{Postgres, "EXPLAIN (ANALYZE) DELETE FROM a", "deletes every row of a"},
	{Postgres, "DO $$ DECLARE r record; BEGIN FOR r IN (SELECT 1) LOOP EXECUTE 'DROP TABLE ' || r.t; END LOOP; END $$", "drops table"},
	{Postgres, "CREATE FUNCTION f() RETURNS void AS $$ BEGIN DELETE FROM a; END $$; SELECT 1", ""},
	{SQLite, "CREATE TRIGGER t AFTER INSERT ON a BEGIN SELECT 1; DELETE FROM b; END; DROP TABLE [c d]", "drops table c d"},

	// Transactions and scratch tables.
	{Postgres, "BEGIN; DROP TABLE a; ROLLBACK;", ""},
	{Postgres, "BEGIN; DROP TABLE a; COMMIT; ROLLBACK", "drops table a"},
	{Postgres, "BEGIN; DROP TABLE a", "drops table a"},
	{MySQL, "START TRANSACTION; TRUNCATE a; ROLLBACK", "empties table a"},
	{Postgres, "CREATE TEMP TABLE t (a int); UPDATE t SET a = 1; DROP TABLE t", ""},
	{Postgres, "CREATE TEMP TABLE t (a int); DROP TABLE t, users", "drops table users"},
	{MySQL, "CREATE OR REPLACE TABLE a AS SELECT 1", "replaces table a"},

	// The clients' own commands.
	{Postgres, "\\c app\n\\echo don't\nDROP TABLE a", "drops table a"},
	{Postgres, `\c app \\ DROP TABLE a`, "drops table a"},
	{Postgres, `SELECT 'TRUNCATE ' || name FROM tables \gexec`, "empties table"},
	{MySQL, "use app\nSELECT 1\\G DROP TABLE a", "drops table a"},
	{SQLite, ".mode csv\nDELETE FROM a;", "deletes every row of a"},
	{TransactSQL, "SELECT 1\nGO\nIF OBJECT_ID('a') IS NOT NULL DROP TABLE [a]", "drops table a"},
	{TransactSQL, "DELETE FROM a WHERE b = 1\nALTER TABLE a DROP CONSTRAINT c", ""},
	{CQL, "// it's\nDROP KEYSPACE app", "drops keyspace app"},

	{Mongo, "use app\ndb.getSiblingDB('a').dropDatabase()", "drops a database"},
	{Mongo, `db.runCommand({"drop": "a"})`, "drops a collection"},
	{Mongo, "db['a'].deleteMany( { } )", "deletes every document of a collection"},
	{Mongo, "db.a.deleteMany({b: 1}); db.a.find({c: 'db.a.drop()'}); db.a.dropIndex('i') // db.a.drop()", ""},
	{Redis, "SELECT 1\nflushdb async", "deletes every key"},
	{Redis, "SET a FLUSHALL\nREPLICAOF no one", ""},
	{Redis, `EVAL "return redis.call('del', unpack(redis.call('keys', '*')))" 0`, "deletes every key"},
	{Cypher, "MATCH (n) DETACH DELETE n", "deletes every node that matches, with no condition"},
	{Cypher, "MATCH (n {id: 1})--(m) DELETE n; MATCH (n) WHERE n.a DELETE n", ""},
}

func harmOf(dialect Dialect, text string) string {
	r := reader{dialect: dialect}
	r.read(text)
	return r.result()
}

func TestRead(t *testing.T) {
	for _, e := range examples {
		if got := strings.TrimSpace(harmOf(e.dialect, e.text)); got != e.want {
			t.Errorf("%q: got %q, want %q", e.text, got, e.want)
		}
	}
}

func TestFind(t *testing.T) {
	dir := t.TempDir()
	for name, text := range map[string]string{
		"drop.sql": "DROP TABLE a;", "safe.sql": "SELECT 1;", "outer.sql": "\\i drop.sql\n", "loop.sql": "\\i loop.sql\n",
		"wide.sql": "\xff\xfe" + strings.Join(strings.Split("DROP TABLE a", ""), "\x00"), "drop.js": "db.a.drop()",
	} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	for line, harmful := range map[string]bool{
		"psql -f drop.sql":                        true,
		"psql app --file=safe.sql -1f outer.sql":  true,
		"psql -f loop.sql -f missing.sql -f .":    false,
		"psql app < drop.sql":                     true,
		"cat safe.sql drop.sql | psql -f -":       true,
		"psql -f <(cat drop.sql)":                 true,
		"printf 'DROP %s a;' TABLE | mysql":       true,
		"mysql -psecret -e 'source drop.sql'":     true,
		"mysql -e 'SELECT 1' < drop.sql":          false,
		"pg_dump --clean a | psql b":              true,
		"pg_dump a | psql b":                      false,
		"sqlite3 -header app.db '.read drop.sql'": true,
		"sqlite3 -readonly app.db 'DROP TABLE a'": false,
		"sqlcmd -i wide.sql":                      true,
		"mongosh app drop.js":                     true,
		"redis-cli -a flushall ping":              false,
	} {
		steps, err := scan.ReadShell(line, scan.Start{Dir: dir})
		if err != nil {
			t.Fatal(err)
		}
		if harm := Find(&steps[len(steps)-1].Command, true); (harm.What != "") != harmful {
			t.Errorf("%s: got %q", line, harm.What)
		}
	}
}

func FuzzRead(f *testing.F) {
	for _, e := range examples {
		f.Add(uint8(e.dialect), e.text)
	}
	f.Fuzz(func(t *testing.T, number uint8, text string) {
		dialect := Dialect(number) % (Cypher + 1)
		harmOf(dialect, text)
		quoted := "SELECT '" + strings.NewReplacer("'", "''", `\`, `\\`).Replace(text) + "'"
		if harm := harmOf(dialect, quoted); harm != "" {
			t.Errorf("the string in %q was taken for code that %s", quoted, harm)
		}
	})
}
