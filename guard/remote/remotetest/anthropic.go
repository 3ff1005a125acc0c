package remotetest

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
)

// Anthropic stands in for the Messages API, with a model that always thinks.
func Anthropic(t testing.TB, replies ...Reply) *Server {
	return serve(t, "", "/v1/messages", checkAnthropic, replies)
}

const signature = "c2lnbmVk"

type block struct {
	Type, Text, ID, Name, Content string
	Thinking                      *string
	Signature                     string
	Input                         json.RawMessage
	UseID                         string `json:"tool_use_id"`
	IsError                       bool   `json:"is_error"`
}

func checkAnthropic(r *Request) error {
	if r.Header.Get("X-Api-Key") != Key {
		return errKey
	}
	if r.Header.Get("Anthropic-Version") != "2023-06-01" {
		return errors.New("the anthropic-version header is required")
	}
	var body struct {
		Model, System string
		MaxTokens     int                      `json:"max_tokens"`
		Cache         *struct{ Type string }   `json:"cache_control"`
		Output        *struct{ Effort string } `json:"output_config"`
		Messages      []struct {
			Role    string
			Content []block
		}
		Tools []struct {
			Name, Description string
			Schema            object `json:"input_schema"`
		}
	}
	if err := decodeStrictly(r.JSON, &body); err != nil {
		return err
	}
	switch {
	case body.Model == "" || body.MaxTokens < 1 || len(body.Messages) == 0:
		return errors.New("model, max_tokens and messages are required")
	case body.Cache != nil && body.Cache.Type != "ephemeral", body.Output != nil && body.Output.Effort == "":
		return errors.New("invalid cache_control or output_config")
	case len(body.Messages)%2 == 0:
		return errors.New("the conversation must end with a user message")
	}
	r.Model, r.encode = body.Model, encodeAnthropic
	for _, tool := range body.Tools {
		if !identifier.MatchString(tool.Name) || tool.Schema["type"] != "object" {
			return fmt.Errorf("invalid tool %+v", tool)
		}
		r.Tools = append(r.Tools, tool.Name)
	}
	var open []string
	for i, m := range body.Messages {
		if want := []string{"user", "assistant"}[i%2]; m.Role != want || len(m.Content) == 0 {
			return fmt.Errorf("messages.%d: want a %s message that is not empty", i, want)
		}
		var err error
		if open, err = checkBlocks(r, m.Content, open); err != nil {
			return fmt.Errorf("messages.%d: %w", i, err)
		}
	}
	return nil
}

// checkBlocks takes the calls that a message must answer, and returns those it makes.
func checkBlocks(r *Request, blocks []block, open []string) (made []string, err error) {
	for _, b := range blocks {
		switch {
		case b.Type == "tool_result" && slices.Contains(open, b.UseID):
			open = slices.DeleteFunc(open, func(id string) bool { return id == b.UseID })
			r.Turns = append(r.Turns, b.Content)
		case len(open) > 0:
			return nil, fmt.Errorf("the results of %v must come first", open)
		case b.Type == "text" && strings.TrimSpace(b.Text) != "":
			r.Turns = append(r.Turns, b.Text)
		case b.Type == "thinking" && b.Thinking != nil && b.Signature == signature:
		case b.Type == "tool_use" && blocks[0].Type == "thinking" && identifier.MatchString(b.ID) && isObject(string(b.Input)):
			made = append(made, b.ID)
		default:
			return nil, fmt.Errorf("invalid block %+v", b)
		}
	}
	if len(open) > 0 {
		return nil, fmt.Errorf("%v have no tool_result", open)
	}
	return made, nil
}

func encodeAnthropic(r *Request, t turn) any {
	content, stop := []object{{"type": "text", "text": t.text}}, "end_turn"
	if len(t.calls) > 0 {
		content, stop = []object{{"type": "thinking", "thinking": "", "signature": signature}}, "tool_use"
	}
	for i, call := range t.calls {
		if !isObject(call.Arguments) {
			call.Arguments = "{}" // this API only ever returns objects
		}
		content = append(content, object{
			"type": "tool_use", "id": fmt.Sprintf("toolu_%d_%d", r.serial, i),
			"name": call.Name, "input": json.RawMessage(call.Arguments),
		})
	}
	if t.truncated {
		stop = "max_tokens"
	}
	return object{
		"id": "msg_1", "type": "message", "role": "assistant", "model": r.Model,
		"content": content, "stop_reason": stop, "stop_sequence": nil,
		"usage": object{
			"input_tokens": InputTokens, "output_tokens": OutputTokens,
			"cache_read_input_tokens": CachedTokens, "cache_creation_input_tokens": nil,
		},
	}
}
