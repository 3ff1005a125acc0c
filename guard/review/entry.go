package review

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
