// Package remotetest has stand-ins on loopback for the three APIs that gshell
// speaks. Each refuses what the real one refuses, and that fails the test. They
// share no types with the clients, so that a wrong field name cannot cancel out.
package remotetest

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"
)

// Key is the only API key that the servers accept.
const Key = "dummy-key"

// A Server answers with its replies in order, and then repeats the last.
type Server struct {
	URL string // as it is written in the settings

	mu       sync.Mutex
	replies  []Reply
	requests []*Request
}

// A Request is one that a Server accepted.
type Request struct {
	*http.Request
	JSON      string            // the whole body
	Model     string            // the model that it names
	Tools     []string          // names of the tools offered to a reviewer
	Turns     []string          // text of a reviewer's messages and tool results, less the system prompt
	State     map[string]string // what a classifier is asked about
	Questions []string          // ids of a classifier's questions

	serial int
	encode func(r *Request, t turn) any
}

// Last is the newest message or tool result.
func (r *Request) Last() string { return r.Turns[len(r.Turns)-1] }

// A Reply answers one request.
type Reply func(http.ResponseWriter, *Request)

// Play replaces the replies that are left.
func (s *Server) Play(replies ...Reply) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.replies = replies
}

// Requests lists what has arrived so far.
func (s *Server) Requests() []*Request {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.requests)
}

var errKey = errors.New("invalid API key")

func serve(t testing.TB, base, path string, check func(*Request) error, replies []Reply) *Server {
	s := &Server{replies: replies}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, raw *http.Request) {
		body, _ := io.ReadAll(raw.Body)
		r := &Request{Request: raw, JSON: string(body)}
		err := check(r)
		if raw.Method != http.MethodPost || raw.URL.Path != base+path || raw.Header.Get("Content-Type") != "application/json" {
			err = fmt.Errorf("want a POST of JSON to %s, got %s %s", base+path, raw.Method, raw.URL)
		}
		switch {
		case errors.Is(err, errKey):
			http.Error(w, fmt.Sprintf(`{"error":{"message":%q}}`, err), http.StatusUnauthorized)
		case err != nil:
			t.Errorf("the real API would refuse this request: %v\n%s", err, body)
			http.Error(w, err.Error(), http.StatusBadRequest)
		default:
			s.accept(r)(w, r)
		}
	}))
	t.Cleanup(func() {
		server.CloseClientConnections()
		server.Close()
	})
	s.URL = server.URL + base
	return s
}

func (s *Server) accept(r *Request) Reply {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.requests = append(s.requests, r)
	r.serial = len(s.requests)
	reply := s.replies[0]
	if len(s.replies) > 1 {
		s.replies = s.replies[1:]
	}
	return reply
}

func decodeStrictly(text string, into any) error {
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.DisallowUnknownFields()
	return decoder.Decode(into)
}

func isObject(text string) bool { return json.Valid([]byte(text)) && strings.HasPrefix(text, "{") }

type object = map[string]any

// Status fails with an HTTP status, and headers given as name and value.
func Status(status int, header ...string) Reply {
	return func(w http.ResponseWriter, _ *Request) {
		for pair := range slices.Chunk(header, 2) {
			w.Header().Set(pair[0], pair[1])
		}
		http.Error(w, `{"error":{"message":"planned failure"}}`, status)
	}
}

// Body answers 200 with exactly this text.
func Body(text string) Reply {
	return func(w http.ResponseWriter, _ *Request) { _, _ = io.WriteString(w, text) }
}

// Cut drops the connection in the middle of the body.
func Cut(w http.ResponseWriter, _ *Request) {
	w.Header().Set("Content-Length", "1000")
	_, _ = io.WriteString(w, `{"id":`)
}

// Hang never answers.
func Hang(_ http.ResponseWriter, r *Request) { <-r.Context().Done() }
