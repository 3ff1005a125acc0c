package integration

import (
	"bufio"
	"cmp"
	"encoding/json"
	"io"
	"strings"

	"gshell/guard/review"
)

// entries collects a transcript.
type entries []review.Entry

func (t *entries) add(role review.Role, text string) {
	if text = strings.TrimSpace(text); text != "" {
		*t = append(*t, review.Entry{Role: role, Text: text})
	}
}

// eachLine decodes JSON lines. It passes over those that do not fit: the last may
// be half written, and harnesses keep much else in these files.
func eachLine[Line any](r io.Reader, use func(Line)) error {
	lines := bufio.NewReader(r)
	for {
		text, err := lines.ReadBytes('\n')
		var line Line
		if json.Unmarshal(text, &line) == nil {
			use(line)
		}
		if err == io.EOF {
			return nil
		}
		if err != nil {
			return err
		}
	}
}

// A message is in Anthropic's form, or in pi's, which differs only in names.
type message struct {
	Role    string
	Content blocks
}

// blocks is a list of blocks, or a string that stands for one block of text.
type blocks []block

type block struct {
	Type, Text, Name string
	Input, Arguments json.RawMessage
	Content          blocks
	Result           json.RawMessage // Cline's tools answer with this in place of Text
}

func (b *blocks) UnmarshalJSON(data []byte) error {
	var text string
	if json.Unmarshal(data, &text) == nil {
		*b = blocks{{Type: "text", Text: text}}
		return nil
	}
	return json.Unmarshal(data, (*[]block)(b))
}

func (b blocks) text() string {
	texts := make([]string, len(b))
	for i, block := range b {
		texts[i] = cmp.Or(block.Text, string(block.Result))
	}
	return strings.Join(texts, "\n")
}

// addMessage adds a message's blocks. typed returns what the user typed of a
// block of text in the user's role, which harnesses also use for their own notes.
func (t *entries) addMessage(m message, typed func(text string) string) {
	for _, b := range m.Content {
		switch {
		case b.Type == "tool_use" || b.Type == "toolCall":
			t.add(review.ToolCall, b.Name+" "+string(b.Input)+string(b.Arguments))
		case b.Type == "tool_result":
			t.add(review.ToolResult, b.Content.text())
		case m.Role == "toolResult":
			t.add(review.ToolResult, b.Text)
		case m.Role == "assistant":
			t.add(review.Assistant, b.Text)
		case m.Role == "user":
			t.add(review.User, typed(b.Text))
		}
	}
}

// untagged drops text that starts with a tag, such as <system-reminder>, as the
// harnesses' own notes and the output of a user's commands do.
func untagged(text string) string {
	if strings.HasPrefix(strings.TrimSpace(text), "<") {
		return ""
	}
	return text
}
