package review

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"gshell/audit"
	"gshell/guard/session"
	"gshell/guard/settings"
)

const (
	ledgerVersion = 1

	// The breaker trips at maxStreak denials in a row, or maxDenials in a window of reviews.
	maxStreak  = 3
	maxDenials = 10
	window     = 50

	// AppealLife is how long an appeal stays armed.
	AppealLife  = 10 * time.Minute
	keptDenials = 10 // for each agent
)

// A Ledger is what a session remembers of its reviews.
type Ledger struct {
	Choices Choices          `json:"choices"`
	Agents  map[string]Agent `json:"agents"` // by subagent; the main agent is ""
}

// Choices are what the human has changed for the session. An empty one leaves the setting in force.
type Choices struct {
	Mode      settings.Mode  `json:"mode,omitempty"`
	Model     string         `json:"model,omitempty"`
	Subagents settings.Scope `json:"subagents,omitempty"`
	// Kept says that the human kept the reviewer when it had no model, and is not asked again.
	Kept bool `json:"kept,omitempty"`
}

// An Agent is one agent's standing.
type Agent struct {
	Recent  []bool   `json:"recent"` // whether each of the last reviews was a denial, oldest first
	Tripped bool     `json:"tripped,omitempty"`
	Denials []Denial `json:"denials,omitempty"` // oldest first
}

// A Denial can be appealed.
type Denial struct {
	Hash      string    `json:"hash"`
	Summary   string    `json:"summary"`
	Risk      string    `json:"risk"`
	Rationale string    `json:"rationale"`
	Time      time.Time `json:"time"`
	Appealed  time.Time `json:"appealed,omitzero"`
}

// Armed reports whether the action's next review is an appeal.
func (d Denial) Armed() bool { return time.Since(d.Appealed) < AppealLife }

// DenialID is the name under which a human appeals an agent's action.
func DenialID(subagent, hash string) string { return digest([]string{subagent, hash})[:8] }

// Apply returns the settings as the choices leave them. A chosen model has no
// stand-in, even if the settings no longer list it.
func (c Choices) Apply(s settings.Review) settings.Review {
	s.Mode, s.Subagents = cmp.Or(c.Mode, s.Mode), cmp.Or(c.Subagents, s.Subagents)
	if c.Model != "" {
		s.Models = slices.DeleteFunc(slices.Clone(s.Models), func(m settings.Model) bool { return m.Model != c.Model })
	}
	return s
}

func folder(sessionDir string) string {
	if sessionDir == "" {
		return ""
	}
	return filepath.Join(sessionDir, "review")
}

func ledgerFile(sessionDir string) string { return filepath.Join(folder(sessionDir), "ledger.json") }

// ReadLedger returns a session's ledger. A damaged one is an error, since it may
// have held a tripped breaker.
func ReadLedger(sessionDir string) (Ledger, error) {
	if sessionDir == "" {
		return Ledger{}, nil
	}
	l, err := session.ReadJSON[Ledger](ledgerFile(sessionDir), ledgerVersion)
	if err == nil || errors.Is(err, fs.ErrNotExist) || errors.Is(err, fs.ErrPermission) || errors.Is(err, syscall.ENOTDIR) {
		return l, nil
	}
	return l, fmt.Errorf("%w; the user can clear it with gshell reset", err)
}

// update changes the ledger under its lock. Nothing is written if change fails.
func update(sessionDir string, change func(*Ledger) error) error {
	unlock, err := session.Lock(folder(sessionDir))
	if err != nil {
		return err
	}
	defer unlock()
	l, err := ReadLedger(sessionDir)
	if err != nil {
		return err
	}
	if l.Agents == nil {
		l.Agents = map[string]Agent{}
	}
	if err := change(&l); err != nil {
		return err
	}
	return session.WriteJSON(ledgerFile(sessionDir), ledgerVersion, l)
}

// Choose changes the session's choices.
func Choose(sessionDir string, change func(*Choices)) error {
	return update(sessionDir, func(l *Ledger) error {
		change(&l.Choices)
		return nil
	})
}

// Reset forgets all that a session remembers of its reviews.
func Reset(sessionDir string) error { return os.RemoveAll(folder(sessionDir)) }

// ResetBreakers lets every agent go on, and keeps the denials for appeal.
func ResetBreakers(sessionDir string) error {
	return update(sessionDir, func(l *Ledger) error {
		for name, agent := range l.Agents {
			l.Agents[name] = Agent{Denials: agent.Denials}
		}
		return nil
	})
}

// Appeal arms one elevated review of the denied action with this DenialID.
// tripped says that its agent cannot try again before a reset.
func Appeal(sessionDir, id string) (armed Denial, tripped bool, err error) {
	err = update(sessionDir, func(l *Ledger) error {
		for name, agent := range l.Agents {
			for i, denial := range agent.Denials {
				if DenialID(name, denial.Hash) != strings.ToLower(id) {
					continue
				}
				agent.Denials[i].Appealed = time.Now()
				armed, tripped = agent.Denials[i], agent.Tripped
				return nil
			}
		}
		return fmt.Errorf("there is no denial %q; gshell review appeal lists them", id)
	})
	return armed, tripped, err
}

// takeAppeal uses up the appeal for an action. Of several processes only one gets it.
func (r Reviewer) takeAppeal(hash string) bool {
	return nil == update(r.SessionDir, func(l *Ledger) error {
		denials := l.Agents[r.Subagent].Denials
		i := slices.IndexFunc(denials, func(d Denial) bool { return d.Hash == hash && d.Armed() })
		if i < 0 {
			return errors.New("no appeal")
		}
		denials[i].Appealed = time.Time{}
		return nil
	})
}

// enter counts a review, and reports whether that tripped the breaker. A failure
// is no denial: it says nothing about the agent.
func (r Reviewer) enter(action Action, record audit.Review) (tripped bool) {
	denied := record.Outcome == Deny && record.Failure == ""
	err := update(r.SessionDir, func(l *Ledger) error {
		agent := l.Agents[r.Subagent]
		agent.Recent = newest(append(agent.Recent, denied), window)
		if record.Failure == "" {
			agent.Denials = slices.DeleteFunc(agent.Denials, func(d Denial) bool { return d.Hash == action.Hash })
		}
		if denied {
			agent.Denials = newest(append(agent.Denials, Denial{
				Hash: action.Hash, Summary: action.summary(), Risk: record.Risk, Rationale: record.Rationale, Time: record.Started,
			}), keptDenials)
			tripped = !agent.Tripped && (count(newest(agent.Recent, maxStreak)) == maxStreak || count(agent.Recent) >= maxDenials)
			agent.Tripped = agent.Tripped || tripped
		}
		l.Agents[r.Subagent] = agent
		return nil
	})
	return tripped && err == nil
}

func newest[T any](list []T, n int) []T { return list[max(0, len(list)-n):] }

func count(reviews []bool) (denials int) {
	for _, denied := range reviews {
		if denied {
			denials++
		}
	}
	return denials
}
