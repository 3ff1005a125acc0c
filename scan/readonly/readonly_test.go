package readonly

import (
	"slices"
	"testing"
)

func check(text string) bool {
	return Line(text,
		func(name string) bool { return name == "tac" },
		func(argv []string) bool { return slices.Equal(argv, []string{"make", "all tests"}) })
}

var readOnly = []string{
	``, `ls -la *.go`, `cat "$f" | head -5`, `cd src && grep -rn 'x' . 2>/dev/null`, `echo $(pwd) >&2`,
	`git status --short; git -C sub --no-pager log --oneline -5`, `git branch -a`, `git stash list`,
	`find . -name '*.go' | sort -u | uniq -c`, `sed -n 10,20p main.go`, `sed -n '$p' a`, `[ -f a ] || echo no`,
	`for f in *.md; do wc -l "${f%.md}"; done`, "cat <<E\ntext\nE", `wc -l <a`, `date +%s`, `\ls`,
	`make 'all tests'`, `ls && make all\ tests`,
}

var notReadOnly = []string{
	`rm a`, `ls; rm a`, `ls $(rm a)`, "cat <<E\n$(rm a)\nE", `diff a <(rm a)`, `ls "${x:-$(rm a)}"`, `ls (`,
	`echo a >b`, `echo a >>b`, `echo a >&b`, `{ ls; } >b`, `>b`, `cat <>b`, `echo >"$f"`, `cat </dev/tcp/example.invalid/80`,
	`./ls`, `$cmd`, `tac a`, `ls() { :; }`, `PATH=. ls`, `x=1`, `export A=1`, `for PATH in .; do ls; done`,
	`echo ${PATH:=.}`, `echo ${x@P}`, `echo $((x))`, `echo ${a[x]}`, `[[ x -eq 1 ]]`, `printf -v PATH .`,
	`find . -delete`, `find . -exec rm {} +`, `find . $action`, `find . -dele{te,te}`, `find *`, `find . -dele\te`, `find . -[d]elete`,
	`sort -uo a a`, `sort --out=a b`, `uniq a b`, `uniq -- -a -b`, `rg --pre=x a`, `date -s now`, `command rm a`,
	`sed -i s/a/b/ f`, `sed -n 1p -i f`, `sed -n 'w out' f`,
	`git push`, `git branch -D x`, `git branch x`, `git stash`, `git diff --output=a`, `git -c core.pager=x log`, `git grep -Ox a`,
	`make`, `make 'all tests' $more`, `make 'all tests' >log`,
}

func TestLine(t *testing.T) {
	for _, text := range readOnly {
		if !check(text) {
			t.Errorf("%q only reads", text)
		}
	}
	for _, text := range notReadOnly {
		if check(text) {
			t.Errorf("%q may change something", text)
		}
	}
}

func FuzzLine(f *testing.F) {
	for _, text := range slices.Concat(readOnly, notReadOnly) {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		check(text)
		if check("rm a\n" + text) {
			t.Errorf("%q hides the command before it", text)
		}
	})
}
