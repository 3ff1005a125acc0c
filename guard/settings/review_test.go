package settings

import (
	"strings"
	"testing"
)

func TestAProjectCannotTouchTheModels(t *testing.T) {
	for _, project := range []string{
		"[classifier]\nprovider = 'typesafe'", "classifier.url = 'http://127.0.0.1:1'", "[Review]\nmode = 'always'",
		"review = { mode = 'off' }", "\"review\".folders = ['/']", "[[review.models]]\napi = 'openai'\nurl = 'http://127.0.0.1:1'\nmodel = 'm'",
		"[[rule]]\nid = 'a'\ncommands = ['a']\nrisk = 'high'\nwhy = 'a'\n[review]\nscope = 'all'",
	} {
		workspace := workspaceWith(t, "", project)
		_, untrusted := Load(workspace)
		_, _ = Trust(workspace) // whether it refuses or not, the file must not count
		_, trusted := Load(workspace)
		for _, err := range []error{untrusted, trusted} {
			if err == nil || !strings.Contains(err.Error(), "only in your own settings") {
				t.Errorf("%q: got %v", project, err)
			}
		}
	}
}

func TestMistakesInTheModelsTables(t *testing.T) {
	const model = "review.models = [{ api = 'openai', model = 'm', "
	for text, want := range map[string]string{
		"classifier.provider = 'openai'":                      "classifier.provider: must be",
		"classifier.on_failure = 'prompt'":                    "classifier.on_failure: must be",
		"classifier.timeout_seconds = 16":                     "at most 15",
		"classifier.timeout_seconds = nan":                    "at most 15",
		"classifier.url = 'https://me:key@example.invalid'":   "no user, password or query",
		"classifier.key_env = 'sk-123'":                       "not the key itself",
		"classifier.key_env = ''":                             "must name a variable",
		"classifier.key_file = 'key'":                         "must start with / or ~/",
		"review.mode = 'on'":                                  "review.mode: must be",
		"review.scope = 'parent'":                             "review.scope: must be",
		"review.subagents = 'auto'":                           "review.subagents: must be",
		"review.timeout_seconds = 0":                          "more than 0",
		"review.tools = ['bash']":                             "review.tools: may hold only",
		"review.folders = ['..']":                             "must start with / or ~/",
		model + "url = 'localhost:11434' }]":                  "entry 1: url must be",
		model + "url = 'http://a', price = { input = nan }}]": "entry 1: price must be",
		"review.models = [{ url = 'http://a' }]":              "entry 1: api must be",
	} {
		if _, err := Load(workspaceWith(t, text, "")); err == nil || !strings.Contains(err.Error(), "config.toml:1: ") || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", text, err, want)
		}
	}
}
