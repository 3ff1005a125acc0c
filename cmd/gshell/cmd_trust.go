package main

import (
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"gshell/audit"
	"gshell/guard/session"
	"gshell/guard/settings"
)

func init() { register("trust", trustCommand) }

func trustCommand() *cobra.Command {
	var revoke bool
	cmd := &cobra.Command{
		Use:   "trust",
		Short: "Let this workspace's .gshell.toml loosen your settings",
		Long: `A workspace's .gshell.toml can only tighten your settings until you trust it.
The trust is in its present content, and ends when the file changes.`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if err := refuseInsideAgent("gshell trust"); err != nil {
				return err
			}
			s, err := session.Current(physicalDir())
			if err != nil {
				return err
			}
			if s.Workspace == "" {
				return errors.New("this folder is in no workspace")
			}
			out, path := cmd.OutOrStdout(), audit.Printable(filepath.Join(s.Workspace, settings.ProjectFile))
			if revoke {
				if err = settings.Distrust(s.Workspace); err == nil {
					fmt.Fprintln(out, "no longer trusted:", path)
				}
				return err
			}
			text, err := settings.Trust(s.Workspace)
			if err != nil {
				return err
			}
			fmt.Fprintf(out, "trusted %s, as long as it reads:\n", path)
			for line := range strings.Lines(text) {
				fmt.Fprintln(out, " ", audit.Printable(strings.TrimRight(line, "\r\n")))
			}
			return nil
		},
	}
	cmd.Flags().BoolVar(&revoke, "revoke", false, "end the trust")
	return cmd
}
