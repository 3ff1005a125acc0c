package integration

import (
	"fmt"
	"os"
	"slices"
	"strings"

	"gshell/guard"
	"gshell/guard/session"
	"gshell/guard/settings"
	"gshell/scan"
)

// Refuse is the reply to input that cannot be read.
func Refuse(err error) Reply {
	return Reply{refusal: fmt.Sprintf("gshell: blocked: cannot judge this tool call: %v\n"+
		"  Do not work around this. Ask the user, who can run: gshell doctor", err)}
}

// WithoutGuard is the reply when the guard cannot be made. Commands still go to
// the shell, which runs only those that show what is wrong.
func (e *Event) WithoutGuard(err error) Reply {
	if e.cell != nil || e.effects != nil {
		return Refuse(err)
	}
	return Reply{commands: e.rewritten()}
}

// rewritten is nil if the commands will reach gshell as they are.
func (e *Event) rewritten() (commands []string) {
	if e.routed {
		return nil
	}
	for _, command := range e.commands {
		commands = append(commands, e.viaShell(command))
	}
	return commands
}

// Handle answers an event. A question is put and settled here, because some
// harnesses take their own "ask" for a yes.
func Handle(g *guard.Guard, e *Event) Reply {
	var reply Reply
	// What one agent tells a harness that it has started is not the user's word.
	if outermost() {
		// Without a conversation the reviewer sees no authorization, which is safe.
		_ = e.remember(g.Session())
		reply.transcript = g.Settings().Review.Mode != settings.ModeOff
	}
	harness := Harness()
	harness.Subagent = func(*session.Session, string) string { return e.subagent }
	harness.Notify = func(message string) { reply.notice = endLine(reply.notice) + message }
	g.SetHarness(harness)

	if err := e.judge(g); err != nil {
		reply.refusal = strings.TrimSpace(err.Error())
	} else if g.Settings().Hooks.Guards(settings.ShellTool) {
		reply.commands = e.rewritten()
	}
	return reply
}

func (e *Event) judge(g *guard.Guard) error {
	hooks := g.Settings().Hooks
	if e.cell != nil && hooks.Guards(settings.EvalTool) {
		return e.cell.judge(g, e.Dir)
	}
	effects := slices.DeleteFunc(slices.Clone(e.effects), func(effect scan.Effect) bool {
		if effect.Op == scan.Read {
			return !hooks.Guards(settings.ReadTool)
		}
		return !hooks.Guards(settings.EditTool)
	})
	if len(effects) == 0 {
		return nil
	}
	argv, edit := []string{e.tool}, ""
	for _, effect := range effects {
		if argv = append(argv, effect.Path); effect.Op != scan.Read {
			edit = e.tool + " " + string(e.input)
		}
	}
	return decide(g, &guard.Action{
		Command: scan.Command{Argv: slices.Compact(argv), Builtin: true, Dir: e.Dir},
		Effects: effects,
		Actor:   guard.Agent,
		Edit:    edit,
	})
}

// decide records no status, because the harness carries the action out.
func decide(g *guard.Guard, a *guard.Action) error {
	_, err := g.Decide(a)
	return err
}

// HookCall recognises the arguments with which a harness starts its hook through
// gshell as its shell. An agent's command never has this form: it comes in a
// wrapper, or with a session's id.
func HookCall(args []string) (name string, ok bool) {
	if len(args) != 3 || args[1] != "-c" || !strings.HasSuffix(args[2], hookFailure) || os.Getenv(session.IDVariable) != "" {
		return "", false
	}
	h, err := ThisHost()
	for _, a := range []Adapter{gemini{}, codex{}} {
		if err == nil && args[2] == h.hookLine(a) {
			return a.Name(), true
		}
	}
	return "", false
}
