package review

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"

	"golang.org/x/sys/unix"

	"gshell/guard/review/chat"
	"gshell/guard/session"
)

const (
	conversationVersion = 1
	// maxConversation is the size of text beyond which a conversation starts afresh.
	maxConversation = 256 << 10
)

// A conversation is every completed review of one agent, as the model saw it.
type conversation struct {
	Setup    string         `json:"setup"`   // a digest of the model, prompt and tools
	Entries  int            `json:"entries"` // how much of the transcript it covers
	Digest   string         `json:"digest"`  // of those entries
	Messages []chat.Message `json:"messages"`
}

// A trunk is an agent's stored conversation. One review at a time holds it. Another
// that starts meanwhile does not wait: it forks what is stored, and stores nothing.
type trunk struct {
	file   string
	lock   *os.File // nil in a fork; the kernel releases it if the process is killed
	stored conversation
}

func (r Reviewer) openTrunk() *trunk {
	if r.SessionDir == "" {
		return &trunk{}
	}
	// A subagent's name comes from the harness, so it is no safe name for a file.
	dir := filepath.Join(folder(r.SessionDir), digest(r.Subagent)[:16])
	t := &trunk{file: filepath.Join(dir, "conversation.json")}
	_ = os.MkdirAll(dir, 0o700) // without it the review is a fork
	if lock, err := os.Open(dir); err == nil {
		if unix.Flock(int(lock.Fd()), unix.LOCK_EX|unix.LOCK_NB) == nil {
			t.lock = lock
		} else {
			lock.Close()
		}
	}
	t.stored, _ = session.ReadJSON[conversation](t.file, conversationVersion) // a lost one only costs tokens
	return t
}

// resume returns the stored conversation, or an empty one if the setup has changed,
// the transcript was rewritten, or it has grown too long.
func (t *trunk) resume(setup string, transcript []Entry) conversation {
	c, size := t.stored, 0
	for _, message := range c.Messages {
		size += len(message.Text)
		for _, result := range message.Results {
			size += len(result.Text)
		}
	}
	if c.Setup != setup || size == 0 || size > maxConversation ||
		c.Entries < 0 || c.Entries > len(transcript) || c.Digest != digest(transcript[:c.Entries]) {
		return conversation{}
	}
	return c
}

func (t *trunk) commit(c conversation) {
	if t.lock != nil {
		_ = session.WriteJSON(t.file, conversationVersion, c) // the next review then resumes from the one before
	}
}

func (t *trunk) close() {
	if t.lock != nil {
		// A child that another goroutine is starting may share the descriptor for a moment.
		_ = unix.Flock(int(t.lock.Fd()), unix.LOCK_UN)
		t.lock.Close()
	}
}

func digest[T string | []string | []Entry](value T) string {
	hash := sha256.New()
	fmt.Fprintf(hash, "%q", value)
	return fmt.Sprintf("%x", hash.Sum(nil))
}
