// Package review has a model decide on an action in the human's place.
//
// The model is given the action, what it would lose and the agent's transcript, may
// look at files, and ends with a verdict. It is trusted to rate, not to rule: code
// holds its verdict to the table of risk and authorization, and every failure denies.
//
// Each of the agent's commands is a new process, so what outlives one review is in
// the session's folder: a conversation for each agent, which keeps the provider's
// prompt cache warm, and the Ledger of denials, appeals and breakers.
package review

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"gshell/audit"
	"gshell/guard/review/inspect"
	"gshell/guard/settings"
)

// A Reviewer reviews the actions of one agent.
type Reviewer struct {
	Settings   settings.Review // with the session's Choices applied
	SessionDir string          // empty if nothing can be remembered
	Subagent   string          // empty for the main agent
}

// A Case is one action with its evidence, not yet masked.
type Case struct {
	Action     Action
	Transcript []Entry
	Files      inspect.Files
}

// The ways in which a review fails. None says anything about the action.
const (
	NoModel   = "no-model"
	Timeout   = "timeout"
	NoVerdict = "no-verdict"
	TooLarge  = "too-large"
	Withdrawn = "withdrawn"
	Broken    = "error"
)

// A failure ends a review, where any other error only rules out one model.
type failure struct{ kind, why string }

func (f *failure) Error() string { return f.why }

// Review returns the verdict on a case, and enters it in the ledger.
func (r Reviewer) Review(ctx context.Context, c Case) audit.Review {
	record := audit.Review{Hash: c.Action.Hash, Subagent: r.Subagent, Started: time.Now()}
	record.Appeal = r.takeAppeal(c.Action.Hash)

	v, err := r.consult(ctx, c, &record)
	if err != nil {
		record.Failure = Broken
		if failed, ok := errors.AsType[*failure](err); ok {
			record.Failure = failed.kind
		}
		v = verdict{Outcome: Deny, Risk: "high", Authorization: "unknown", Rationale: err.Error()}
	}
	record.Outcome, record.Risk, record.Authorization, record.Overruled = v.Outcome, v.Risk, v.Authorization, v.overruled
	record.Rationale = note(v.Rationale)
	record.Milliseconds = time.Since(record.Started).Milliseconds()
	record.Tripped = r.enter(c.Action, record)
	return record
}

// consult tries the models in order. One that answers is never passed over for another's opinion.
func (r Reviewer) consult(ctx context.Context, c Case, record *audit.Review) (verdict, error) {
	if c.Action.size() > maxActionText {
		return verdict{}, &failure{TooLarge, fmt.Sprintf("a command of more than %d bytes cannot be shown to the reviewer whole", maxActionText)}
	}
	system, err := systemPrompt(r.Settings.Policy.Expand())
	if err != nil {
		return verdict{}, err
	}
	ctx, cancel := context.WithTimeout(ctx, time.Duration(r.Settings.TimeoutSeconds*float64(time.Second)))
	defer cancel()
	trunk := r.openTrunk()
	defer trunk.close()

	h := hearing{Case: c, system: system, tools: offered(r.Settings.Tools), record: record}
	for i, model := range r.Settings.Models {
		record.Model = model.Model
		h.model, h.last = model, i == len(r.Settings.Models)-1
		v, err := h.hold(ctx, trunk)
		if _, final := errors.AsType[*failure](err); err == nil || final {
			return v, err
		}
		if errors.Is(ctx.Err(), context.Canceled) {
			return verdict{}, &failure{Withdrawn, "the command was interrupted"}
		}
		if ctx.Err() != nil {
			return verdict{}, &failure{Timeout, fmt.Sprintf("%s gave no verdict within %g s", model.Model, r.Settings.TimeoutSeconds)}
		}
		record.Skipped = append(record.Skipped, model.Model+": "+err.Error())
	}
	record.Model = ""
	if len(record.Skipped) == 0 {
		return verdict{}, &failure{NoModel, "[review] in the settings lists no model"}
	}
	return verdict{}, &failure{NoModel, strings.Join(record.Skipped, "; ")}
}
