package chat

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"

	"gshell/audit"
	"gshell/guard/remote"
	"gshell/guard/settings"
)

type openAIRequest struct {
	Model    string          `json:"model"`
	Messages []openAIMessage `json:"messages"`
	Tools    []openAITool    `json:"tools"`
	Effort   string          `json:"reasoning_effort,omitempty"`
}

type openAITool struct {
	Type     string `json:"type"`
	Function Tool   `json:"function"`
}

type openAIMessage struct {
	Role    string       `json:"role"`
	Content string       `json:"content"`
	Calls   []openAICall `json:"tool_calls,omitempty"`
	CallID  string       `json:"tool_call_id,omitempty"`
}

type openAICall struct {
	ID       string         `json:"id"`
	Type     string         `json:"type"`
	Function openAIFunction `json:"function"`
}

type openAIFunction struct {
	Name      string `json:"name"`
	Arguments string `json:"arguments"`
}

type openAIReply struct {
	Choices []struct {
		Message openAIMessage `json:"message"`
		Finish  string        `json:"finish_reason"`
	} `json:"choices"`
	Usage struct {
		Prompt        int `json:"prompt_tokens"`
		Completion    int `json:"completion_tokens"`
		PromptDetails struct {
			Cached  int `json:"cached_tokens"`
			Written int `json:"cache_write_tokens"`
		} `json:"prompt_tokens_details"`
		CompletionDetails struct {
			Reasoning int `json:"reasoning_tokens"`
		} `json:"completion_tokens_details"`
		Cost *float64 `json:"cost"` // OpenRouter's addition
	} `json:"usage"`
}

func sendOpenAI(ctx context.Context, endpoint remote.Endpoint, model settings.Model, request Request) (Reply, error) {
	endpoint.URL += "/chat/completions"
	if endpoint.Key != "" {
		endpoint.Header.Set("Authorization", "Bearer "+endpoint.Key)
	}
	body := openAIRequest{Model: model.Model, Effort: model.Effort, Messages: openAIMessages(request)}
	for _, tool := range request.Tools {
		body.Tools = append(body.Tools, openAITool{"function", tool})
	}
	answer, err := remote.Post[openAIReply](ctx, endpoint, body)
	if err != nil {
		return Reply{}, err
	}
	if len(answer.Choices) == 0 {
		return Reply{}, errors.New("malformed reply: no choices")
	}

	used, choice := answer.Usage, answer.Choices[0]
	reply := Reply{noReply(), audit.Usage{
		Input:      used.Prompt - used.PromptDetails.Cached - used.PromptDetails.Written,
		CacheRead:  used.PromptDetails.Cached,
		CacheWrite: used.PromptDetails.Written,
		Output:     used.Completion,
		Reasoning:  used.CompletionDetails.Reasoning,
		Cost:       used.Cost,
	}}
	if choice.Finish == "length" || choice.Finish == "content_filter" || choice.Message.Content == "" && len(choice.Message.Calls) == 0 {
		return reply, nil
	}
	reply.Message.Text = choice.Message.Content
	for _, call := range choice.Message.Calls {
		// Some local servers give calls no id, yet want one back.
		reply.Message.Calls = append(reply.Message.Calls,
			Call{cmp.Or(call.ID, rand.Text()), call.Function.Name, object([]byte(call.Function.Arguments))})
	}
	return reply, nil
}

func openAIMessages(request Request) []openAIMessage {
	messages := []openAIMessage{{Role: "system", Content: request.System}}
	for _, m := range request.Messages {
		for _, result := range m.Results {
			messages = append(messages, openAIMessage{Role: "tool", Content: result.Text, CallID: result.ID})
		}
		switch {
		case m.Assistant:
			turn := openAIMessage{Role: "assistant", Content: m.Text}
			for _, call := range m.Calls {
				turn.Calls = append(turn.Calls, openAICall{call.ID, "function", openAIFunction{call.Name, string(call.Arguments)}})
			}
			messages = append(messages, turn)
		case m.Text != "":
			messages = append(messages, openAIMessage{Role: "user", Content: m.Text})
		}
	}
	return messages
}
