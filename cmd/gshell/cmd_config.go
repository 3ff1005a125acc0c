package main

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"gshell/audit"
	"gshell/guard"
	"gshell/guard/rules"
	"gshell/guard/session"
	"gshell/guard/settings"
)

func init() { register("config", configCommand) }

func configCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "config",
		Short: "Show each setting and where it comes from",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			g, err := openGuard()
			if err != nil {
				return err
			}
			return showSettings(cmd.OutOrStdout(), g)
		},
	}
	cmd.AddCommand(importCommand())
	return cmd
}

func showSettings(out io.Writer, g *guard.Guard) error {
	s := g.Settings()
	values, err := s.Values()
	if err != nil {
		return err
	}
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	for _, v := range values {
		source := "default"
		if len(v.Sources) > 0 {
			source = strings.Trim(fmt.Sprint(v.Sources), "[]")
		}
		fmt.Fprintf(table, "%s = %s\t# %s\n", v.Key, audit.Printable(audit.Mask(v.TOML)), audit.Printable(source))
	}
	var notes []string
	for _, rule := range s.Rules {
		notes = append(notes, "Your own rule: "+rule.ID)
		for _, example := range g.WrongExamples(&rule, os.LookupEnv) {
			notes = append(notes, "  This example of it comes out wrong: "+example)
		}
	}
	for _, source := range s.Ignored {
		notes = append(notes, fmt.Sprintf("Ignored until you run gshell trust: %s at %s", source.Key, source))
	}
	for _, pattern := range s.DisableRules {
		if !slices.ContainsFunc(knownRules(s), func(r listedRule) bool { return rules.Glob(pattern, r.ID) }) {
			notes = append(notes, fmt.Sprintf("disable_rules has %q, which names no rule", pattern))
		}
	}
	for _, note := range append(notes, "Your settings file: "+settings.UserFile()) {
		fmt.Fprintln(table, "#", audit.Printable(note))
	}
	return table.Flush()
}

func importCommand() *cobra.Command {
	var write bool
	cmd := &cobra.Command{
		Use:   "import [FILE]",
		Short: "Convert omp-bash-security's security.json",
		Long:  "Print the settings that mean what FILE does (default: ~/.omp/agent/security.json).",
		Args:  cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			places, err := session.Where()
			if err != nil {
				return err
			}
			text, err := settings.Import(append(args, filepath.Join(places.Home, ".omp", "agent", "security.json"))[0])
			if err != nil {
				return err
			}
			if write {
				return createSettings(cmd.OutOrStdout(), text)
			}
			_, err = io.WriteString(cmd.OutOrStdout(), text)
			return err
		},
	}
	cmd.Flags().BoolVar(&write, "write", false, "save it as your settings file, if you have none")
	return cmd
}

func createSettings(out io.Writer, text string) error {
	if err := refuseInsideAgent("gshell config import --write"); err != nil {
		return err
	}
	path := settings.UserFile()
	if _, err := os.Lstat(path); !errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("%s exists; run this without --write and merge the two", path)
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	if err := session.Replace(path, []byte(text)); err != nil {
		return err
	}
	_, err := fmt.Fprintln(out, "wrote", audit.Printable(path))
	return err
}
