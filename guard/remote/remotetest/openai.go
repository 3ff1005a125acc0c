package remotetest

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"
)

var identifier = regexp.MustCompile(`^[a-zA-Z0-9_-]{1,64}$`)

// OpenAI stands in for chat completions. Like a local server, it needs no key,
// but it refuses a wrong one.
func OpenAI(t testing.TB, replies ...Reply) *Server {
	return serve(t, "/v1", "/chat/completions", checkOpenAI, replies)
}

func checkOpenAI(r *Request) error {
	if key := r.Header.Get("Authorization"); key != "" && key != "Bearer "+Key {
		return fmt.Errorf("%w: %s", errKey, strings.TrimPrefix(key, "Bearer "))
	}
	var body struct {
		Model    string `json:"model"`
		Effort   string `json:"reasoning_effort"`
		Messages []struct {
			Role    string  `json:"role"`
			Content *string `json:"content"`
			CallID  string  `json:"tool_call_id"`
			Calls   []struct {
				ID, Type string
				Function struct{ Name, Arguments string }
			} `json:"tool_calls"`
		} `json:"messages"`
		Tools []struct {
			Type     string
			Function struct {
				Name, Description string
				Parameters        object
			}
		} `json:"tools"`
	}
	if err := decodeStrictly(r.JSON, &body); err != nil {
		return err
	}
	if body.Model == "" || len(body.Messages) == 0 {
		return errors.New("model and messages are required")
	}
	r.Model, r.encode = body.Model, encodeOpenAI
	for _, tool := range body.Tools {
		if tool.Type != "function" || !identifier.MatchString(tool.Function.Name) || tool.Function.Parameters["type"] != "object" {
			return fmt.Errorf("invalid tool %+v", tool)
		}
		r.Tools = append(r.Tools, tool.Function.Name)
	}
	var open []string // calls that await a tool message
	for i, m := range body.Messages {
		switch {
		case m.Role == "tool" && !slices.Contains(open, m.CallID):
			return fmt.Errorf("messages[%d]: a tool message must answer a preceding call", i)
		case m.Role != "tool" && len(open) > 0:
			return fmt.Errorf("messages[%d]: calls %v have no tool message", i, open)
		case (m.Content == nil || *m.Content == "") && len(m.Calls) == 0:
			return fmt.Errorf("messages[%d]: content is required", i)
		case m.Role == "system" && i == 0:
			continue
		case m.Role != "user" && m.Role != "assistant" && m.Role != "tool":
			return fmt.Errorf("messages[%d]: unexpected role %q", i, m.Role)
		}
		open = slices.DeleteFunc(open, func(id string) bool { return id == m.CallID })
		for _, call := range m.Calls {
			if call.ID == "" || call.Type != "function" || !identifier.MatchString(call.Function.Name) || !isObject(call.Function.Arguments) {
				return fmt.Errorf("messages[%d]: invalid call %+v", i, call)
			}
			open = append(open, call.ID)
		}
		if m.Content != nil {
			r.Turns = append(r.Turns, *m.Content)
		}
	}
	if len(open) > 0 {
		return fmt.Errorf("calls %v have no tool message", open)
	}
	return nil
}

func encodeOpenAI(r *Request, t turn) any {
	message, finish := object{"role": "assistant", "content": t.text, "refusal": nil}, "stop"
	var calls []object
	for i, call := range t.calls {
		calls = append(calls, object{
			"id": fmt.Sprintf("call_%d_%d", r.serial, i), "type": "function",
			"function": object{"name": call.Name, "arguments": call.Arguments},
		})
		message["tool_calls"], message["content"], finish = calls, nil, "tool_calls"
	}
	if t.truncated {
		finish = "length"
	}
	return object{
		"id": "chatcmpl-1", "object": "chat.completion", "created": 1, "model": r.Model,
		"choices": []object{{"index": 0, "message": message, "finish_reason": finish, "logprobs": nil}},
		"usage": object{
			"prompt_tokens": InputTokens + CachedTokens, "completion_tokens": OutputTokens,
			"total_tokens":          InputTokens + CachedTokens + OutputTokens,
			"prompt_tokens_details": object{"cached_tokens": CachedTokens},
		},
	}
}
