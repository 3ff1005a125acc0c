package settings

// Classifier is the [classifier] table.
type Classifier struct{}

func defaultClassifier() Classifier { return Classifier{} }

// validate names the key that is wrong, and why.
func (Classifier) validate() (key string, err error) { return "", nil }
