package remotetest

import (
	"encoding/json"
	"fmt"
	"net/http"
)

// A Call is a tool's name and its arguments as JSON.
type Call struct{ Name, Arguments string }

// A turn is a model's reply, before it is put in one API's form.
type turn struct {
	text      string
	calls     []Call
	truncated bool
}

func (t turn) reply(w http.ResponseWriter, r *Request) { _ = json.NewEncoder(w).Encode(r.encode(r, t)) }

// Every turn reports this usage.
const (
	InputTokens  = 100
	CachedTokens = 40 // in addition to InputTokens
	OutputTokens = 20
)

// Text replies in prose, with no call.
func Text(text string) Reply { return turn{text: text}.reply }

// Calls replies with tool calls.
func Calls(calls ...Call) Reply { return turn{calls: calls}.reply }

// Truncated replies with calls, but says that the model ran out of tokens.
func Truncated(calls ...Call) Reply { return turn{calls: calls, truncated: true}.reply }

// Verdict ends a review.
func Verdict(outcome, risk, authorization string) Reply {
	return Calls(VerdictCall(outcome, risk, authorization))
}

// VerdictCall is the call that Verdict replies with.
func VerdictCall(outcome, risk, authorization string) Call {
	return Call{"verdict", fmt.Sprintf(`{"outcome":%q,"risk":%q,"authorization":%q,"rationale":"The stand-in says %[1]s."}`,
		outcome, risk, authorization)}
}
