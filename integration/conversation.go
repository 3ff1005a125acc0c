package integration

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"io/fs"
	"os"
	"slices"
	"strings"

	"gshell/audit"
	"gshell/guard"
	"gshell/guard/review"
	"gshell/guard/session"
)

// A conversation is what hooks leave in a session's folder for the classifier
// and the reviewer, which run in other processes.
type conversation struct {
	Harness    string `json:"harness"`
	Request    string `json:"request,omitempty"`
	Transcript string `json:"transcript,omitempty"`
	// Subagents maps each one to its transcript.
	Subagents map[string]string `json:"subagents,omitempty"`
	// Lines tells which subagent sent each of the latest command lines.
	Lines []sentLine `json:"lines,omitempty"`
}

type sentLine struct {
	Digest   string `json:"digest"`
	Subagent string `json:"subagent"`
}

const (
	conversationFile    = "/conversation.json"
	conversationVersion = 1
	maxRequest          = 16 << 10
	maxSentLines        = 64
)

// conversationOf is empty until a hook has run.
func conversationOf(s *session.Session) conversation {
	if s.Dir == "" {
		return conversation{}
	}
	c, _ := session.ReadJSON[conversation](s.Dir+conversationFile, conversationVersion)
	return c
}

// lineDigest covers only as much of a line as every process of it knows.
func lineDigest(line string) string {
	sum := sha256.Sum256([]byte(strings.TrimSpace(line[:min(len(line), 1000)])))
	return hex.EncodeToString(sum[:12])
}

// remember adds an event's news to the session's conversation.
func (e *Event) remember(s *session.Session) error {
	unlock, err := session.Lock(s.Dir)
	if err != nil {
		return err
	}
	defer unlock()
	c := conversationOf(s)
	before := toJSON(c)
	c.Harness, c.Transcript = e.adapter.Name(), cmp.Or(e.transcript, c.Transcript)
	if e.request != "" && e.subagent == "" {
		masked := audit.Mask(e.request)
		c.Request = masked[:min(len(masked), maxRequest)]
	}
	if e.entries != nil {
		c.Transcript = s.Dir + "/transcript.json"
		if err := storeEntries(c.Transcript, e.entries); err != nil {
			return err
		}
	}
	if e.childLog != "" {
		if c.Subagents == nil {
			c.Subagents = map[string]string{}
		}
		c.Subagents[e.subagent] = e.childLog
	}
	for _, command := range e.commands {
		digest := lineDigest(command)
		c.Lines = slices.DeleteFunc(c.Lines, func(l sentLine) bool { return l.Digest == digest })
		if e.subagent != "" {
			c.Lines = append(c.Lines[max(0, len(c.Lines)+1-maxSentLines):], sentLine{digest, e.subagent})
		}
	}
	if toJSON(c) == before {
		return nil
	}
	return session.WriteJSON(s.Dir+conversationFile, conversationVersion, c)
}

// Harness gives the classifier and the reviewer what hooks have left in a session.
func Harness() guard.Harness {
	return guard.Harness{Request: latestRequest, Transcript: readTranscript, Subagent: sender}
}

func latestRequest(s *session.Session) string {
	if request := conversationOf(s).Request; request != "" {
		return request
	}
	entries, _ := readTranscript(s, "")
	for _, entry := range slices.Backward(entries) {
		if entry.Role == review.User {
			return entry.Text
		}
	}
	return ""
}

func sender(s *session.Session, line string) string {
	digest := lineDigest(line)
	for _, l := range conversationOf(s).Lines {
		if l.Digest == digest {
			return l.Subagent
		}
	}
	return ""
}

// readTranscript returns the main agent's conversation, and after it a subagent's.
func readTranscript(s *session.Session, subagent string) ([]review.Entry, error) {
	c := conversationOf(s)
	if c.Harness == "" {
		return nil, nil
	}
	a, err := Named(c.Harness)
	if err != nil {
		return nil, err
	}
	entries, err := readEntries(a, c.Transcript)
	if err != nil {
		return nil, err
	}
	// A harness may write its transcript later than it runs a tool.
	if c.Request != "" && !slices.ContainsFunc(entries, func(entry review.Entry) bool {
		return entry.Role == review.User && strings.Contains(audit.Mask(entry.Text), strings.TrimSpace(c.Request))
	}) {
		entries = append(entries, review.Entry{Role: review.User, Text: c.Request})
	}
	child, err := readEntries(a, c.Subagents[subagent])
	for _, entry := range child {
		if entry.Role == review.User {
			entry.Role = review.Assistant // its parent's words, which authorize nothing
		}
		entries = append(entries, entry)
	}
	return entries, err
}

func readEntries(a Adapter, path string) ([]review.Entry, error) {
	file, err := os.Open(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return a.transcript(file)
}
