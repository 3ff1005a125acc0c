package settings

import (
	"errors"
	"time"
)

// Approval is the [approval] table.
type Approval struct {
	TimeoutSeconds int `toml:"timeout_seconds"` // how long a question holds its command
	GrantSeconds   int `toml:"grant_seconds"`   // how long gshell approve's grant can be used
}

func defaultApproval() Approval { return Approval{TimeoutSeconds: 60, GrantSeconds: 600} }

// Timeout is how long a question holds its command.
func (a Approval) Timeout() time.Duration { return time.Duration(a.TimeoutSeconds) * time.Second }

// Grant is how long a grant can be used.
func (a Approval) Grant() time.Duration { return time.Duration(a.GrantSeconds) * time.Second }

// validate names the key that is wrong, and why.
func (a Approval) validate() (key string, err error) {
	const day = 24 * 60 * 60
	switch {
	case a.TimeoutSeconds < 1 || a.TimeoutSeconds > day:
		key = "timeout_seconds"
	case a.GrantSeconds < 1 || a.GrantSeconds > day:
		key = "grant_seconds"
	default:
		return "", nil
	}
	return key, errors.New("must be between 1 and 86400")
}
