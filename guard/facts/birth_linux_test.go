package facts

import (
	"fmt"
	"os"
	"testing"
)

func TestNoLaterFileSeemsOlderThanNow(t *testing.T) {
	dir, ambiguous := t.TempDir(), 0
	for i := range 200 {
		before, after := fmt.Sprint(dir, "/before", i), fmt.Sprint(dir, "/after", i)
		err := os.WriteFile(before, nil, 0o600)
		now := Now()
		if err != nil || os.WriteFile(after, nil, 0o600) != nil || Born(after).IsZero() {
			t.Skip("no birth times here")
		}
		if Born(after).Before(now) {
			t.Fatalf("born %v, after %v", Born(after), now)
		}
		if !Born(before).Before(now) {
			ambiguous++
		}
	}
	t.Logf("%d of 200 earlier files seem as new", ambiguous)
}
