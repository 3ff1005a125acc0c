package parse

import (
	"errors"
	"io"
	"testing"
)

func TestReaderTakesNoLineEarly(t *testing.T) {
	lines, taken := Lines("a; b\n\nif c\nthen d <<E\nx\nE\nfi\nrest\n"), 0
	r := Reader{Source: func(continued bool) string { taken++; return lines(continued) }}
	for _, want := range []struct{ stmts, line, taken int }{{2, 0, 1}, {0, 1, 2}, {1, 2, 7}, {1, 7, 8}} {
		chunk, err := r.Next()
		if err != nil || len(chunk.Stmts) != want.stmts || chunk.Line != want.line || taken != want.taken {
			t.Fatalf("got %+v, %v after %d lines; want %+v", chunk, err, taken, want)
		}
	}
}

// FuzzReader checks that any text is read to its end, and that each chunk can be sent to a forked shell.
func FuzzReader(f *testing.F) {
	for _, seed := range []string{
		"echo $((1 $op 2)) ${a[x y]} ${b!}", "(((a) | b) | c)", "a=([k]+=v)", "echo `if`", "f() { :; } && g", "cat <<E &\nx\nE\n", "a\r\n\xff",
		"x; y\n", "! ! a", "export a-b=1", "!(a)",
	} {
		f.Add(seed)
	}
	aliases := map[string]string{"x": "y z; x ", "y": "{ x"}
	f.Fuzz(func(t *testing.T, text string) {
		r := Reader{Source: Lines(text), Alias: func(name string) (string, bool) { value, ok := aliases[name]; return value, ok }}
		for {
			chunk, err := r.Next()
			if errors.Is(err, io.EOF) {
				return
			}
			if _, ok := errors.AsType[*Error](err); err != nil && !ok {
				t.Fatalf("%q: %v", text, err)
			}
			if err == nil && len(chunk.Stmts) > 0 && chunk.Text.Statements(chunk.Stmts) == "" {
				t.Fatalf("%q has no source", text)
			}
			for _, stmt := range chunk.Stmts {
				chunk.Text.Function("f", stmt)
			}
		}
	})
}
