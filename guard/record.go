package guard

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"gshell/audit"
	"gshell/guard/facts"
	"gshell/guard/session"
	"gshell/guard/settings"
	"gshell/guard/undo"
	"gshell/scan"
)

// recording is what a Guard keeps for the audit log.
type recording struct {
	once   sync.Once
	run    audit.Run    // the `gshell audit` that this process is part of, if any
	logs   []*audit.Log // for lines, programs, writes and stops
	runLog []*audit.Log // for everything else
	queue  audit.Queue  // for the harmless programs that descendants start

	mu       sync.Mutex
	parent   string            // ID of the record that started this process
	line     string            // ID of the record of its current line
	programs map[string]string // in the supervisor, the ID of each process's latest record
	writes   map[string]int    // by the line's builtins, to each file
}

// A Trail ties a child process's records to its parent's.
type Trail struct {
	Parent  string
	Run     audit.Run
	Secrets []string // values that the child may meet as bare arguments
}

// LogPath is where the settings put the log. It is empty if there is none.
func LogPath(s settings.Log) string {
	places, _ := session.Where() // without places there is no default
	rest, inHome := strings.CutPrefix(s.Path, "~/")
	path := s.Path
	switch {
	case path == "" && places.State != "":
		return filepath.Join(places.State, "log", "audit.jsonl")
	case inHome && places.Home != "":
		path = filepath.Join(places.Home, rest)
	case !filepath.IsAbs(path):
		return ""
	}
	// The writer follows no link, but the user's own is meant.
	if target, err := filepath.EvalSymlinks(path); err == nil {
		return target
	}
	return path
}

// recorder returns the recording, ready for use.
func (g *Guard) recorder() *recording {
	r := &g.recording
	r.once.Do(func() {
		r.programs, r.writes = map[string]string{}, map[string]int{}
		if run := audit.Run(os.Getenv(audit.RunVariable)); run.Valid() {
			r.run = run
		}
		if r.run.Valid() {
			r.runLog = []*audit.Log{r.run.Log()}
		}
		r.logs = r.runLog
		s := g.settings.Log
		if path := LogPath(s); path != "" {
			r.logs = append(r.logs, &audit.Log{Path: path, RotateAt: int64(s.RotateMB) << 20, Keep: s.Keep})
		}
		r.queue.Logs = r.logs
	})
	return r
}

// Resume takes up a parent's trail. It must be called before the first decision.
func (g *Guard) Resume(t Trail) {
	g.recording.parent, g.recording.run = t.Parent, t.Run
	audit.RememberSecrets(t.Secrets...)
}

// Trail is what a child of this process resumes.
func (g *Guard) Trail() Trail {
	r := g.recorder()
	return Trail{r.parentOf(nil), r.run, audit.Remembered()}
}

// parentOf finds the record that led to an action: that of the nearest process in its chain, or else of the line.
func (r *recording) parentOf(chain []Process) string {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, p := range chain {
		if id, ok := r.programs[p.ID]; ok {
			return id
		}
	}
	return cmp.Or(r.line, r.parent)
}

// note keeps a descendant's program as the parent of what its process does next.
func (r *recording) note(record *audit.Record, chain []Process) {
	if len(chain) > 0 && record.Type == audit.TypeCommand {
		r.mu.Lock()
		defer r.mu.Unlock()
		r.programs[chain[0].ID] = record.ID
	}
}

// Auditing reports whether every action is recorded, even a builtin that writes nothing.
func (g *Guard) Auditing() bool { return g.recorder().runLog != nil }

// observes reports whether a stop is only to be recorded, under `gshell audit --observe`.
func (g *Guard) observes(d *Decision) bool {
	return d.Verdict != Allow && !d.Catastrophe && g.Auditing() && g.recording.run.Observed(session.StateDir())
}

// recordLine logs a command line. done, which may be nil, takes its status.
func (g *Guard) recordLine(l *Line) (done func(status int)) {
	r := g.recorder()
	if l.Nested || len(r.logs) == 0 {
		return nil
	}
	record := &audit.Record{
		Type: audit.TypeLine, Parent: r.parent, Session: g.session.ID, Actor: string(l.Actor), Dir: l.Dir,
		Text: l.Text, Script: l.Script,
	}
	done = audit.Start(record, r.logs...)
	r.mu.Lock()
	defer r.mu.Unlock()
	r.line = record.ID
	clear(r.writes)
	return done
}

// record logs a final decision. done, which may be nil, takes the status of an action that ran.
func (g *Guard) record(a *Action, d *Decision) (done func(status int)) {
	r := g.recorder()
	kind, effects, logs := audit.TypeCommand, recordedEffects(a, d), r.logs
	if a.Effects != nil {
		kind = audit.TypeFiles
	} else if a.Builtin || len(a.Argv) == 0 {
		kind = audit.TypeBuiltin
	}
	uneventful := d.Verdict == Allow && d.Risk == Low && d.Classified == nil && d.Review == nil && d.AnsweredBy == ""
	writes := 0
	if uneventful && kind == audit.TypeBuiltin && len(effects) == 1 {
		writes = r.countWrite(effects[0].Path)
	}
	if uneventful && kind == audit.TypeBuiltin && (len(effects) == 0 || writes > mostWrites) {
		logs = r.runLog
	}
	if writes > mostWrites && effects[0].Op == string(scan.Append) {
		g.current().routine.Store(effects[0].Path, true)
	}
	if len(logs) == 0 || uneventful && kind == audit.TypeFiles && len(effects) == 0 {
		return nil
	}
	record := &audit.Record{
		Type: kind, Session: g.session.ID, Actor: string(a.Actor), Dir: a.Dir,
		Argv: a.Argv, Effects: effects,
		Verdict: string(d.Verdict), Risk: d.Risk.String(), Rule: d.Rule, Why: d.Why, Observed: g.observes(d), Ahead: a.Ahead,
		Request: d.Request, AnsweredBy: d.AnsweredBy, CoveredBy: d.CoveredBy, Reply: d.Reply, Review: d.Review, Classified: d.Classified,
	}
	if writes == mostWrites {
		record.Why = "the log leaves out this line's further writes to the file"
	}
	if a.Origin != nil {
		record.Origin = a.Origin()
	}
	if !d.Losses.Empty() && (d.Verdict == Allow || record.Observed) {
		record.Undo = undo.Line{Key: g.current().key}.ID()
	}
	var chain []Process
	if a.Lineage != nil {
		chain = a.Lineage.Chain()
	}
	record.Parent = r.parentOf(chain)
	defer r.note(record, chain)
	if a.Lineage != nil && a.Effects == nil && d.Verdict == Allow && d.Risk == Low && !g.Auditing() {
		r.queue.Add(record)
		return nil
	}
	r.queue.Flush() // parents come first
	done = audit.Start(record, logs...)
	d.Record = record.ID
	return done
}

// mostWrites is how many harmless writes by a line's builtins to one file are
// logged. A loop of echo would otherwise push all else out of the log.
const mostWrites = 100

func (r *recording) countWrite(path string) int {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.writes[path]++
	return r.writes[path]
}

// recordedEffects lists the changes that an action makes to files, each once.
func recordedEffects(a *Action, d *Decision) (effects []audit.Effect) {
	all := slices.Concat(a.Effects, d.Effects)
	for _, w := range a.Writes {
		all = append(all, w.Effect())
	}
	seen := map[audit.Effect]bool{}
	for _, e := range all {
		effect := audit.Effect{Op: string(e.Op), Path: e.Path, To: e.To}
		if !seen[effect] && (e.Op != scan.Read && e.Op != scan.Pack || a.Effects != nil) && scan.Known(e.Path+e.To) && !facts.IsStream(e.Path) {
			effects, seen[effect] = append(effects, effect), true
		}
	}
	return effects
}
