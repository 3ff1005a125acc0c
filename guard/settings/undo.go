package settings

import "errors"

// Undo is the [undo] table, which bounds the undo store.
type Undo struct {
	MaxDays int `toml:"max_days"`
	MaxMB   int `toml:"max_mb"`
}

func defaultUndo() Undo { return Undo{MaxDays: 7, MaxMB: 2048} }

// validate names the key that is wrong, and why.
func (u Undo) validate() (key string, err error) {
	switch {
	case u.MaxDays < 1 || u.MaxDays > 3650:
		return "max_days", errors.New("must be from 1 to 3650")
	case u.MaxMB < 1 || u.MaxMB > 1<<30:
		return "max_mb", errors.New("must be from 1 to 1073741824")
	}
	return "", nil
}
