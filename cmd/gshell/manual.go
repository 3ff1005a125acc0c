//go:build manual

package main

import (
	"github.com/spf13/cobra"
	"github.com/spf13/cobra/doc"
)

// Only a release's build scripts need this subcommand. The tag keeps its
// Markdown library, which is slow to initialise, out of the shell.
func init() {
	register("manual", func() *cobra.Command {
		return &cobra.Command{
			Use:    "manual FOLDER",
			Hidden: true,
			Args:   cobra.ExactArgs(1),
			RunE: func(cmd *cobra.Command, args []string) error {
				cmd.Root().DisableAutoGenTag = true
				return doc.GenManTree(cmd.Root(), &doc.GenManHeader{Section: "1", Source: "gshell " + version, Manual: "gshell"}, args[0])
			},
		}
	})
}
