// Package classifier has TypeSafe's System One score a command line against a set
// of yes-or-no questions, and turns the scores into a risk. It decides nothing.
package classifier

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"time"

	"gshell/audit"
	"gshell/guard/remote"
	"gshell/guard/settings"
)

const (
	maxRequest = 2000 // characters of the user's request
	// maxCommand keeps the state under the API's 32,000 tokens. A longer line is
	// not cut, since the part left out could be the one that matters.
	maxCommand = 96 << 10
)

// A Classifier asks one service.
type Classifier struct {
	Settings settings.Classifier
	Service  Service
	CacheDir string // empty for no cache
}

// A Line is a command line and its surroundings, not yet masked.
type Line struct {
	Command   string
	Dir       string
	Workspace string
	Request   string // the user's latest
}

type request struct {
	Model     string          `json:"model"`
	State     state           `json:"state"`
	Questions map[string]noul `json:"questions"`
}

// state is all that the service learns.
type state struct {
	Command     string `json:"command"`
	Dir         string `json:"working_folder"`
	Workspace   string `json:"workspace_folder"`
	Environment string `json:"environment"`
	Shell       string `json:"shell"`
	Request     string `json:"user_request"`
}

// A noul is the API's yes-or-no question.
type noul struct {
	Type         string `json:"type"`
	Instructions string `json:"instructions"`
}

type reply struct {
	Model   string `json:"model"`
	Answers map[string]struct {
		Type  string   `json:"type"`
		Score *float64 `json:"noul"`
	} `json:"answers"`
}

// Classify scores a line. After a failure only the result's Error is set.
func (c Classifier) Classify(line Line) audit.Classification {
	result, err := c.classify(line)
	if errors.Is(err, context.DeadlineExceeded) {
		err = fmt.Errorf("no answer within %g s", c.Settings.TimeoutSeconds)
	}
	if err != nil {
		return audit.Classification{Error: err.Error()}
	}
	return result
}

func (c Classifier) classify(line Line) (result audit.Classification, err error) {
	if len(line.Command) > maxCommand {
		return result, fmt.Errorf("the line is longer than %d KiB", maxCommand>>10)
	}
	questions, err := loadQuestions(c.Settings.Questions.Expand())
	if err != nil {
		return result, err
	}
	endpoint, err := c.endpoint()
	if err != nil {
		return result, err
	}
	body := request{c.Service.Model, state{
		Command:     audit.Mask(line.Command),
		Dir:         audit.Mask(line.Dir),
		Workspace:   audit.Mask(line.Workspace),
		Environment: c.Settings.Environment,
		Shell:       "bash",
		Request:     fmt.Sprintf("%.*s", maxRequest, audit.Mask(line.Request)),
	}, map[string]noul{}}
	for _, q := range questions {
		body.Questions[q.ID] = noul{"noul", q.Ask}
	}

	key := cacheKey(endpoint.URL, body, questions)
	if result, ok := lookUp(c.CacheDir, key); ok {
		return result, nil
	}
	ctx, cancel := context.WithTimeout(context.Background(), time.Duration(c.Settings.TimeoutSeconds*float64(time.Second)))
	defer cancel()
	answer, err := remote.Post[reply](ctx, endpoint, body)
	if err != nil {
		return result, err
	}
	if result.Signals, err = signals(questions, answer); err != nil {
		return result, err
	}
	result.Model, result.Risk = cmp.Or(answer.Model, body.Model), "low"
	if len(result.Signals) > 0 {
		result.Risk = result.Signals[0].Tier
	}
	store(c.CacheDir, key, result)
	return result, nil
}

func (c Classifier) endpoint() (remote.Endpoint, error) {
	if err := settings.CheckURL(c.Service.URL); err != nil {
		return remote.Endpoint{}, fmt.Errorf("TYPESAFE_BASE_URL %w", err)
	}
	key, err := remote.FindKey(c.Settings.KeyEnv, c.Settings.KeyFile.Expand())
	return remote.Endpoint{
		URL:     c.Service.URL + "/v1/systemone",
		Header:  http.Header{"Authorization": {"Bearer " + key.Value}},
		Key:     key.Value,
		Backoff: 500 * time.Millisecond,
	}, err
}
