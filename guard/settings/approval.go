package settings

// Approval is the [approval] table.
type Approval struct{}

func defaultApproval() Approval { return Approval{} }

// validate names the key that is wrong, and why.
func (Approval) validate() (key string, err error) { return "", nil }
