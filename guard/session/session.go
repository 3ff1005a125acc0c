// Package session finds the agent session that a process belongs to, and keeps
// what the session's processes share.
package session

import "time"

// A Session is one agent's run.
type Session struct {
	ID        string
	Dir       string // its folder under the state folder
	Workspace string // pinned by its first command
	Started   time.Time
}
