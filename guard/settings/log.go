package settings

// Log is the [log] table.
type Log struct{}

func defaultLog() Log { return Log{} }

// validate names the key that is wrong, and why.
func (Log) validate() (key string, err error) { return "", nil }
