package main

import (
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"
	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"

	"gshell/audit"
	"gshell/guard"
	"gshell/guard/session"
)

func init() { register("allow", allowCommand) }

func allowCommand() *cobra.Command {
	cmd := switchCommand(&cobra.Command{
		Use:   "allow COMMAND",
		Short: "Let one exact command run unasked for a session",
		Long: `Let one exact command run unasked for a session, in any folder. This lifts no
blocked rule and covers no redirection. For patterns, use the allow setting.`,
		Example: "  gshell allow git push origin main\n  gshell allow 'git push origin main'",
		Args:    cobra.MinimumNArgs(1),
	}, func(s *session.Session, args []string) (string, error) {
		argv, err := literalCommand(args)
		if err != nil {
			return "", err
		}
		allowance := guard.Allowance(argv)
		return "Allowed: " + allowance.Command, s.Switch(func(w *session.Switches) { w.Allow(allowance) })
	})
	cmd.Flags().SetInterspersed(false)
	return cmd
}

// literalCommand takes several arguments as they are, and a single one as shell text.
func literalCommand(args []string) ([]string, error) {
	if len(args) > 1 {
		return args, nil
	}
	var argv []string
	for word, err := range syntax.NewParser().WordsSeq(strings.NewReader(args[0])) {
		if err != nil {
			return nil, fmt.Errorf("%s is not one simple command: %w", audit.Printable(args[0]), err)
		}
		literal := true
		syntax.Walk(word, func(node syntax.Node) bool {
			switch node.(type) {
			case nil, *syntax.Word, *syntax.Lit, *syntax.SglQuoted, *syntax.DblQuoted:
			default:
				literal = false
			}
			return literal
		})
		if !literal {
			return nil, errors.New("give the command as it is after expansion, with no variable or substitution")
		}
		places, _ := session.Where()
		fields, err := expand.Fields(&expand.Config{Env: expand.ListEnviron("HOME=" + places.Home)}, word)
		if err != nil {
			return nil, err
		}
		argv = append(argv, fields...)
	}
	if len(argv) == 0 {
		return nil, errors.New("the command is empty")
	}
	return argv, nil
}
