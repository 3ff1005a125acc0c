package settings

// Undo is the [undo] table.
type Undo struct{}

func defaultUndo() Undo { return Undo{} }

// validate names the key that is wrong, and why.
func (Undo) validate() (key string, err error) { return "", nil }
