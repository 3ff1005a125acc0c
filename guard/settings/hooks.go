package settings

import (
	"fmt"
	"slices"
)

// Hooks is the [hooks] table.
type Hooks struct {
	Tools []Tool `toml:"tools"` // the kinds that are guarded
}

// A Tool is a kind of tool that a harness gives its agent.
type Tool string

// The kinds of tool.
const (
	ShellTool Tool = "shell"
	EditTool  Tool = "edit"
	ReadTool  Tool = "read"
	EvalTool  Tool = "eval"
)

// Guards reports whether a kind of tool is guarded.
func (h Hooks) Guards(tool Tool) bool { return slices.Contains(h.Tools, tool) }

func defaultHooks() Hooks { return Hooks{Tools: []Tool{ShellTool, EditTool, ReadTool, EvalTool}} }

// validate names the key that is wrong, and why.
func (h Hooks) validate() (key string, err error) {
	for _, tool := range h.Tools {
		if !defaultHooks().Guards(tool) {
			return "tools", fmt.Errorf(`%q is not "shell", "edit", "read" or "eval"`, tool)
		}
	}
	return "", nil
}
