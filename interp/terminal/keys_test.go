package terminal

import "testing"

func TestDecode(t *testing.T) {
	for input, want := range map[string]event{
		"y":                     {kind: keyPress, key: 'y'},
		"é":                     {kind: keyPress, key: 'é'},
		"\x1b[121u":             {kind: keyPress, key: 'y'},
		"\x1b[99;5u":            {kind: keyPress, key: Interrupt},
		"\x1b[27;5;99~":         {kind: keyPress, key: Interrupt},
		"\x1b[121;1:3u":         {kind: otherKey},
		"\x1b[57441;2u":         {kind: otherKey},
		"\x1by":                 {kind: otherKey},
		"\x1b[A":                {kind: otherKey},
		"\x1bOy":                {kind: otherKey},
		"\x1b[M yy":             {kind: pointer},
		"\x1b[<0;3;4m":          {kind: pointer},
		"\x1b[?2026;2$y":        {kind: report},
		"\x1b[12;1R":            {kind: report},
		"\x1b]11;rgb:a/a/a\x07": {kind: report},
		"\x1bP>|kitty\x1b\\":    {kind: report},
		"\x1b[200~":             {kind: pasteStart},
		"\x1b[201~":             {kind: pasteEnd},
	} {
		if got := decode([]byte(input + "n")); got.kind != want.kind || got.key != want.key || string(got.raw) != input {
			t.Errorf("%q gave %+v", input, got)
		}
		if got := decode([]byte(input[:len(input)-1])); got.raw != nil {
			t.Errorf("%q less its last byte gave %+v", input, got)
		}
	}
}

func FuzzDecodeMakesProgress(f *testing.F) {
	f.Add([]byte("\x1b\x1b[\x1b[;;~\x1b[u\x1b]\x1b[M"))
	f.Fuzz(func(t *testing.T, input []byte) {
		for e := decode(input); e.raw != nil; e = decode(input) {
			if len(e.raw) == 0 {
				t.Fatalf("stuck at %q", input)
			}
			input = input[len(e.raw):]
		}
	})
}
