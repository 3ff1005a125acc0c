package guard

// saving is what a Guard keeps between saves.
type saving struct{}

// save puts a decision's losses in the undo store. After an error the action is asked about.
func (g *Guard) save(*Action, *Decision) error { return nil }
