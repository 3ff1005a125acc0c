package main

import (
	"fmt"
	"io"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"gshell/audit"
	"gshell/guard/rules"
	"gshell/guard/settings"
)

func init() { register("rules", rulesCommand) }

func rulesCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "rules [ID]",
		Short:   "List the rules, or explain one",
		Long:    "List the rules. Given a rule's id, explain it; given a family such as git, list its rules.",
		Example: "  gshell rules git.reset-hard",
		Args:    cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			s := settings.Default()
			if g, err := openGuard(); err == nil {
				s = g.Settings()
			} else {
				fmt.Fprintf(cmd.ErrOrStderr(), "gshell: showing the default rules, because: %s\n", audit.Printable(err.Error()))
			}
			listed := knownRules(s)
			if len(args) == 0 {
				return listRules(cmd.OutOrStdout(), listed)
			}
			if i := slices.IndexFunc(listed, func(r listedRule) bool { return r.ID == args[0] }); i >= 0 {
				return listed[i].explain(cmd.OutOrStdout())
			}
			listed = slices.DeleteFunc(listed, func(r listedRule) bool { return !rules.Glob(args[0]+".*", r.ID) })
			if len(listed) == 0 {
				return fmt.Errorf("there is no rule %q; gshell rules lists them", args[0])
			}
			return listRules(cmd.OutOrStdout(), listed)
		},
	}
}

type listedRule struct {
	rules.Rule
	off string // why it is not in force
}

func knownRules(s *settings.Settings) (listed []listedRule) {
	add := func(all []rules.Rule, off string) {
		for _, rule := range all {
			listed = append(listed, listedRule{rule, off})
			if s.Disables(rule.ID) {
				listed[len(listed)-1].off = "it is in disable_rules"
			}
		}
	}
	for _, family := range rules.Families() {
		add(family.Rules, "")
	}
	for _, name := range rules.PresetNames() {
		off := ""
		if !slices.Contains(s.Presets, name) {
			off = "the preset " + name + " is not on"
		}
		add(rules.Preset(name).Rules, off)
	}
	add(s.Rules, "")
	return listed
}

func listRules(out io.Writer, listed []listedRule) error {
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	for _, r := range listed {
		risk := r.Risk
		if r.off != "" {
			risk = "off"
		}
		fmt.Fprintf(table, "%s\t%s\t%s\n", audit.Printable(r.ID), risk, audit.Printable(r.Reason("…")))
	}
	return table.Flush()
}

func (r listedRule) explain(out io.Writer) error {
	risk := r.Risk
	if r.AgentsOnly {
		risk += ", for agents only"
	}
	fields := []struct {
		name   string
		values []string
	}{
		{"off", []string{r.off}}, {"risk", []string{risk}}, {"why", []string{r.Reason("…")}}, {"instead", []string{r.Instead}},
		{"commands", r.Commands}, {"unless", r.Unless}, {"when", []string{r.When}}, {"project", []string{r.Project}},
		{"matches", r.Match}, {"but not", r.NoMatch},
	}
	var text strings.Builder
	text.WriteString(audit.Printable(r.ID) + "\n")
	for _, field := range fields {
		label := field.name + ":"
		for _, value := range field.values {
			if value != "" {
				fmt.Fprintf(&text, "  %-9s %s\n", label, audit.Printable(value))
				label = ""
			}
		}
	}
	_, err := io.WriteString(out, text.String())
	return err
}
