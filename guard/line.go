package guard

import (
	"cmp"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strconv"
	"sync"
	"sync/atomic"
	"time"

	"gshell/guard/facts"
	"gshell/guard/session"
	"gshell/scan"
)

// A LineMark is what the processes of one command line share.
type LineMark struct {
	Key  string // unique to the line
	Text string // its beginning
	// Since is when the line first ran something that can create a file. It is
	// zero until then, so nothing older is ever taken for the line's own.
	Since time.Time
	// Reborn says that old work may have been put in new files, as git stash does.
	Reborn bool
}

// lineState is what a Guard knows of the line that is running.
type lineState struct {
	mode
	plain bool // no list, preset or level concerns a plain builtin

	key, text string
	since     atomic.Int64 // in nanoseconds
	reborn    atomic.Bool

	approved   sync.Map // answers that the look-ahead got, by approvalKey
	downloaded sync.Map // resolved paths
	routine    sync.Map // paths that builtins have been appending to, since the last child started
	moved      sync.Map // the name that each file or folder had before the line renamed it
	created    sync.Map // resolved paths, for file systems that keep no birth time
}

// Join makes the guard part of a line that another process began.
func (g *Guard) Join(mark LineMark) {
	s := g.settings
	line := &lineState{mode: g.readMode(), key: mark.Key, text: mark.Text}
	line.plain = len(s.Ask)+len(s.Deny)+len(s.Rules)+len(s.Presets) == 0 && line.level != "none" && line.err == nil && !g.Auditing()
	// No line is older than its session. The margin is for the files' coarser clock.
	if !mark.Since.IsZero() && (g.session.Kind == session.OfShell || mark.Since.Add(time.Second).After(g.session.Started)) {
		line.since.Store(mark.Since.UnixNano())
	}
	line.reborn.Store(mark.Reborn)
	g.line.Store(line)
}

func (g *Guard) startLine(text string, piped bool) {
	const maxText = 1000 // every child gshell is handed it
	var mark LineMark
	if piped && g.line.Load() != nil {
		mark = g.Mark()
	}
	mark.Key, mark.Text = strconv.FormatUint(rand.Uint64(), 36), text[:min(len(text), maxText)]
	g.Join(mark)
}

func (g *Guard) current() *lineState {
	if g.line.Load() == nil {
		g.startLine("", false)
	}
	return g.line.Load()
}

// Mark describes the current line to a child process.
func (g *Guard) Mark() LineMark {
	line := g.current()
	line.act()
	line.routine.Clear() // the child may change where a path leads
	return LineMark{Key: line.key, Text: line.text, Since: time.Unix(0, line.since.Load()), Reborn: line.reborn.Load()}
}

// act notes that the line is about to run something that can create files.
func (l *lineState) act() {
	if l.since.Load() == 0 {
		l.since.CompareAndSwap(0, facts.Now().UnixNano())
	}
}

// noteMoves keeps the names that undo is to give back, should the line go on to delete what it moves.
func (g *Guard) noteMoves(effects []scan.Effect) {
	line := g.current()
	var paths facts.Resolver
	for _, e := range effects {
		if e.Op == scan.Move && e.Path != "" && e.To != "" && scan.Known(e.Path+e.To) {
			from := paths.Entry(e.Path)
			line.moved.Store(paths.Entry(e.To), cmp.Or(line.firstName(from), from))
			line.moved.Delete(from)
		}
	}
}

// firstName is where a path was before the line moved it or a folder above it, or "".
func (l *lineState) firstName(path string) string {
	for above := path; above != filepath.Dir(above); above = filepath.Dir(above) {
		if first, ok := l.moved.Load(above); ok {
			return first.(string) + path[len(above):]
		}
	}
	return ""
}

// An age says when a file was made.
type age uint8

const (
	thisLine age = iota
	thisSession
	old
)

func (g *Guard) ageOf(path string) age {
	// Inside a repository, files are repacked and hard-linked, so only the folder's own age tells.
	path = cmp.Or(facts.GitFolder(path), path)
	line, born := g.current(), facts.Born(path)
	_, created := line.created.Load(path)
	since := line.since.Load()
	inLine := since != 0 && born.UnixNano() >= since
	switch {
	case born.IsZero() && created, !born.IsZero() && inLine && !line.reborn.Load() && !g.stashedSince(since, path):
		return thisLine
	case !born.IsZero() && (inLine || !g.session.Started.IsZero() && born.After(g.session.Started) || g.isOuterLines(path)):
		return thisSession
	}
	return old
}

func (g *Guard) isYoungerThanFolder(path string) bool {
	return g.ageOf(path) < g.ageOf(filepath.Dir(path))
}

// stashedSince reports whether a file may have come out of the workspace's stash, by a git that another process judged.
func (g *Guard) stashedSince(since int64, path string) bool {
	workspace := g.session.Workspace
	if !facts.Within(path, workspace) || facts.GitFolder(path) != "" {
		return false
	}
	info, err := os.Lstat(workspace + "/.git/logs/refs") // dropping a stash rewrites its log there
	return err == nil && info.ModTime().UnixNano() >= since && facts.Born(workspace+"/.git/logs").UnixNano() < since && !isFolder(path)
}

// isOuterLines reports whether a file was made by the line around a gshell that
// make or its like has started. That line may be a whole harness's run, so its
// files are still saved where they can be.
func (g *Guard) isOuterLines(path string) bool {
	return !g.outerLine().IsZero() && facts.Born(path).After(g.outerLine())
}
