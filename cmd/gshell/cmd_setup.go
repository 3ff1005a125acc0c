package main

import (
	"fmt"
	"io"
	"strings"

	"github.com/rogpeppe/go-internal/diff"
	"github.com/spf13/cobra"

	"gshell/audit"
	"gshell/integration"
)

func init() { register("setup", setupCommand) }

type setup struct {
	host          integration.Host
	out           io.Writer
	print, remove bool
}

func setupCommand() *cobra.Command {
	var s setup
	cmd := &cobra.Command{
		Use:   "setup [HARNESS...]",
		Short: "Make harnesses run their commands in gshell",
		Long: `Setup wires the harnesses that you name, or all that are installed, and shows
what it changes. Every other setting and comment stays as it is.

It wires claude, codex, gemini, opencode, pi, omp and cline. For aider, goose,
openhands, swe-agent, mini-swe-agent and container it prints a recipe.`,
		ValidArgs: harnessNames(),
		RunE: func(cmd *cobra.Command, names []string) (err error) {
			if !s.print {
				if err := refuseInsideAgent("gshell setup"); err != nil {
					return err
				}
			}
			if s.host, err = integration.ThisHost(); err != nil {
				return err
			}
			s.out = cmd.OutOrStdout()
			return s.run(names, cmd.ErrOrStderr())
		},
	}
	for _, r := range integration.Recipes() {
		cmd.ValidArgs = append(cmd.ValidArgs, r.Name)
	}
	cmd.Flags().BoolVar(&s.print, "print", false, "show the changes, and make none")
	cmd.Flags().BoolVar(&s.remove, "remove", false, "take the wiring out again")
	return cmd
}

func harnessNames() (names []string) {
	for _, a := range integration.Adapters() {
		names = append(names, a.Name())
	}
	return names
}

// chooseHarnesses returns those that are named, or else all that are installed.
func chooseHarnesses(host integration.Host, names []string) (adapters []integration.Adapter, err error) {
	if len(names) == 0 {
		return integration.Installed(host), nil
	}
	for _, name := range names {
		a, err := integration.Named(name)
		if err != nil {
			return nil, err
		}
		adapters = append(adapters, a)
	}
	return adapters, nil
}

// chooseRecipes does the same for recipes, and returns the other names.
func chooseRecipes(names []string) (recipes []integration.Recipe, others []string) {
	if len(names) == 0 {
		return integration.InstalledRecipes(), nil
	}
	for _, name := range names {
		if recipe, ok := integration.RecipeFor(name); ok {
			recipes = append(recipes, recipe)
		} else {
			others = append(others, name)
		}
	}
	return recipes, others
}

func (s setup) run(names []string, stderr io.Writer) (err error) {
	recipes, others := chooseRecipes(names)
	var adapters []integration.Adapter
	if len(names) == 0 || len(others) > 0 {
		if adapters, err = chooseHarnesses(s.host, others); err != nil {
			return fmt.Errorf("%w; gshell setup --help lists the recipes", err)
		}
	}
	if len(adapters)+len(recipes) == 0 && !s.remove {
		return fmt.Errorf("found no harness; name one of %s, or see gshell setup --help", strings.Join(harnessNames(), ", "))
	}
	if !s.remove && !s.host.Linked() {
		fmt.Fprintf(s.out, "link: %s leads to this program\n", s.host.Shell())
	}
	if !s.remove && !s.print {
		if err := s.host.Link(); err != nil {
			return err
		}
	}
	var failed error
	for _, a := range adapters {
		if err := s.wire(a); err != nil {
			fmt.Fprintf(stderr, "gshell: %s is left as it was: %s\n", a.Name(), audit.Printable(err.Error()))
			failed = exitStatus(1)
		}
	}
	for _, r := range recipes {
		if s.remove {
			fmt.Fprintf(s.out, "%s: undo the steps of gshell setup %[1]s by hand\n", r.Name)
		} else {
			fmt.Fprintf(s.out, "%s: to be wired by hand\n%s\n", r.Name, r.Steps(s.host))
		}
	}
	switch {
	case s.print:
		fmt.Fprintln(s.out, "Nothing was changed.")
	case failed != nil:
	case s.remove && len(names) == 0:
		return s.host.Unlink()
	case !s.remove && len(adapters) > 0:
		fmt.Fprintln(s.out, "Restart running harnesses, in a new terminal. gshell doctor checks the result.")
	}
	return failed
}

func (s setup) wire(a integration.Adapter) error {
	changes, err := integration.Plan(s.host, a, s.remove)
	if err != nil {
		return err
	}
	if len(changes) == 0 {
		fmt.Fprintf(s.out, "%s: nothing to change\n", a.Name())
		return nil
	}
	fmt.Fprintf(s.out, "%s:\n", a.Name())
	for _, c := range changes {
		_, patch, _ := strings.Cut(string(diff.Diff(c.Path, []byte(c.Old), c.Path, []byte(c.New))), "\n")
		// The lines around a change may hold the user's keys.
		for line := range strings.Lines(audit.Mask(patch)) {
			fmt.Fprintln(s.out, " ", audit.Printable(strings.ReplaceAll(strings.TrimRight(line, "\r\n"), "\t", "    ")))
		}
	}
	if s.print {
		return nil
	}
	return integration.Apply(s.host, changes)
}
