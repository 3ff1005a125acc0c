package scan

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
)

func getenv(name string) (string, bool) {
	value, set := map[string]string{"HOME": "/home/me", "OUT": "a b"}[name]
	return value, set
}

func commandIn(t *testing.T, dir, line string) *Command {
	t.Helper()
	steps, err := ReadShell(line, Start{Dir: dir, Getenv: getenv})
	if err != nil {
		t.Fatal(err)
	}
	return &steps[len(steps)-1].Command
}

func visible(text string) string { return strings.ReplaceAll(text, Unknown, "?") }

func TestParse(t *testing.T) {
	grammar := Grammar{Values: "-o --output", Attached: "-i", Flags: "--out", Abbreviations: true}
	for line, want := range map[string]string{
		"-ab x -o f":       "[{-a } {-b } {-o f}] [x]",
		"-aof -i.bak -i x": "[{-a } {-o f} {-i .bak} {-i }] [x]",
		"--outp f --out g": "[{--outp f} {--out }] [g]",
		"--output=a=b - ":  "[{--output a=b}] [-]",
		"x -- -o --":       "[] [x -o --]",
		"-o":               "[{-o }] []",
	} {
		args := grammar.Parse(strings.Fields(line))
		if got := fmt.Sprint(args.Options, args.Operands); got != want {
			t.Errorf("%s: got %s, want %s", line, got, want)
		}
	}
}

func TestReadShell(t *testing.T) {
	// A step is written as its folder and words, in brackets if it is not certain.
	for text, want := range map[string]string{
		`a "$OUT" $OUT $UNSET ~/x`:             "/w a|a b|a|b|/home/me/x",
		"d=x; cd $d/../y && a {1,2}":           "/w cd|x/../y; /w/y a|1|2",
		"(cd /; a); b":                         "/w cd|/; / a; /w b",
		"a || { cd /; x=1; }; b $x":            "/w a; [/w cd|/]; ? b|?",
		"test -d x && a; b":                    "/w test|-d|x; [/w a]; /w b",
		"a $(b)/x $(echo c) ${#1} *.o":         "/w b; /w echo|c; /w a|?0?/x|c|?|*.o?",
		"f() { a $OUT; }; f; b ~":              "[? a|?]; [/w f]; ? b|/home/me",
		"for i in 1; do a $i; done; exit; b":   "[/w a|?]; /w exit; [/w b]",
		"OUT=x a $OUT; read OUT; b \"$OUT/y\"": "/w a|a|b; /w read|OUT; /w b|?/y",
		": ${x:=1}; a $x; ((x++)); b $x":       "/w :|1; /w a|1; /w b|?",
		"export $(a); b $OUT":                  "/w a; /w b|?",
		"a\n) b":                               "/w a",
	} {
		steps, _ := ReadShell(text, Start{Dir: "/w", Getenv: getenv})
		var got []string
		for _, step := range steps {
			format := map[bool]string{true: "%s %s", false: "[%s %s]"}[step.Certain]
			got = append(got, visible(fmt.Sprintf(format, step.Dir, strings.Join(step.Argv, "|"))))
		}
		if got := strings.Join(got, "; "); got != want {
			t.Errorf("%s:\n got %s\nwant %s", text, got, want)
		}
	}
}

func TestInputAndRedirections(t *testing.T) {
	c := commandIn(t, "/w", "{ printf '%s;' a b; cat f <g; } | tr a b | x >o 2>&1 >>/p")
	if got := fmt.Sprint(c.Stdin(), c.Writes); got != "{a;b; [/w/g] [[cat f] [tr a b]]} [{/w/o true} {/p false}]" {
		t.Errorf("got %s", got)
	}
	for text, want := range map[string]string{"x <<E\n$OUT\nE": "a b\n", "x <<'E'\n$OUT `y`\nE": "$OUT `y`\n", "x <<<$OUT": "a b\n"} {
		if got := commandIn(t, "/w", text).Stdin().Text; got != want {
			t.Errorf("%q gives the input %q", text, got)
		}
	}
}

func TestLaunches(t *testing.T) {
	for line, want := range map[string]string{
		"env -u A -C / B=1 x -i":                      "x -i",
		"timeout -k 1 5 x":                            "x",
		"nice -5 x":                                   "x",
		"flock -n lock -c 'x y'":                      "x y",
		"command -v x":                                "",
		"sudo -u me -- x":                             "x",
		"xargs -0 -n 1 x y":                           "x y ?",
		"xargs -I % x %.o":                            "x ?.o",
		"find . -name -exec -exec x {} +":             "x ?",
		"npx -y prisma@5 db push":                     "prisma db push",
		"npm exec -- x -y":                            "x -y",
		"pnpm -C app dlx x":                           "x",
		"yarn x y":                                    "x y",
		"yarn install x":                              "",
		"uv run --with a tidy.py":                     "python tidy.py",
		"python3.12 -um twine upload -r x":            "twine upload -r x",
		"php artisan migrate":                         "artisan migrate",
		"ssh -i key host -t x y":                      "sh -c x y",
		"docker compose -f c.yml exec -e A=1 db x -f": "x -f",
		"docker run --rm image psql -h db":            "psql -h db",
		"docker run --rm image rm -r /x":              "",
		"kubectl -n a exec pod -- x":                  "x",
	} {
		var got string
		for _, launch := range commandIn(t, "/w", line).Launches() {
			got += visible(strings.Join(launch.Argv, " ") + launch.Text)
		}
		if got != want {
			t.Errorf("%s: got %q, want %q", line, got, want)
		}
	}
}

func TestProgram(t *testing.T) {
	for line, want := range map[string]Program{
		"bash -euo pipefail -c x a": {Text: "x"},
		"bash -c -l x":              {Text: "x"},
		"sh +x s.sh -c":             {File: "/w/s.sh"},
		"bash -s -- a":              {Stdin: true},
		"bash -n s.sh":              {},
		"python -W ignore -c x -m":  {Text: "x"},
		"python - a":                {Stdin: true},
		"node -pe x":                {Text: "x"},
		"bun run --watch s.ts":      {File: "/w/s.ts"},
	} {
		if got, _ := commandIn(t, "/w", line).Program(); got.Text != want.Text || got.File != want.File || got.Stdin != want.Stdin {
			t.Errorf("%s: got %+v", line, got)
		}
	}
}

func TestEffects(t *testing.T) {
	dir := t.TempDir()
	for _, name := range []string{"d/a", "d/b", "e/a"} {
		if os.MkdirAll(dir+"/"+name[:1], 0o700) != nil || os.WriteFile(dir+"/"+name, nil, 0o600) != nil {
			t.Fatal("cannot make", name)
		}
	}
	for line, want := range map[string]string{
		"rm a --rec -- -f":                "delete* a, delete* -f",
		"rm --help a":                     "",
		"mv a d":                          "move a d/a",
		"mv -T a d":                       "move a d",
		"mv -n e/a d":                     "",
		"cp -t d x y":                     "copy x d/x, copy y d/y",
		"cp -r e/. d":                     "copy e/./a d/./a",
		"ln -s ../x d/l":                  "link d/../x d/l",
		"sed -n -e p f":                   "read f",
		"sed -Ei.bak s/a/b/ f":            "overwrite f",
		"sed -i '' d f":                   "overwrite f",
		"perl -pi -e x f":                 "overwrite f",
		"tee -a f":                        "append f",
		"chmod -R -w d":                   "permit* d",
		"dd if=a of=b":                    "pack a, overwrite b",
		"sort -k 1 -o b a":                "pack a, overwrite b",
		"grep -e .env -A 1 f":             "read f",
		"tar czf t.tgz -C d a":            "pack* d/a, overwrite t.tgz",
		"tar -xf missing -C d":            "replace d/?",
		"zip -r z d -x a b":               "pack* d",
		"rsync -a --delete e/ d":          "copy e//a d/a, delete* d/b",
		"rsync -an --delete e/ d":         "",
		"rsync -a --del --exclude b e/ d": "copy e//a d/a",
		"scp -i key f host:":              "send* f",
		"curl -sSLO 'x.invalid/f?v=1'":    "overwrite f",
		"curl -F 'k=@f;type=x' -o o u":    "send f, overwrite o",
	} {
		effects, _ := commandIn(t, dir, line).Effects()
		var got []string
		for _, e := range effects {
			op := string(e.Op) + map[bool]string{true: "*"}[e.Recursive]
			got = append(got, strings.TrimSpace(visible(strings.ReplaceAll(op+" "+e.Path+" "+e.To, dir+"/", ""))))
		}
		if got := strings.Join(got, ", "); got != want {
			t.Errorf("%s: got %q, want %q", line, got, want)
		}
	}
}

func TestFindSearchOnlyPrints(t *testing.T) {
	find := ParseFind(commandIn(t, "/w", `find a b -fprintf log x -exec t {} \; -name -delete -delete -print`))
	args, exact := find.Search(find.Actions[1])
	if want := strings.Fields("a b -true -true -name -delete -depth -print0 -true"); !slices.Equal(args, want) || exact {
		t.Errorf("got %q, exact %v", args, exact)
	}
}

// FuzzRead checks that no text makes the reader, or what is done with its commands, fail.
func FuzzRead(f *testing.F) {
	for _, seed := range []string{
		"a | b && c <<E\n$(d)\nE", "env -S x; xargs -I; find -exec ; -fprintf", "tar cf; ln -t; zip -x; chmod -w; rsync a:b .",
		"npx @; uv tool run; docker exec; ssh h; python -m; flock l", "f() { f | f & }; for ((;;)); do x=${y:=$((1))}; done",
	} {
		f.Add(seed)
	}
	dir := f.TempDir()
	f.Fuzz(func(_ *testing.T, text string) {
		steps, _ := ReadShell(text, Start{Dir: dir, Getenv: getenv})
		for _, step := range steps {
			if len(step.Argv) > 0 && !strings.Contains(text, "/") && !strings.Contains(text, "..") { // stay in the empty folder
				step.Effects()
				step.Program()
				step.Launches()
				step.Uploads()
			}
		}
	})
}
