package settings

// Hooks is the [hooks] table.
type Hooks struct{}

func defaultHooks() Hooks { return Hooks{} }

// validate names the key that is wrong, and why.
func (Hooks) validate() (key string, err error) { return "", nil }
