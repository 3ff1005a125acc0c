package guard

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"gshell/guard/approval"
	"gshell/guard/session"
	"gshell/guard/settings"
)

// asking is what a Guard keeps between questions.
type asking struct {
	person      approval.Asker // at this process's own terminal, if there is one
	turn        sync.Mutex     // on that terminal
	interrupted func() bool    // may be nil
	// programs holds the hashes of approved file operations, since a program
	// that was allowed to delete a folder does so one file at a time.
	programs sync.Map
}

// AskWith lets questions go to the person who started this shell.
// It must be called before the first decision.
func (g *Guard) AskWith(person approval.Asker) { g.asking.person = person }

// WithdrawWhen ends open questions once the shell has been told to stop, which
// with a trap it may outlive. It must be called before the first decision.
func (g *Guard) WithdrawWhen(interrupted func() bool) { g.asking.interrupted = interrupted }

// abandoned reports whether nothing waits for the decision any more.
func (g *Guard) abandoned(a *Action) bool {
	return a.Lineage != nil && a.Lineage.Gone() || g.asking.interrupted != nil && g.asking.interrupted()
}

func approvals() approval.Store { return approval.Open(session.StateDir()) }

func (g *Guard) listenedTo() bool { return len(approvals().Listeners(g.session.ID)) > 0 }

// humanPresent reports whether a question would reach a person now.
func (g *Guard) humanPresent() bool { return g.asking.person != nil || g.listenedTo() }

// ask puts a question to whoever can answer it, and reports whether the action may run.
func (g *Guard) ask(a *Action, d *Decision) bool {
	r := g.request(a, d)
	// The answer to a question ahead in the queue may settle this one too.
	settled := func() bool { return g.standing(a, d, r.Key) }
	ctx, stop := approval.While(context.Background(), func() bool { return !g.abandoned(a) && !settled() })
	defer stop()

	answer, err := g.put(ctx, a, r)
	for ; answer.Choice == approval.ChangeLevel; answer, err = g.put(ctx, a, r) {
		r.Level = answer.Level
		if err = g.session.Switch(func(w *session.Switches) { w.Level = r.Level }); err != nil || settled() {
			break
		}
	}
	if answer.Choice == approval.Always {
		// If it cannot be remembered, the person is asked again next time.
		_ = g.session.Switch(func(w *session.Switches) { w.Allow(session.Allowance{Key: r.Key, Command: r.Command}) })
	}

	nobody := errors.Is(err, approval.ErrNobody)
	switch {
	case answer.Choice == approval.No:
		d.Verdict, d.AnsweredBy, d.Reply = Deny, "user", cmp.Or(answer.Message, "The user said no.")
		return false
	case g.abandoned(a):
		d.Reply = "The command was interrupted before anyone answered."
		return false
	case answer.Choice == approval.Once, answer.Choice == approval.Always, settled():
		g.approve(a, d, r.Key)
		return true
	case nobody && g.settings.Unattended == "allow" && d.ordinary():
		d.AnsweredBy = "unattended"
		return true
	case d.Catastrophe:
		d.Verdict, d.Reply = Deny, "It runs only when a person confirms it at a prompt."
		return false
	case err == nil:
		d.Reply = "Nobody answered in time."
	}
	if r.State != approval.Pending {
		if err := approvals().Leave(r); err != nil {
			d.Reply = fmt.Sprintf("The request could not be stored for approval (%v). Ask the user to run it.", err)
			return false
		}
	}
	d.Request = r.ID
	return false
}

// ordinary reports whether only the level makes a decision a question.
func (d *Decision) ordinary() bool { return !d.Listed && !d.Insistent && d.Risk < Blocked }

// put shows a request to the person who comes first, and waits.
func (g *Guard) put(ctx context.Context, a *Action, r *approval.Request) (approval.Answer, error) {
	listened := g.listenedTo()
	if g.asking.person != nil && (!listened || a.Actor == Human) {
		if answer, err := g.putOnTerminal(ctx, r); !errors.Is(err, approval.ErrNobody) {
			return answer, err
		}
	}
	if !listened || r.Catastrophe {
		return approval.Answer{}, approval.ErrNobody
	}
	r.Expires = time.Now().Add(g.settings.Approval.Timeout())
	return approvals().Ask(ctx, r)
}

func (g *Guard) putOnTerminal(ctx context.Context, r *approval.Request) (approval.Answer, error) {
	g.asking.turn.Lock()
	defer g.asking.turn.Unlock()
	if g.session.Dir != "" {
		// Jobs are other processes. Without the lock their prompts would only mingle.
		if unlock, err := session.Lock(g.session.Dir + "/terminal"); err == nil {
			defer unlock()
		}
	}
	r.Expires = time.Now().Add(g.settings.Approval.Timeout())
	ctx, cancel := context.WithDeadline(ctx, r.Expires)
	defer cancel()
	return g.asking.person(ctx, r)
}

// InForce returns the settings as the session's switches have changed them.
func (g *Guard) InForce() (*settings.Settings, error) {
	now, mode := *g.settings, g.readMode()
	now.Enabled, now.Level, now.AutoDeny, now.Review = mode.enabled, mode.level, mode.autoDeny, g.reviewer().Settings
	return &now, mode.err
}
