package rules

import (
	"flag"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"gshell/scan"
)

var update = flag.Bool("update", false, "rewrite the list of rules in docs/policy.md")

func allSets() []*Set {
	sets := Families()
	for _, name := range PresetNames() {
		sets = append(sets, Preset(name))
	}
	return sets
}

func TestData(t *testing.T) {
	seen := map[string]bool{}
	for _, set := range allSets() {
		for _, rule := range set.Rules {
			if err := rule.Validate(); err != nil || seen[rule.ID] || !strings.HasPrefix(rule.ID, set.Name+".") {
				t.Errorf("%s in %s is invalid (%v), repeated or misnamed", rule.ID, set.Name, err)
			}
			seen[rule.ID] = true
			for _, pattern := range rule.Commands {
				for program := range strings.SplitSeq(strings.Fields(pattern)[0], "|") {
					if Preset(set.Name) == nil && !slices.Contains(For(program), set) {
						t.Errorf("%s: %s is not among the programs at the top of its file", rule.ID, program)
					}
				}
			}
		}
	}
}

func TestPatterns(t *testing.T) {
	tool := Tool{Names: []string{"t"}, Grammar: scan.Grammar{Values: "-n --name", Flags: "-q"}, Harmless: []string{"--dry-run=|--dry-run=client"}}
	for pattern, lines := range map[string]struct{ fit, unfit string }{
		"t rm|del db-*":   {"rm db-1; del db- x; -n a rm db-1; --odd value rm db-1; --odd rm db-1; +beta rm db-1", "rm; x rm db-1; -n rm db-1; -q x rm db-1"},
		"t ... rm $":      {"rm; a b rm; rm rm", "rm a; a"},
		"t rm !tmp*":      {"rm; rm a", "rm a tmp1"},
		"t rm -f|--force": {"rm -f; -qf rm; rm --force=true; rm -f --dry-run=none", "rm; rm -nf; rm -- -f; rm --force=false; rm -f --help; rm -f --dry-run"},
		"t --name=p* !-q": {"--name prod; --name=p", "--name dev; --name prod -q"},
	} {
		set := Set{Tools: []Tool{tool}, Rules: []Rule{{Commands: []string{pattern}}}}
		for want, list := range map[int]string{1: lines.fit, 0: lines.unfit} {
			for line := range strings.SplitSeq(list, ";") {
				if got := len(set.Match("t", strings.Fields(line))); got != want {
					t.Errorf("%s on%s: %d matches", pattern, line, got)
				}
			}
		}
	}
}

func TestGlob(t *testing.T) {
	for _, c := range []struct {
		pattern, text string
		want          bool
	}{
		{"a", "a", true}, {"a", "ab", false}, {"*", "", true}, {"a*", "a/\nb", true}, {"*b", "ba", false},
		{"a*a", "a", false}, {"a*b*c", "acbbc", true}, {"a*b*b", "ab", false}, {"a?[b]", "a?[b]", true},
	} {
		if got := Glob(c.pattern, c.text); got != c.want {
			t.Errorf("Glob(%q, %q) = %v", c.pattern, c.text, got)
		}
	}
}

// TestManual keeps the manual's list of rules the same as the data.
func TestManual(t *testing.T) {
	const path, mark = "../../docs/policy.md", "<!-- The rest is generated: go test ./guard/rules -update -->\n"
	page, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	var list strings.Builder
	list.WriteString("\n| Rule | Risk | The command… | For example |\n|---|---|---|---|\n")
	for _, set := range allSets() {
		for _, rule := range set.Rules {
			example := ""
			if len(rule.Match) > 0 {
				example = "`" + strings.NewReplacer("|", `\|`, "\n", " ").Replace(rule.Match[0]) + "`"
			}
			fmt.Fprintf(&list, "| `%s` | %s | %s | %s |\n", rule.ID, rule.Risk, rule.Reason("…"), example)
		}
	}
	prose, got, _ := strings.Cut(string(page), mark)
	if *update {
		err = os.WriteFile(path, []byte(prose+mark+list.String()), 0o644)
	} else if got != list.String() {
		err = fmt.Errorf("%s is out of date; run: go test ./guard/rules -update", path)
	}
	if err != nil {
		t.Error(err)
	}
}

// BenchmarkFirstLookup is what a process pays for a program that no rule names. It
// must not grow with the number of rules.
func BenchmarkFirstLookup(b *testing.B) {
	for _, count := range []int{100, 10000} {
		files := fstest.MapFS{}
		for i := range 20 {
			rule := "[[rule]]\nid = 'a'\ncommands = ['tool rm']\n" + strings.Repeat("#", 400) + "\n"
			files[fmt.Sprintf("families/%d.toml", i)] = &fstest.MapFile{Data: []byte(`programs = ["tool"]` + "\n" + strings.Repeat(rule, count/20))}
		}
		b.Run(fmt.Sprint(count, " rules"), func(b *testing.B) {
			for b.Loop() {
				if slices.ContainsFunc(index(files, "families"), func(f file) bool { return f.covers("ls") }) {
					b.Fatal("ls is covered")
				}
			}
		})
	}
}

// BenchmarkDecode is what a process pays once, when a family's tool runs.
func BenchmarkDecode(b *testing.B) {
	for b.Loop() {
		decode(data, "families/git.toml")
	}
}
