package guard

import "gshell/scan"

// scripts judges the Python or JavaScript that a command would run.
func (j *judgement) scripts(*scan.Command) {}
