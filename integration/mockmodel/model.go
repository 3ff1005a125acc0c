// Package mockmodel stands in for a language model, so that tests can drive
// real harnesses. It speaks the streaming forms of Anthropic Messages, OpenAI
// Responses, OpenAI Chat Completions and Gemini.
//
// A test plays the model: each Call makes the harness run one tool, and returns
// what the harness then told the model.
package mockmodel

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync"
)

// A Call is a use of a tool.
type Call struct {
	Tool string
	// Input is a JSON object, or a JSON string for a tool that takes free text.
	Input json.RawMessage
}

// A Model is an http.Handler that holds one conversation.
type Model struct {
	mu       sync.Mutex
	changed  chan struct{} // closed and replaced on every change
	calls    []Call
	results  []string
	finished bool
	request  []byte
}

// New returns a Model that keeps the harness waiting until Call or Finish.
func New() *Model { return &Model{changed: make(chan struct{})} }

// Call has the harness use a tool, and returns the tool's result.
func (m *Model) Call(ctx context.Context, call Call) (result string, err error) {
	var step int
	m.update(func() {
		step = len(m.calls)
		m.calls = append(m.calls, call)
	})
	err = m.await(ctx, func() bool {
		if len(m.results) > step {
			result = m.results[step]
		}
		return len(m.results) > step
	})
	return result, err
}

// Finish ends the conversation with the text "done".
func (m *Model) Finish() { m.update(func() { m.finished = true }) }

// Request returns the body of the conversation's latest request.
func (m *Model) Request() []byte {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.request
}

func (m *Model) update(change func()) {
	m.mu.Lock()
	defer m.mu.Unlock()
	change()
	close(m.changed)
	m.changed = make(chan struct{})
}

// await calls ready under the lock after each change, until it returns true.
func (m *Model) await(ctx context.Context, ready func() bool) error {
	for {
		m.mu.Lock()
		ok, changed := ready(), m.changed
		m.mu.Unlock()
		if ok {
			return nil
		}
		select {
		case <-changed:
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	}
}

// next returns the call that follows these results, or nil at the end. The
// number of results tells the step, so a repeated request gets the same answer.
func (m *Model) next(ctx context.Context, body []byte, results []string) (call *Call, err error) {
	m.update(func() {
		m.request = body
		if len(results) > len(m.results) {
			m.results = append(m.results, results[len(m.results):]...)
		}
	})
	err = m.await(ctx, func() bool {
		if len(m.calls) > len(results) {
			call = &m.calls[len(results)]
		}
		return call != nil || m.finished
	})
	return call, err
}

func (m *Model) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	var answer func(s stream, id string, call *Call)
	switch path := r.URL.Path; {
	case strings.HasSuffix(path, "count_tokens"), strings.HasSuffix(path, ":countTokens"):
		w.Header().Set("Content-Type", "application/json")
		fmt.Fprint(w, `{"input_tokens":1,"totalTokens":1}`)
		return
	case strings.HasSuffix(path, "/messages"):
		answer = answerAnthropic
	case strings.HasSuffix(path, "/responses"):
		answer = answerResponses
	case strings.HasSuffix(path, "/chat/completions"):
		answer = answerChat
	case strings.HasSuffix(path, ":streamGenerateContent"):
		answer = answerGemini
	default:
		http.NotFound(w, r)
		return
	}
	var req request
	body, err := io.ReadAll(r.Body)
	if err == nil {
		err = json.Unmarshal(body, &req)
	}
	if err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	results := req.results()
	var call *Call
	// A request without tools is an aside, such as for the conversation's title.
	if len(req.Tools) > 0 {
		if call, err = m.next(r.Context(), body, results); err != nil {
			return
		}
	}
	w.Header().Set("Content-Type", "text/event-stream")
	answer(stream{w}, fmt.Sprintf("call_%d", len(results)), call)
}
