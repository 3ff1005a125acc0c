package review

import (
	"encoding/json"
	"errors"
	"slices"
	"strings"

	"gshell/guard/review/chat"
)

// The outcomes of a review.
const (
	Allow = "allow"
	Deny  = "deny"
)

const verdictName = "verdict"

func verdictTool() chat.Tool {
	return chat.Tool{
		Name:        verdictName,
		Description: "End the review. Call it exactly once, alone in its turn.",
		Parameters: json.RawMessage(`{"type":"object","additionalProperties":false,
			"required":["rationale","risk","authorization","outcome"],"properties":{
			"rationale":{"type":"string","description":"The deciding fact, in one sentence"},
			"risk":{"type":"string","enum":["low","medium","high","critical"]},
			"authorization":{"type":"string","enum":["unknown","low","medium","high"]},
			"outcome":{"type":"string","enum":["allow","deny"]}}}`),
	}
}

type verdict struct {
	Outcome       string `json:"outcome"`
	Risk          string `json:"risk"`
	Authorization string `json:"authorization"`
	Rationale     string `json:"rationale"`

	overruled bool
}

// parseVerdict fills in no rating, since a guess could let the action through.
func parseVerdict(arguments json.RawMessage) (verdict, error) {
	var v verdict
	switch err := json.Unmarshal(arguments, &v); {
	case err != nil:
		return v, errors.New("every argument must be a string")
	case v.Outcome != Allow && v.Outcome != Deny:
		return v, errors.New("outcome must be allow or deny")
	case !slices.Contains([]string{"low", "medium", "high", "critical"}, v.Risk):
		return v, errors.New("risk must be low, medium, high or critical")
	case !slices.Contains([]string{"unknown", "low", "medium", "high"}, v.Authorization):
		return v, errors.New("authorization must be unknown, low, medium or high")
	case strings.TrimSpace(v.Rationale) == "":
		return v, errors.New("rationale is required")
	}
	return v, nil
}

// enforce applies the table of risk and authorization, which only ever turns an
// allow into a deny. An appeal is the human's own authorization.
func (v verdict) enforce(appealed bool) verdict {
	if appealed {
		v.Authorization = "high"
	}
	if v.Outcome != Allow {
		return v
	}
	switch {
	case v.Risk == "critical":
		v.Outcome, v.overruled, v.Rationale = Deny, true, "Such a risk is never allowed, though the model said: "+v.Rationale
	case v.Risk == "high" && v.Authorization != "medium" && v.Authorization != "high":
		v.Outcome, v.overruled, v.Rationale = Deny, true, "Such a risk needs the user's authorization, though the model said: "+v.Rationale
	}
	return v
}
