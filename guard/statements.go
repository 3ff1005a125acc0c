package guard

// statementCondition returns the conditions on what a database client is told to do.
func statementCondition(string) condition { return nil }
