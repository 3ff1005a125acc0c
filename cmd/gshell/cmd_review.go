package main

import (
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"gshell/audit"
	"gshell/guard"
	"gshell/guard/classifier"
	"gshell/guard/review"
	"gshell/guard/settings"
)

func init() { register("review", reviewCommand) }

// A reviewStep is one half of a subcommand of review, for the session that was meant.
type reviewStep func(out io.Writer, g *guard.Guard, word string) error

func reviewCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "review",
		Short: "Show and steer the model that reviews an agent's actions",
		Long: `Show the reviewer's mode, models and breakers, or change them for one session.
[review] in your settings lists the models and sets the defaults.`,
		Args: cobra.NoArgs,
	}
	find := sessionFlag(cmd)
	// Given no word a subcommand shows, and given one it changes, unless it can only do one.
	runner := func(show, change reviewStep) func(*cobra.Command, []string) error {
		return func(cmd *cobra.Command, args []string) error {
			step := show
			if len(args) > 0 || show == nil {
				if err := refuseInsideAgent(cmd.CommandPath()); err != nil {
					return err
				}
				step = change
			}
			s, err := find()
			if err != nil {
				return err
			}
			g, err := guardFor(s)
			if err != nil {
				return err
			}
			return step(cmd.OutOrStdout(), g, strings.Join(args, ""))
		}
	}
	cmd.RunE = runner(showModels, nil)
	add := func(use, short string, words int, run func(*cobra.Command, []string) error) {
		cmd.AddCommand(&cobra.Command{Use: use, Short: short, Args: cobra.MaximumNArgs(words), RunE: run})
	}
	add("status", "Show the mode, models, keys and breakers", 0, cmd.RunE)
	add("mode [off|headless|always]", "Choose when the reviewer answers", 1, runner(showModels, chooseMode))
	add("model [NAME]", "Use only one of the configured models", 1, runner(showModels, chooseModel))
	add("subagents [parent|off|questions|commands|all]", "Choose the scope for subagents", 1, runner(showModels, chooseSubagents))
	add("appeal [ID]", "List denials, or arm one elevated review of one", 1, runner(listDenials, appeal))
	add("reset", "Reset the breakers", 0, runner(nil, resetBreakers))
	add("policy", "Print the reviewer's built-in policy", 0, printer(review.Policy))
	add("questions", "Print the classifier's built-in questions", 0, printer(classifier.Questions))
	return cmd
}

func printer(text string) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, _ []string) error {
		_, err := io.WriteString(cmd.OutOrStdout(), text)
		return err
	}
}

func showModels(out io.Writer, g *guard.Guard, _ string) error {
	for _, row := range g.ModelStatus() {
		fmt.Fprintf(out, "%-11s %s\n", row[0]+":", row[1])
	}
	return nil
}

// describeSignals is what gshell check says of a classification, which may be nil.
func describeSignals(c *audit.Classification) string {
	switch {
	case c == nil:
		return ""
	case c.Error != "":
		return "  signals: unknown: " + audit.Printable(c.Error) + "\n"
	case len(c.Signals) == 0:
		return "  signals: none\n"
	}
	var text strings.Builder
	for _, s := range c.Signals {
		fmt.Fprintf(&text, "  signal:  %s %.2f (%s from %.2f): %s\n", audit.Printable(s.ID), s.Score, s.Tier, s.Threshold, audit.Printable(s.Says))
	}
	return text.String()
}

func choose(out io.Writer, g *guard.Guard, change func(*review.Choices)) error {
	if err := review.Choose(g.Session().Dir, change); err != nil {
		return err
	}
	return showModels(out, g, "")
}

func chooseMode(out io.Writer, g *guard.Guard, word string) error {
	mode := settings.Mode(word)
	if err := mode.Check(); err != nil {
		return fmt.Errorf("the mode %w", err)
	}
	if mode != settings.ModeOff && len(g.Settings().Review.Models) == 0 {
		return errors.New("there is no model to review with; list one under [review] in " + settings.UserFile())
	}
	return choose(out, g, func(c *review.Choices) { c.Mode, c.Kept = mode, false })
}

func chooseModel(out io.Writer, g *guard.Guard, name string) error {
	var names []string
	for _, model := range g.Settings().Review.Models {
		names = append(names, model.Model)
	}
	if !slices.Contains(names, name) {
		return fmt.Errorf("%q is not among the models under [review] in %s: %q", name, settings.UserFile(), names)
	}
	return choose(out, g, func(c *review.Choices) { c.Model, c.Kept = name, false })
}

func chooseSubagents(out io.Writer, g *guard.Guard, word string) error {
	scope := settings.Scope(word)
	if err := scope.CheckForSubagents(); err != nil {
		return fmt.Errorf("the scope %w", err)
	}
	return choose(out, g, func(c *review.Choices) { c.Subagents = scope })
}

func listDenials(out io.Writer, g *guard.Guard, _ string) error {
	ledger, err := review.ReadLedger(g.Session().Dir)
	if err != nil {
		return err
	}
	listed := false
	for _, name := range slices.Sorted(maps.Keys(ledger.Agents)) {
		for _, denial := range ledger.Agents[name].Denials {
			details := denial.Risk + " risk"
			if name != "" {
				details += ", subagent " + name
			}
			if denial.Armed() {
				details += ", appeal armed"
			}
			fmt.Fprintf(out, "%s  %s  %s\n  %s\n", review.DenialID(name, denial.Hash), denial.Time.Local().Format(time.TimeOnly),
				denial.Summary, audit.Printable(details+": "+denial.Rationale))
			listed = true
		}
	}
	if !listed {
		fmt.Fprintln(out, "The reviewer has denied nothing in this session.")
	}
	return nil
}

func appeal(out io.Writer, g *guard.Guard, id string) error {
	denial, tripped, err := review.Appeal(g.Session().Dir, id)
	if err != nil {
		return err
	}
	fmt.Fprintf(out, "Armed one elevated review, for %.0f minutes, of: %s\nNothing ran. Tell the agent to try it again.\n",
		review.AppealLife.Minutes(), denial.Summary)
	if denial.Risk == "critical" {
		fmt.Fprintln(out, "It was rated critical. If it is rated so again, it is denied again.")
	}
	if tripped {
		fmt.Fprintln(out, "The agent's breaker has tripped, so first run: gshell review reset")
	}
	return nil
}

func resetBreakers(out io.Writer, g *guard.Guard, _ string) error {
	if err := review.ResetBreakers(g.Session().Dir); err != nil {
		return err
	}
	return showModels(out, g, "")
}
