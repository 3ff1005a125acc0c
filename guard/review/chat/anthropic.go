package chat

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"gshell/audit"
	"gshell/guard/remote"
	"gshell/guard/settings"
)

// anthropicMaxTokens leaves room for thinking, which counts as output.
const anthropicMaxTokens = 8192

type anthropicRequest struct {
	Model     string             `json:"model"`
	MaxTokens int                `json:"max_tokens"`
	System    string             `json:"system"`
	Messages  []anthropicMessage `json:"messages"`
	Tools     []anthropicTool    `json:"tools"`
	// Cache marks the end of the request, so the next turn reads all this from the cache.
	Cache struct {
		Type string `json:"type"`
	} `json:"cache_control"`
	Output struct {
		Effort string `json:"effort"`
	} `json:"output_config,omitzero"`
}

type anthropicTool struct {
	Name        string          `json:"name"`
	Description string          `json:"description"`
	Schema      json.RawMessage `json:"input_schema"`
}

type anthropicMessage struct {
	Role    string            `json:"role"`
	Content []json.RawMessage `json:"content"`
}

type anthropicBlock struct {
	Type    string          `json:"type"`
	Text    string          `json:"text,omitempty"`
	ID      string          `json:"id,omitempty"`
	Name    string          `json:"name,omitempty"`
	Input   json.RawMessage `json:"input,omitempty"`
	UseID   string          `json:"tool_use_id,omitempty"`
	Content string          `json:"content,omitempty"`
	IsError bool            `json:"is_error,omitempty"`
}

type anthropicReply struct {
	Type    string            `json:"type"`
	Content []json.RawMessage `json:"content"`
	Stop    string            `json:"stop_reason"`
	Usage   struct {
		Input         int `json:"input_tokens"`
		CacheRead     int `json:"cache_read_input_tokens"`
		CacheWrite    int `json:"cache_creation_input_tokens"`
		Output        int `json:"output_tokens"`
		OutputDetails struct {
			Thinking int `json:"thinking_tokens"`
		} `json:"output_tokens_details"`
	} `json:"usage"`
}

func sendAnthropic(ctx context.Context, endpoint remote.Endpoint, model settings.Model, request Request) (Reply, error) {
	// Anthropic's own tools take the address without /v1, and OpenAI's take it with.
	endpoint.URL = strings.TrimSuffix(endpoint.URL, "/v1") + "/v1/messages"
	endpoint.Header.Set("Anthropic-Version", "2023-06-01")
	if endpoint.Key != "" {
		endpoint.Header.Set("X-Api-Key", endpoint.Key)
	}
	body := anthropicRequest{Model: model.Model, MaxTokens: anthropicMaxTokens, System: request.System}
	body.Cache.Type = "ephemeral"
	body.Output.Effort = model.Effort
	for _, tool := range request.Tools {
		body.Tools = append(body.Tools, anthropicTool{tool.Name, tool.Description, tool.Parameters})
	}
	for _, m := range request.Messages {
		body.Messages = append(body.Messages, anthropicTurn(m))
	}
	answer, err := remote.Post[anthropicReply](ctx, endpoint, body)
	if err != nil {
		return Reply{}, err
	}
	if answer.Type != "message" {
		return Reply{}, errors.New("malformed reply: not a message")
	}

	used := answer.Usage
	reply := Reply{noReply(), audit.Usage{
		Input: used.Input, CacheRead: used.CacheRead, CacheWrite: used.CacheWrite,
		Output: used.Output, Reasoning: used.OutputDetails.Thinking,
	}}
	if answer.Stop != "tool_use" && answer.Stop != "end_turn" {
		return reply, nil
	}
	for _, raw := range answer.Content {
		var block anthropicBlock
		if err := json.Unmarshal(raw, &block); err != nil {
			return Reply{}, fmt.Errorf("malformed reply: %w", err)
		}
		if block.Type == "text" && strings.TrimSpace(block.Text) == "" {
			continue // the API sends these, and refuses them back
		}
		if block.Type == "tool_use" {
			reply.Message.Calls = append(reply.Message.Calls, Call{block.ID, block.Name, object(block.Input)})
		}
		reply.Message.Text = ""
		reply.Message.Blocks = append(reply.Message.Blocks, raw)
	}
	return reply, nil
}

func anthropicTurn(m Message) anthropicMessage {
	turn := anthropicMessage{"user", m.Blocks}
	if m.Assistant {
		turn.Role = "assistant"
	}
	add := func(block anthropicBlock) {
		raw, _ := json.Marshal(block) // strings and a bool cannot fail
		turn.Content = append(turn.Content, raw)
	}
	for _, result := range m.Results {
		add(anthropicBlock{Type: "tool_result", UseID: result.ID, Content: result.Text, IsError: result.Failed})
	}
	if m.Text != "" {
		add(anthropicBlock{Type: "text", Text: m.Text})
	}
	return turn
}
