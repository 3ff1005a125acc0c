package review

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"time"

	"gshell/audit"
	"gshell/guard/remote"
	"gshell/guard/review/chat"
	"gshell/guard/review/inspect"
	"gshell/guard/settings"
)

// These hold for one review, however many models it tries.
const (
	maxTurns       = 8
	maxInspections = 12
	maxCorrections = 2
)

// A hearing is the exchange with the models about one case.
type hearing struct {
	Case
	system      string
	tools       []chat.Tool
	record      *audit.Review
	corrections int

	model settings.Model
	last  bool // no other model is left to try
}

func offered(names []string) []chat.Tool {
	tools := slices.DeleteFunc(inspect.Tools(), func(t chat.Tool) bool { return !slices.Contains(names, t.Name) })
	return append(tools, verdictTool())
}

// hold continues the trunk's conversation if it can, and starts a new one otherwise.
func (h *hearing) hold(ctx context.Context, trunk *trunk) (verdict, error) {
	setup := digest([]string{h.model.URL, h.model.Model, string(h.model.API), h.model.Effort, h.system, jsonLine(h.tools)})
	past := trunk.resume(setup, h.Transcript)
	v, messages, err := h.converse(ctx, past)
	if refused, ok := errors.AsType[*remote.StatusError](err); ok && past.Messages != nil &&
		(refused.Status == http.StatusBadRequest || refused.Status == http.StatusRequestEntityTooLarge) {
		// The conversation has probably outgrown the model's context.
		v, messages, err = h.converse(ctx, conversation{})
	}
	if err == nil {
		trunk.commit(conversation{setup, len(h.Transcript), digest(h.Transcript), messages})
	}
	return v, err
}

// converse returns the verdict, and all messages up to the answer to its call.
func (h *hearing) converse(ctx context.Context, past conversation) (verdict, []chat.Message, error) {
	messages := slices.Clone(past.Messages)
	if messages == nil {
		messages = []chat.Message{{}}
	}
	// A finished conversation ends in the user's turn, which the new case joins.
	messages[len(messages)-1].Text = present(h.Case, past.Entries, h.record)
	for h.record.Turns < maxTurns {
		reply, err := h.send(ctx, messages)
		if err != nil {
			return verdict{}, nil, err
		}
		answer, v := h.answer(ctx, reply.Calls)
		messages = append(messages, reply, answer)
		if v != nil {
			return *v, messages, nil
		}
		if h.corrections > maxCorrections {
			break
		}
		if h.record.Turns == maxTurns-1 {
			messages[len(messages)-1].Text = "This is your last turn. Call verdict now, and nothing else."
		}
	}
	return verdict{}, nil, &failure{NoVerdict, fmt.Sprintf("%s gave no valid verdict in %d turns", h.model.Model, h.record.Turns)}
}

func (h *hearing) send(ctx context.Context, messages []chat.Message) (chat.Message, error) {
	if deadline, _ := ctx.Deadline(); !h.last {
		// A model that hangs must leave time for the next.
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, time.Until(deadline)/2)
		defer cancel()
	}
	reply, err := chat.Send(ctx, h.model, chat.Request{System: h.system, Tools: h.tools, Messages: messages})
	if errors.Is(err, context.DeadlineExceeded) {
		err = errors.New("no answer in time")
	}
	if err == nil {
		h.record.Turns++
		h.record.Usage.Add(reply.Usage)
	}
	return reply.Message, err
}

// answer gives each call a result, as both APIs demand. It returns a verdict only
// if that was the turn's one call.
func (h *hearing) answer(ctx context.Context, calls []chat.Call) (chat.Message, *verdict) {
	var answer chat.Message
	if len(calls) == 0 {
		h.corrections++
		answer.Text = "That was no verdict. Call the verdict tool; text is ignored."
		return answer, nil
	}
	mistaken := false
	for _, call := range calls {
		if call.Name != verdictName {
			answer.Results = append(answer.Results, h.inspect(ctx, call))
			continue
		}
		v, err := parseVerdict(call.Arguments)
		if len(calls) > 1 {
			err = errors.New("it must be the only call in its turn")
		}
		if err == nil {
			v = v.enforce(h.record.Appeal)
			return chat.Message{Results: []chat.Result{{ID: call.ID, Text: "Recorded as " + v.Outcome + "."}}}, &v
		}
		mistaken = true
		answer.Results = append(answer.Results, chat.Result{ID: call.ID, Text: "Call verdict again: " + err.Error() + ".", Failed: true})
	}
	if mistaken {
		h.corrections++
	}
	return answer, nil
}

// inspect runs one inspection. One that is refused does not end the review.
func (h *hearing) inspect(ctx context.Context, call chat.Call) chat.Result {
	if len(h.record.Inspections) == maxInspections {
		return chat.Result{ID: call.ID, Text: "No inspections are left. Call verdict.", Failed: true}
	}
	text, err := "", errors.New("there is no such tool")
	if slices.ContainsFunc(h.tools, func(t chat.Tool) bool { return t.Name == call.Name }) {
		text, err = h.Files.Run(ctx, call)
	}
	done := audit.Inspection{Tool: note(call.Name), Arguments: note(string(call.Arguments)), Bytes: len(text)}
	result := chat.Result{ID: call.ID, Text: jsonLine(map[string]string{"untrusted": text})}
	if err != nil {
		done.Error = note(err.Error())
		result.Text, result.Failed = jsonLine(map[string]string{"error": done.Error}), true
	}
	h.record.Inspections = append(h.record.Inspections, done)
	return result
}
