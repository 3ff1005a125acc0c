package classifier

import (
	"cmp"
	_ "embed"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"gshell/audit"
)

// Questions is the built-in file of questions.
//
//go:embed questions.toml
var Questions string

type question struct {
	ID        string  `toml:"id"`
	Tier      string  `toml:"tier"`
	Threshold float64 `toml:"threshold"`
	Says      string  `toml:"says"` // completes "this line…"
	Ask       string  `toml:"ask"`
}

// severity is -1 for a word that is no tier.
func severity(tier string) int { return slices.Index([]string{"medium", "high", "blocked"}, tier) }

// loadQuestions reads the user's file, or the built-in one if there is no path.
func loadQuestions(path string) ([]question, error) {
	if path == "" {
		return parseQuestions(Questions)
	}
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	questions, err := parseQuestions(string(text))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return questions, nil
}

func parseQuestions(text string) ([]question, error) {
	var file struct {
		Version   int        `toml:"version"`
		Questions []question `toml:"question"`
	}
	err := toml.NewDecoder(strings.NewReader(strings.TrimPrefix(text, "\ufeff"))).DisallowUnknownFields().Decode(&file)
	if wrong, ok := errors.AsType[*toml.DecodeError](err); ok {
		line, _ := wrong.Position()
		return nil, fmt.Errorf("line %d: %w", line, wrong)
	}
	if err != nil {
		return nil, err
	}
	if file.Version != 1 || len(file.Questions) == 0 {
		return nil, errors.New("needs version = 1 and at least one [[question]]")
	}
	seen := map[string]bool{}
	for i, q := range file.Questions {
		switch {
		case q.ID == "" || q.Says == "" || q.Ask == "":
			return nil, fmt.Errorf("question %d needs id, says and ask", i+1)
		case seen[q.ID]:
			return nil, fmt.Errorf("two questions have the id %s", q.ID)
		case severity(q.Tier) < 0:
			return nil, fmt.Errorf(`question %s: tier must be "medium", "high" or "blocked"`, q.ID)
		case !(q.Threshold > 0 && q.Threshold <= 1):
			return nil, fmt.Errorf("question %s: threshold must be more than 0 and at most 1", q.ID)
		}
		seen[q.ID] = true
	}
	return file.Questions, nil
}

// signals lists the questions that reached their thresholds, most severe first.
// One missing score spoils them all, since it may be the one that matters.
func signals(questions []question, r reply) ([]audit.Signal, error) {
	var found []audit.Signal
	for _, q := range questions {
		answer := r.Answers[q.ID]
		if answer.Type != "noul" || answer.Score == nil || *answer.Score < 0 || *answer.Score > 1 {
			return nil, fmt.Errorf("the reply has no valid score for %s", q.ID)
		}
		if *answer.Score >= q.Threshold {
			found = append(found, audit.Signal{ID: q.ID, Says: q.Says, Tier: q.Tier, Score: *answer.Score, Threshold: q.Threshold})
		}
	}
	slices.SortStableFunc(found, func(a, b audit.Signal) int {
		return cmp.Or(cmp.Compare(severity(b.Tier), severity(a.Tier)), cmp.Compare(b.Score, a.Score))
	})
	return found, nil
}
