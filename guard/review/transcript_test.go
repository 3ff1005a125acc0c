package review

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"
)

func TestExcerptIsBoundedAndKeepsTheUsersWords(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 60 {
		entries := make([]Entry, random.IntN(150))
		longest := []int{10, 1500, 9000}[random.IntN(3)]
		var users []int
		for i := range entries {
			entries[i] = Entry{[]Role{User, Assistant, ToolCall, ToolResult}[random.IntN(4)], strings.Repeat("é ", random.IntN(longest))}
			if entries[i].Role == User {
				users = append(users, i+1)
			}
		}
		kept, omitted := excerpt(entries, 0)
		size, others, numbers := 0, 0, []int{}
		for _, entry := range kept {
			size, numbers = size+len(entry.Text), append(numbers, entry.Number)
			if entry.Role != User {
				others++
			}
			if !utf8.ValidString(entry.Text) || entry.Role != entries[entry.Number-1].Role {
				t.Fatalf("entry %d is mangled", entry.Number)
			}
		}
		if size > messageBudget+toolBudget || others > maxOthers || len(kept)+omitted != len(entries) || !slices.IsSorted(numbers) {
			t.Fatalf("kept %d bytes in entries %v of %d, and omitted %d", size, numbers, len(entries), omitted)
		}
		if len(users) > 0 && (!slices.Contains(numbers, users[0]) || !slices.Contains(numbers, users[len(users)-1])) {
			t.Fatalf("kept %v, but the user wrote %v", numbers, users)
		}
	}
}

func TestASecretIsMaskedBeforeItIsCut(t *testing.T) {
	text := strings.Repeat("x ", 4000) + "API_TOKEN=" + strings.Repeat("S", 3000) + " end"
	kept, _ := excerpt([]Entry{{ToolResult, text}}, 0)
	contains(t, kept[0].Text, true, "bytes left out]", "API_TOKEN=[masked] end")
}
