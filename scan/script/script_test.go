package script

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// summary gives one line for each finding: "?" before one that is not certain, "$" before
// shell text, "…" for what is unknown, and the folder if it is not the starting one.
func summary(findings []Finding) string {
	var lines []string
	for _, f := range findings {
		line := strings.Join(f.Argv, " ")
		switch {
		case f.Shell != "":
			line = "$ " + f.Shell
		case f.Append:
			line = ">> " + f.Write
		case f.Write != "":
			line = "> " + f.Write
		}
		if f.Dir != "/work" {
			line += " in " + f.Dir
		}
		if !f.Certain {
			line = "? " + line
		}
		lines = append(lines, strings.ReplaceAll(line, hole, "…"))
	}
	return strings.Join(lines, "\n")
}

func testContext(args ...string) Context {
	return Context{File: "/work/bin/tool", Dir: "/work", Args: args, Getenv: func(name string) (string, bool) {
		return "/home/u", name == "HOME"
	}}
}

func read(t testing.TB, language Language, source string, c Context) []Finding {
	t.Helper()
	found, err := Read(language, source, c)
	if err != nil {
		t.Errorf("%.40q: %v", source, err)
	}
	return found
}

type example struct{ source, want string }

func check(t *testing.T, language Language, examples []example) {
	t.Helper()
	for _, e := range examples {
		if got := summary(read(t, language, e.source, testContext())); got != e.want {
			t.Errorf("%s\n got: %q\nwant: %q", e.source, got, e.want)
		}
	}
}

func TestLines(t *testing.T) {
	for language, source := range map[Language]string{
		Python:     "\ufeff#!/usr/bin/python3\r\n'''a\r\nb'''\r\nx = 1 + \\\r\n 2\r\nos.system(\r\n'ls')",
		JavaScript: "\ufeff#!/usr/bin/node\r\n/* a\r\nb */ x = `\r\n${1}\r\n`\r\nchild_process.exec(\r\n'ls')",
	} {
		if found := read(t, language, source, Context{}); len(found) != 1 || found[0].Line != 6 || !found[0].Certain {
			t.Errorf("%s: got %+v, want one certain finding on line 6", language, found)
		}
	}
}

func TestArguments(t *testing.T) {
	const byArgument, afterParsing = "shutil.rmtree(sys.argv[1])", "args = parser.parse_args()\nos.system('ls')"
	for _, e := range []struct {
		source, arg string
		fold        bool
		want        string
	}{
		{byArgument, "old", false, "rm -r -- …"},
		{byArgument, "old", true, "rm -r -- old"},
		{"if '--help' not in sys.argv: os.system('ls')", "--help", true, "? $ ls"},
		{"if '--help' not in sys.argv: os.system('ls')", "-v", true, "$ ls"},
		{afterParsing, "-v", false, "$ ls"},
		{afterParsing, "--help", false, "? $ ls"},
	} {
		c := testContext(e.arg)
		c.Eager = e.fold
		if got := summary(read(t, Python, e.source, c)); got != e.want {
			t.Errorf("%s with %s: got %q, want %q", e.source, e.arg, got, e.want)
		}
	}
}

func TestListings(t *testing.T) {
	dir := t.TempDir()
	for _, name := range []string{"a.log", "b.log", "c.txt", ".d.log"} {
		if err := os.WriteFile(filepath.Join(dir, name), nil, 0o600); err != nil {
			t.Fatal(err)
		}
	}
	for _, e := range []struct {
		language     Language
		source, want string
	}{
		{Python, "for f in glob.glob('*.log'): os.remove(f)", "rm -- a.log b.log"},
		{Python, "for f in pathlib.Path('.').glob('c*'): f.unlink()", "rm -- c.txt"},
		{Python, "for f in pathlib.Path('.').rglob('*.txt'): f.unlink()", "rm -- c.txt"},
		{Python, "for top, _, files in os.walk('.'):\n for f in files: os.remove(f)", "rm -- .d.log a.log b.log c.txt\n? rm -- …"},
		{Python, "shutil.copy2('a.log', dst='c.txt')", "cp -- a.log c.txt"},
		{JavaScript, "require('fs').copyFileSync('a.log', 'c.txt')", "cp -- a.log c.txt"},
		{Python, "for f in os.listdir('.'):\n if old(f): os.remove(f)", "? rm -- .d.log a.log b.log c.txt"},
		{JavaScript, "for (const f of fs.readdirSync('.')) fs.unlinkSync(f)", "rm -- .d.log a.log b.log c.txt"},
	} {
		got := summary(read(t, e.language, e.source, Context{Dir: dir, Eager: true}))
		if got = strings.ReplaceAll(got, " in "+dir, ""); got != e.want {
			t.Errorf("%s: got %q, want %q", e.source, got, e.want)
		}
	}
}

// Each of these would take for ever, or all the memory or stack, without the evaluator's bounds.
func TestHostileSourcesAreBounded(t *testing.T) {
	var doubling strings.Builder
	for i := range 60 {
		fmt.Fprintf(&doubling, "f%d = lambda: (f%d(), f%d())\n", i, i+1, i+1)
	}
	for _, source := range []string{
		doubling.String() + "f0()",
		"a = 'x'\n" + strings.Repeat("a = a + a\n", 100),
		"a = [1]\n" + strings.Repeat("a = a + a\n", 100) + "for i in a:\n for j in a:\n  for k in a:\n   for l in a: x = 1",
		"a = 'eval(a); eval(a)'\neval(a)",
		strings.Repeat("while (true) ", 100) + "x",
		strings.Repeat("a.", 100_000) + "a",
		strings.Repeat("- ", 100_000) + "a",
		strings.Repeat("(", 100_000) + strings.Repeat(")", 100_000),
	} {
		for _, language := range []Language{Python, JavaScript} {
			found := read(t, language, source+"\n;\nopen('last', 'w'); fs.writeFileSync('last')", testContext())
			if len(found) != 1 || found[0].Write != "last" {
				t.Errorf("%s: %.40q: the last line was lost: %v", language, source, found)
			}
		}
	}
}

func TestGivingUpIsReported(t *testing.T) {
	source := "a = 'xxxxxxxx'\n" + strings.Repeat("a = a + a\n", 10) + strings.Repeat("b = a\n", 10_000)
	if _, err := Read(Python, source, Context{}); !errors.Is(err, ErrTooIntricate) {
		t.Errorf("got %v", err)
	}
}

func FuzzRead(f *testing.F) {
	for _, e := range append(pythonExamples, javascriptExamples...) {
		f.Add(e.source)
	}
	f.Fuzz(func(t *testing.T, source string) {
		for _, language := range []Language{Python, JavaScript} {
			all, _ := Read(language, source, testContext()) // it may give up
			for _, found := range all {
				if found.Line < 1 || found.Shell == "" && found.Write == "" && len(found.Argv) == 0 {
					t.Errorf("%s: malformed finding %+v", language, found)
				}
			}
		}
	})
}

func BenchmarkRead(b *testing.B) {
	source := strings.Repeat("def f(a, b=1):\n    '''Text.'''\n    for x in a:\n        print(f'{x}', os.path.join(a, 'b'))\n", 1000)
	b.SetBytes(int64(len(source)))
	for b.Loop() {
		read(b, Python, source, testContext())
	}
}
