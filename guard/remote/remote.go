// Package remote is the only code in gshell that uses the network. It posts JSON
// to an endpoint that the user configured, and finds that endpoint's key.
package remote

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"sync"
	"time"

	"gshell/audit"
)

const (
	attempts = 3
	maxReply = 4 << 20
	// maxHint is the longest Retry-After that is obeyed.
	maxHint = time.Minute
)

// An Endpoint takes JSON and answers with JSON.
type Endpoint struct {
	URL     string
	Header  http.Header
	Key     string        // already in Header; named here to keep it out of errors
	Backoff time.Duration // the wait before the first retry, doubled for the second
}

// A StatusError is an answer other than 200.
type StatusError struct {
	Status  int
	Message string
	header  http.Header
}

func (e *StatusError) Error() string {
	return strings.TrimSuffix(fmt.Sprintf("HTTP %d: %s", e.Status, e.Message), ": ")
}

var client = sync.OnceValue(func() *http.Client {
	return &http.Client{
		// A redirect would take the evidence, and any key outside Authorization, to
		// a host that the user never named.
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
		Transport: &http.Transport{Proxy: func(r *http.Request) (*url.URL, error) {
			if r.URL.Scheme != "https" {
				return nil, nil // a proxy could read the request and forge the verdict
			}
			return http.ProxyFromEnvironment(r)
		}},
	}
})

// Post sends request and decodes the answer. It tries three times after a 408, a
// 429, a 5xx, a broken connection or a body that is not JSON, all within ctx.
func Post[Reply, Request any](ctx context.Context, e Endpoint, request Request) (Reply, error) {
	var none Reply
	body, err := json.Marshal(request)
	if err != nil {
		return none, err
	}
	for attempt := 1; ; attempt++ {
		data, err := e.post(ctx, body)
		if err == nil {
			var reply Reply
			if err = json.Unmarshal(data, &reply); err == nil {
				return reply, nil
			}
			err = fmt.Errorf("malformed reply: %w", err)
		}
		if ctx.Err() != nil {
			return none, ctx.Err()
		}
		wait, again := retryDelay(err, e.Backoff<<(attempt-1))
		if deadline, ok := ctx.Deadline(); !again || attempt == attempts || ok && time.Until(deadline) < wait {
			return none, err
		}
		select {
		case <-time.After(wait):
		case <-ctx.Done():
			return none, ctx.Err()
		}
	}
}

func (e Endpoint) post(ctx context.Context, body []byte) ([]byte, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, e.URL, bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	for name, values := range e.Header {
		request.Header[name] = values
	}
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("Accept", "application/json")
	request.Header.Set("User-Agent", "gshell")
	response, err := client().Do(request)
	if err != nil {
		return nil, errors.Unwrap(err) // the *url.Error only repeats the address
	}
	defer response.Body.Close()
	data, err := io.ReadAll(http.MaxBytesReader(nil, response.Body, maxReply))
	if response.StatusCode != http.StatusOK {
		return nil, &StatusError{response.StatusCode, e.explain(data), response.Header}
	}
	if err != nil {
		return nil, fmt.Errorf("reading the reply: %w", err)
	}
	return data, nil
}

// explain makes one short, safe line of an error's body. Servers echo keys.
func (e Endpoint) explain(body []byte) string {
	var known struct {
		Error struct{ Message string }
	}
	_ = json.Unmarshal(body, &known) // any other shape is shown as it came
	text := cmp.Or(known.Error.Message, string(body))
	if e.Key != "" {
		text = strings.ReplaceAll(text, e.Key, "[key]")
	}
	return fmt.Sprintf("%.200s", strings.Join(strings.Fields(audit.Mask(text)), " "))
}

// retryDelay says whether a failure is worth another attempt, and after how long.
func retryDelay(err error, backoff time.Duration) (time.Duration, bool) {
	if failed, ok := errors.AsType[*StatusError](err); ok {
		if failed.Status != http.StatusRequestTimeout && failed.Status != http.StatusTooManyRequests && failed.Status < 500 {
			return 0, false
		}
		if hint, ok := retryHint(failed.header); ok && hint <= maxHint {
			return hint, true
		}
	}
	return backoff - rand.N(backoff/4+1), true
}

func retryHint(header http.Header) (time.Duration, bool) {
	if wait, err := time.ParseDuration(header.Get("Retry-After-Ms") + "ms"); err == nil && wait >= 0 {
		return wait, true
	}
	after := header.Get("Retry-After")
	if seconds, err := strconv.ParseUint(after, 10, 16); err == nil {
		return time.Duration(seconds) * time.Second, true
	}
	date, err := http.ParseTime(after)
	return max(time.Until(date), 0), err == nil
}
