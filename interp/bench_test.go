package interp

import (
	"testing"
)

type openGate struct{}

func (openGate) Line(*Line) (func(int), error)    { return nil, nil }
func (openGate) Command(*Command) (Permit, error) { return Permit{}, nil }
func (openGate) Inheritance() string              { return "" }

// BenchmarkInterpreter times one turn of a loop, for profiles. cmd/gshell/bench compares the whole program with bash.
func BenchmarkInterpreter(b *testing.B) {
	for name, body := range map[string]string{
		"condition":    `if [[ $i == *7 ]]; then sum=$((sum + i)); fi`,
		"test":         `[ "$i" -gt 5 ] && : "$i"`,
		"function":     `f "$i"`,
		"substitution": `x=$(echo "$i")`,
		"array":        `a+=("$i"); m[k$i]=${a[i]}`,
		"pattern":      `p=/usr/lib/file$i.txt; x=${p##*/}; y=${x%.*}; case $y in *1) ;; file*) z=${p//\//_};; esac`,
		"read":         `read -r first rest <<<"the quick brown fox"`,
	} {
		b.Run(name, func(b *testing.B) {
			sh := &Shell{proc: newProcess()}
			sh.proc.gate, sh.options = openGate{}, defaultOptions()
			sh.vars.push(scopeGlobal)
			sh.set("n", numberVariable(b.N).text)
			b.ReportAllocs()
			if sh.interpretText(`declare -A m; f() { local x=$1; last=$x; }; for ((i = 0; i < n; i++)); do `+body+`; done; ((i == n))`, 1, "") != 0 {
				b.Fatal("the loop did not finish")
			}
		})
	}
}
