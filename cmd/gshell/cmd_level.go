package main

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"gshell/guard/approval"
	"gshell/guard/session"
	"gshell/guard/settings"
	"gshell/interp/terminal"
)

func init() { register("level", levelCommand) }

func levelCommand() *cobra.Command {
	return switchCommand(&cobra.Command{
		Use:   "level [" + strings.Join(settings.Levels, "|") + "]",
		Short: "Set the highest risk that runs unasked in a session",
		Long: `Set the highest risk that runs unasked in a session, and turn the guard on. The
strictest level is none. With no level, open a menu of the session's switches.`,
		ValidArgs: settings.Levels,
		Args:      cobra.MaximumNArgs(1),
	}, func(s *session.Session, args []string) (string, error) {
		if len(args) == 0 {
			return switchMenu(s)
		}
		return setLevel(s, args)
	})
}

func setLevel(s *session.Session, args []string) (string, error) {
	level := args[0]
	if !slices.Contains(settings.Levels, level) {
		return "", fmt.Errorf("%q is not a level: choose from %s, or use gshell disable", level, strings.Join(settings.Levels, ", "))
	}
	return "The level is " + level + ".", s.Switch(func(w *session.Switches) { w.Level, w.Enabled = level, new(true) })
}

func switchMenu(s *session.Session) (string, error) {
	g, err := guardFor(s)
	if err != nil {
		return "", err
	}
	now, err := g.InForce()
	if err != nil {
		return "", err
	}
	type action struct {
		change   switcher
		argument string
	}
	var actions []action
	for _, level := range settings.Levels {
		actions = append(actions, action{setLevel, level})
	}
	options := approval.LevelOptions(now.Level)
	offer := func(key rune, label string, a action) {
		options, actions = append(options, approval.Option{Key: key, Label: label}), append(actions, a)
	}
	if now.Enabled {
		offer('d', "disable the guard", action{change: disableGuard})
	} else {
		offer('e', "enable the guard", action{change: enableGuard})
	}
	offer('a', "turn auto-deny "+onOrOff(!now.AutoDeny), action{setAutoDeny, onOrOff(!now.AutoDeny)})
	offer('r', "reset the session's switches", action{change: resetSession})

	tty, err := terminal.Open()
	if err != nil {
		return "", fmt.Errorf("%w for the menu; the level is %s, and gshell level LEVEL changes it", err, now.Level)
	}
	defer tty.Close()
	var choice int
	var chosen bool
	err = tty.Converse(context.Background(), func(d *terminal.Dialog) {
		d.Print("Session " + describeSession(s) + "\nPress a key, or Enter to leave it as it is.\n")
		choice, chosen = approval.Menu(d, options)
		d.Print("\n")
	})
	if err != nil || !chosen {
		return "Nothing has changed.", err
	}
	return actions[choice].change(s, []string{actions[choice].argument})
}
