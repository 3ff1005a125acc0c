package review

import (
	"cmp"
	"slices"

	"gshell/audit"
)

// An Entry is one piece of the agent's transcript.
type Entry struct {
	Role Role
	Text string
}

// Role says who wrote an Entry. Only the user's words can authorize anything.
type Role string

// The roles. Text that a harness or a parent agent put in the user's place is not User.
const (
	User       Role = "user"
	Assistant  Role = "assistant"
	ToolCall   Role = "tool_call"
	ToolResult Role = "tool_result"
)

// What one review sends of the transcript, in bytes, of which about four make a token.
const (
	messageBudget = 40000
	toolBudget    = 40000
	maxMessage    = 8000
	maxToolEntry  = 4000
	maxOthers     = 40 // entries that are not the user's
	entryOverhead = 40 // its number and role
)

type numbered struct {
	Number int    `json:"n"`
	Role   Role   `json:"role"`
	Text   string `json:"text"`
}

// excerpt masks and chooses among the entries after the first seen. The user's come
// before all others, the first of them (the task) and then the newest, so that no
// flood of output can push out what was asked.
func excerpt(entries []Entry, seen int) (kept []numbered, omitted int) {
	var users, others []int
	for i := len(entries) - 1; i >= seen; i-- {
		if entries[i].Role == User {
			users = append(users, i)
		} else {
			others = append(others, i)
		}
	}
	if last := len(users) - 1; last > 0 {
		users = slices.Insert(users[:last], 0, users[last])
	}

	messages, tools := messageBudget, toolBudget
	keep := func(i int) {
		budget, limit := &messages, maxMessage
		if role := entries[i].Role; role == ToolCall || role == ToolResult {
			budget, limit = &tools, maxToolEntry
		}
		if min(len(entries[i].Text), limit)+entryOverhead > *budget {
			return
		}
		text := clip(audit.Mask(entries[i].Text), limit)
		*budget -= len(text) + entryOverhead
		kept = append(kept, numbered{i + 1, entries[i].Role, text})
	}
	for _, i := range users {
		keep(i)
	}
	most := len(kept) + maxOthers
	for _, i := range others {
		if len(kept) < most {
			keep(i)
		}
	}
	slices.SortFunc(kept, func(a, b numbered) int { return cmp.Compare(a.Number, b.Number) })
	return kept, len(entries) - seen - len(kept)
}
