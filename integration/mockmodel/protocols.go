package mockmodel

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"strings"
)

// A request holds the parts that matter of a request in any of the four protocols.
type request struct {
	Tools    []json.RawMessage
	Messages []struct { // Anthropic and Chat
		Role    string
		Content content
	}
	Input    content    // Responses
	Contents []struct { // Gemini
		Parts []struct {
			FunctionResponse *struct {
				Response struct{ Output, Error string }
			}
		}
	}
}

// content is a list of blocks, or a string that stands for one block of text.
type content []block

type block struct {
	Type, Text      string
	Content, Output content
}

func (c *content) UnmarshalJSON(data []byte) error {
	var text string
	if json.Unmarshal(data, &text) == nil {
		*c = content{{Text: text}}
		return nil
	}
	return json.Unmarshal(data, (*[]block)(c))
}

func (c content) text() string {
	var text strings.Builder
	for _, b := range c {
		text.WriteString(b.Text)
	}
	return text.String()
}

// results lists what the tools have returned so far.
func (r request) results() []string {
	var results []string
	for _, m := range r.Messages {
		if m.Role == "tool" {
			results = append(results, m.Content.text())
		}
		for _, b := range m.Content {
			if b.Type == "tool_result" {
				results = append(results, b.Content.text())
			}
		}
	}
	for _, b := range r.Input {
		if strings.HasSuffix(b.Type, "_call_output") {
			results = append(results, b.Output.text())
		}
	}
	for _, c := range r.Contents {
		for _, p := range c.Parts {
			if f := p.FunctionResponse; f != nil {
				results = append(results, cmp.Or(f.Response.Output, f.Response.Error))
			}
		}
	}
	return results
}

// A stream writes server-sent events.
type stream struct{ w io.Writer }

func (s stream) data(text string) { fmt.Fprintf(s.w, "data: %s\n\n", text) }

// event sends an object of that type with further members.
func (s stream) event(kind, members string) {
	fmt.Fprintf(s.w, "event: %s\n", kind)
	s.data(fmt.Sprintf(`{"type":%q%s}`, kind, members))
}

// arguments is the call's input as a JSON string.
func (c *Call) arguments() []byte {
	text, _ := json.Marshal(string(c.Input))
	return text
}

func answerAnthropic(s stream, id string, call *Call) {
	start, delta, stop := `{"type":"text","text":""}`, `{"type":"text_delta","text":"done"}`, "end_turn"
	if call != nil {
		start = fmt.Sprintf(`{"type":"tool_use","id":%q,"name":%q,"input":{}}`, id, call.Tool)
		delta = fmt.Sprintf(`{"type":"input_json_delta","partial_json":%s}`, call.arguments())
		stop = "tool_use"
	}
	s.event("message_start", fmt.Sprintf(`,"message":{"id":"msg_%s","type":"message","role":"assistant","model":"mock","content":[],"usage":{"input_tokens":1,"output_tokens":1}}`, id))
	s.event("content_block_start", `,"index":0,"content_block":`+start)
	s.event("content_block_delta", `,"index":0,"delta":`+delta)
	s.event("content_block_stop", `,"index":0`)
	s.event("message_delta", fmt.Sprintf(`,"delta":{"stop_reason":%q},"usage":{"output_tokens":1}`, stop))
	s.event("message_stop", "")
}

func answerResponses(s stream, id string, call *Call) {
	var item string
	switch {
	case call == nil:
		item = `{"type":"message","role":"assistant","content":[{"type":"output_text","text":"done"}]}`
	case call.Input[0] == '"':
		item = fmt.Sprintf(`{"type":"custom_tool_call","call_id":%q,"name":%q,"input":%s}`, id, call.Tool, call.Input)
	default:
		item = fmt.Sprintf(`{"type":"function_call","call_id":%q,"name":%q,"arguments":%s}`, id, call.Tool, call.arguments())
	}
	response := fmt.Sprintf(`,"response":{"id":"resp_%s"}`, id)
	s.event("response.created", response)
	s.event("response.output_item.done", `,"item":`+item)
	s.event("response.completed", response)
}

func answerChat(s stream, id string, call *Call) {
	delta, stop := `{"role":"assistant","content":"done"}`, "stop"
	if call != nil {
		delta = fmt.Sprintf(`{"role":"assistant","tool_calls":[{"index":0,"id":%q,"type":"function","function":{"name":%q,"arguments":%s}}]}`, id, call.Tool, call.arguments())
		stop = "tool_calls"
	}
	const chunk = `{"id":"chat_%s","object":"chat.completion.chunk","model":"mock","choices":[{"index":0,%s}]}`
	s.data(fmt.Sprintf(chunk, id, `"delta":`+delta))
	s.data(fmt.Sprintf(chunk, id, fmt.Sprintf(`"delta":{},"finish_reason":%q`, stop)))
	s.data("[DONE]")
}

func answerGemini(s stream, _ string, call *Call) {
	part := `{"text":"done"}`
	if call != nil {
		part = fmt.Sprintf(`{"functionCall":{"name":%q,"args":%s}}`, call.Tool, call.Input)
	}
	s.data(fmt.Sprintf(`{"candidates":[{"content":{"role":"model","parts":[%s]},"finishReason":"STOP"}]}`, part))
}
