package settings

// Review is the [review] table.
type Review struct{}

func defaultReview() Review { return Review{} }

// validate names the key that is wrong, and why.
func (Review) validate() (key string, err error) { return "", nil }
