package remotetest

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"testing"
)

// TypeSafe stands in for System One.
func TypeSafe(t testing.TB, replies ...Reply) *Server {
	return serve(t, "", "/v1/systemone", checkTypeSafe, replies)
}

func checkTypeSafe(r *Request) error {
	if r.Header.Get("Authorization") != "Bearer "+Key {
		return errKey
	}
	var body struct {
		Model     string
		State     map[string]string
		Questions map[string]struct {
			Type, Instructions string
			Criteria           *struct{ True, False string }
		}
	}
	if err := decodeStrictly(r.JSON, &body); err != nil {
		return err
	}
	if body.Model == "" || body.State == nil || len(body.Questions) == 0 {
		return errors.New("model, state and a question are required")
	}
	if len(r.JSON) > 64000*4 {
		return errors.New("more than 64,000 tokens")
	}
	r.Model, r.State = body.Model, body.State
	for id, question := range body.Questions {
		if question.Type != "noul" {
			return fmt.Errorf("question %s: unexpected type %q", id, question.Type)
		}
		r.Questions = append(r.Questions, id)
	}
	return nil
}

// Scores answers each question with its score, or else with 0.01. A question
// with a negative score is left out.
func Scores(scores map[string]float64) Reply {
	return func(w http.ResponseWriter, r *Request) {
		answers := object{}
		for _, id := range r.Questions {
			score, ok := scores[id]
			if !ok {
				score = 0.01
			}
			if score >= 0 {
				answers[id] = object{"type": "noul", "noul": score}
			}
		}
		_ = json.NewEncoder(w).Encode(object{
			"model": "jev-1.13.0", "answers": answers,
			"usage": object{"input_tokens": InputTokens, "output_tokens": OutputTokens},
		})
	}
}
