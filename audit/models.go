package audit

import "time"

// A Classification is what the classifier said of a command line.
type Classification struct {
	Model   string   `json:"model,omitempty"`
	Risk    string   `json:"risk,omitempty"`
	Signals []Signal `json:"signals,omitempty"` // most severe first
	Cached  bool     `json:"cached,omitempty"`
	Error   string   `json:"error,omitempty"`
}

// A Signal is a question whose score reached its threshold.
type Signal struct {
	ID        string  `json:"id"`
	Says      string  `json:"says"`
	Tier      string  `json:"tier"`
	Score     float64 `json:"score"`
	Threshold float64 `json:"threshold"`
}

// A Review is the reviewer's verdict on one action. Its text is already masked.
type Review struct {
	Outcome       string       `json:"outcome"`           // allow or deny
	Failure       string       `json:"failure,omitempty"` // why there was no verdict
	Risk          string       `json:"risk"`
	Authorization string       `json:"authorization"`
	Rationale     string       `json:"rationale"`
	Overruled     bool         `json:"overruled,omitempty"` // the model allowed what the table forbids
	Hash          string       `json:"hash"`
	Subagent      string       `json:"subagent,omitempty"`
	Appeal        bool         `json:"appeal,omitempty"`
	Tripped       bool         `json:"tripped,omitempty"` // this denial tripped the breaker
	Model         string       `json:"model,omitempty"`
	Skipped       []string     `json:"skipped,omitempty"` // earlier models, each with its fault
	Started       time.Time    `json:"started"`
	Milliseconds  int64        `json:"ms"`
	Turns         int          `json:"turns"`
	Usage         Usage        `json:"usage"`
	Inspections   []Inspection `json:"inspections,omitempty"`
}

// Usage is what a review consumed, over all its turns and models.
type Usage struct {
	Input      int      `json:"input"` // tokens that were neither read from a cache nor written to one
	CacheRead  int      `json:"cache_read,omitempty"`
	CacheWrite int      `json:"cache_write,omitempty"`
	Output     int      `json:"output"`
	Reasoning  int      `json:"reasoning,omitempty"` // the part of Output spent on reasoning
	Cost       *float64 `json:"cost,omitempty"`      // in US dollars, where it is known
}

// Add counts another turn.
func (u *Usage) Add(turn Usage) {
	u.Input += turn.Input
	u.CacheRead += turn.CacheRead
	u.CacheWrite += turn.CacheWrite
	u.Output += turn.Output
	u.Reasoning += turn.Reasoning
	if u.Cost == nil {
		u.Cost = turn.Cost
	} else if turn.Cost != nil {
		u.Cost = new(*u.Cost + *turn.Cost)
	}
}

// An Inspection is one look that the reviewer took at the files.
type Inspection struct {
	Tool      string `json:"tool"`
	Arguments string `json:"arguments"`
	Bytes     int    `json:"bytes"` // how much was sent back
	Error     string `json:"error,omitempty"`
}
