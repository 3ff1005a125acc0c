package classifier

import (
	"crypto/sha256"
	"fmt"
	"path/filepath"
	"slices"
	"time"

	"gshell/audit"
	"gshell/guard/session"
)

const (
	cacheFile    = "cache.json"
	cacheVersion = 1
	cacheLife    = 10 * time.Minute
	cacheSize    = 500
)

type cached struct {
	Key    string               `json:"key"`
	Stored time.Time            `json:"stored"`
	Result audit.Classification `json:"result"`
}

// cacheKey covers everything that a result depends on, so the file holds no command.
func cacheKey(url string, body request, questions []question) string {
	return fmt.Sprintf("%x", sha256.Sum256(fmt.Appendf(nil, "%q %q %q %#v", url, body.Model, body.State, questions)))
}

// fresh returns the entries that still count, oldest first. A cache that cannot be read is empty.
func fresh(dir string) []cached {
	entries, _ := session.ReadJSON[[]cached](filepath.Join(dir, cacheFile), cacheVersion)
	return slices.DeleteFunc(entries, func(e cached) bool {
		age := time.Since(e.Stored)
		return age < 0 || age >= cacheLife
	})
}

func lookUp(dir, key string) (audit.Classification, bool) {
	if dir == "" {
		return audit.Classification{}, false
	}
	for _, entry := range fresh(dir) {
		if entry.Key == key {
			entry.Result.Cached = true
			return entry.Result, true
		}
	}
	return audit.Classification{}, false
}

// store may fail, which only costs another request.
func store(dir, key string, result audit.Classification) {
	unlock, err := session.Lock(dir)
	if err != nil {
		return
	}
	defer unlock()
	entries := append(fresh(dir), cached{key, time.Now(), result})
	_ = session.WriteJSON(filepath.Join(dir, cacheFile), cacheVersion, entries[max(0, len(entries)-cacheSize):])
}
