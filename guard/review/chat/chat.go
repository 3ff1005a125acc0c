// Package chat holds one turn of a conversation with tools, over OpenAI-style chat
// completions or Anthropic Messages. It sends only fields that every model of an
// API accepts: no temperature and no forced tool, which reasoning models refuse.
package chat

import (
	"context"
	"encoding/json"
	"net/http"
	"strings"
	"time"

	"gshell/audit"
	"gshell/guard/remote"
	"gshell/guard/settings"
)

// A Message is one side's turn. The user's carries Results, the assistant's Calls.
type Message struct {
	Assistant bool     `json:"assistant,omitempty"`
	Text      string   `json:"text,omitempty"`
	Calls     []Call   `json:"calls,omitempty"`
	Results   []Result `json:"results,omitempty"`
	// Blocks is Anthropic's own form of the turn, whose signed thinking must go back unchanged.
	Blocks []json.RawMessage `json:"blocks,omitempty"`
}

// A Call is the model's use of a Tool.
type Call struct {
	ID        string          `json:"id"`
	Name      string          `json:"name"`
	Arguments json.RawMessage `json:"arguments"` // always an object; empty if the model's was malformed
}

// A Result answers the Call with the same ID.
type Result struct {
	ID     string `json:"id"`
	Text   string `json:"text"`
	Failed bool   `json:"failed,omitempty"`
}

// A Tool is a function that the model may call.
type Tool struct {
	Name        string          `json:"name"`
	Description string          `json:"description"`
	Parameters  json.RawMessage `json:"parameters"` // a JSON Schema
}

// A Request is a whole conversation, ending in the user's turn.
type Request struct {
	System   string
	Tools    []Tool
	Messages []Message
}

// A Reply is the model's next turn. One that was cut short or refused has no calls.
type Reply struct {
	Message Message
	Usage   audit.Usage
}

// noReply stands for a turn with nothing usable, since both APIs reject an empty one.
func noReply() Message { return Message{Assistant: true, Text: "(no complete reply)"} }

// Send asks the model for its next turn.
func Send(ctx context.Context, model settings.Model, request Request) (Reply, error) {
	key, err := remote.FindKey(model.KeyEnv, model.KeyFile.Expand())
	if err != nil {
		return Reply{}, err
	}
	endpoint := remote.Endpoint{
		URL:     strings.TrimRight(model.URL, "/"),
		Header:  http.Header{},
		Key:     key.Value,
		Backoff: 200 * time.Millisecond,
	}
	send := sendOpenAI
	if model.API == settings.Anthropic {
		send = sendAnthropic
	}
	reply, err := send(ctx, endpoint, model, request)
	if used, price := &reply.Usage, model.Price; err == nil && used.Cost == nil && price != nil {
		used.Cost = new((float64(used.Input)*price.Input + float64(used.CacheRead)*price.CacheRead +
			float64(used.CacheWrite)*price.CacheWrite + float64(used.Output)*price.Output) / 1e6)
	}
	return reply, err
}

// object returns arguments if they are a JSON object, and an empty one otherwise:
// servers reject a conversation that replays malformed arguments.
func object(arguments []byte) json.RawMessage {
	var fields map[string]json.RawMessage
	if json.Unmarshal(arguments, &fields) != nil || fields == nil {
		return json.RawMessage("{}")
	}
	return arguments
}
