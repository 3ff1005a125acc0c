package remote

import (
	"context"
	"errors"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"gshell/guard/remote/remotetest"
)

type answer struct{ OK bool }

func post(ctx context.Context, server *remotetest.Server, key string) (answer, error) {
	endpoint := Endpoint{server.URL + "/chat/completions", http.Header{"Authorization": {"Bearer " + key}}, key, time.Millisecond}
	return Post[answer](ctx, endpoint, map[string]any{"model": "m", "messages": []map[string]string{{"role": "user", "content": "hi"}}})
}

func TestRetries(t *testing.T) {
	elsewhere := remotetest.OpenAI(t, remotetest.Body(`{}`))
	for _, test := range []struct {
		reply    remotetest.Reply
		err      string
		requests int
	}{
		{remotetest.Status(408), "HTTP 408: planned failure", 3},
		{remotetest.Status(429), "HTTP 429", 3},
		{remotetest.Status(500), "HTTP 500", 3},
		{remotetest.Status(529, "Retry-After", "61"), "HTTP 529", 3},
		{remotetest.Cut, "unexpected EOF", 3},
		{remotetest.Body(`<html>`), "malformed reply", 3},
		{remotetest.Body(strings.Repeat(" ", maxReply+1)), "too large", 3},
		{remotetest.Status(400), "HTTP 400", 1},
		{remotetest.Status(404), "HTTP 404", 1},
		{remotetest.Status(429, "Retry-After", "59"), "HTTP 429", 1}, // past the deadline
		{remotetest.Status(307, "Location", elsewhere.URL+"/chat/completions"), "HTTP 307", 1},
	} {
		ctx, cancel := context.WithTimeout(t.Context(), 30*time.Second)
		defer cancel()
		server := remotetest.OpenAI(t, test.reply)
		_, err := post(ctx, server, remotetest.Key)
		if n := len(server.Requests()); err == nil || !strings.Contains(err.Error(), test.err) || n != test.requests {
			t.Errorf("got %v after %d requests, want %q after %d", err, n, test.err, test.requests)
		}
		if test.requests > 1 {
			server.Play(test.reply, test.reply, remotetest.Body(`{"ok":true}`))
			if got, err := post(ctx, server, remotetest.Key); !got.OK {
				t.Errorf("the third attempt after %q gives %v", test.err, err)
			}
		}
	}
	if len(elsewhere.Requests()) > 0 {
		t.Error("a redirect was followed")
	}
}

func TestRetryDelay(t *testing.T) {
	const backoff = 400 * time.Millisecond
	for _, test := range []struct {
		header      http.Header
		least, most time.Duration
	}{
		{nil, 300 * time.Millisecond, backoff},
		{http.Header{"Retry-After": {"-1"}}, 300 * time.Millisecond, backoff},
		{http.Header{"Retry-After": {"2"}}, 2 * time.Second, 2 * time.Second},
		{http.Header{"Retry-After": {"2"}, "Retry-After-Ms": {"7"}}, 7 * time.Millisecond, 7 * time.Millisecond},
		{http.Header{"Retry-After": {time.Now().Add(time.Minute).UTC().Format(http.TimeFormat)}}, 30 * time.Second, time.Minute},
	} {
		if got, _ := retryDelay(&StatusError{Status: 429, header: test.header}, backoff); got < test.least || got > test.most {
			t.Errorf("%v waits %v", test.header, got)
		}
	}
}

func TestDeadline(t *testing.T) {
	ctx, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
	defer cancel()
	if _, err := post(ctx, remotetest.OpenAI(t, remotetest.Hang), remotetest.Key); !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("got %v", err)
	}
}

func TestAnUnknownCertificateIsRefused(t *testing.T) {
	server := httptest.NewUnstartedServer(http.NotFoundHandler())
	server.Config.ErrorLog = log.New(io.Discard, "", 0)
	server.StartTLS()
	defer server.Close()
	if _, err := Post[answer](t.Context(), Endpoint{URL: server.URL}, ""); err == nil || !strings.Contains(err.Error(), "certificate") {
		t.Errorf("got %v", err)
	}
}

func TestAnEchoedKeyStaysOutOfErrors(t *testing.T) {
	_, err := post(t.Context(), remotetest.OpenAI(t, remotetest.Hang), "wrong")
	if err == nil || !strings.HasPrefix(err.Error(), "HTTP 401: invalid") || strings.Contains(err.Error(), "wrong") {
		t.Errorf("got %v", err)
	}
}

func TestFindKey(t *testing.T) {
	dir := t.TempDir()
	file := func(name, text string, mode os.FileMode) string {
		path := filepath.Join(dir, name)
		if err := errors.Join(os.WriteFile(path, []byte(text), mode), os.Chmod(path, mode)); err != nil {
			t.Fatal(err)
		}
		return path
	}
	private := file("private", "\ufefffrom-file\r\n", 0o600)
	t.Setenv("TEST_SET", "from-variable")
	t.Setenv("TEST_EMPTY", "")
	for _, test := range []struct {
		variable, file string
		want           Key
		err            string
	}{
		{"", "", Key{}, ""},
		{"TEST_SET", private, Key{"from-variable", "$TEST_SET"}, ""},
		{"TEST_EMPTY", private, Key{"from-file", private}, ""},
		{"TEST_EMPTY", "", Key{}, "$TEST_EMPTY is not set"},
		{"", file("shared", "key", 0o640), Key{}, "chmod 600"},
		{"", file("empty", "\n", 0o600), Key{}, "must hold the key"},
		{"", file("script", "export KEY=x", 0o600), Key{}, "must hold the key"},
		{"", dir + "/missing", Key{}, "no such file"},
	} {
		got, err := FindKey(test.variable, test.file)
		if got != test.want || (err == nil) != (test.err == "") || err != nil && !strings.Contains(err.Error(), test.err) {
			t.Errorf("%+v gives %+v, %v", test, got, err)
		}
	}
}
