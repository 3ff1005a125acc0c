package guard

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"gshell/guard/classifier"
	"gshell/guard/remote"
	"gshell/guard/review"
	"gshell/guard/settings"
)

// ModelStatus describes the classifier and the reviewer, as pairs of a label and
// its text, which is safe to print. It contacts neither.
func (g *Guard) ModelStatus() (status [][2]string) {
	add := func(label, format string, args ...any) {
		status = append(status, [2]string{label, shown(fmt.Sprintf(format, args...))})
	}
	if s := g.settings.Classifier; s.On() {
		service := classifier.FindService(s, "", false)
		add("classifier", "%s at %s, %s; on failure: %s", service.Model, service.URL, keyStatus(s.KeyEnv, s.KeyFile), s.OnFailure)
	} else {
		add("classifier", "off")
	}

	r := g.reviewer()
	s := r.Settings
	if r.err != nil {
		add("reviewer", "warning: %v", r.err)
	} else if s.Mode == settings.ModeOff {
		add("reviewer", "off")
		return status
	} else {
		add("reviewer", "%s; scope: %s; subagents: %s", s.Mode, s.Scope, s.Subagents)
	}
	if len(s.Models) == 0 {
		add("model", "warning: there is none, so every review fails as %s", review.NoModel)
	}
	for _, model := range s.Models {
		add("model", "%s at %s, %s", model.Model, model.URL, keyStatus(model.KeyEnv, model.KeyFile))
	}
	var tripped []string
	for name, agent := range r.ledger.Agents {
		if agent.Tripped {
			tripped = append(tripped, cmp.Or(name, "the main agent"))
		}
	}
	if slices.Sort(tripped); len(tripped) > 0 {
		add("breaker", "tripped for %s; gshell review reset lets it go on", strings.Join(tripped, ", "))
	}
	return status
}

func keyStatus(variable string, file settings.Path) string {
	key, err := remote.FindKey(variable, file.Expand())
	switch {
	case err != nil:
		return "warning: " + err.Error()
	case key.Source == "":
		return "with no key"
	}
	return "key from " + key.Source
}
