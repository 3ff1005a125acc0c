package guard

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"gshell/guard/facts"
	"gshell/scan"
)

// redirections judges the files that the shell opens for a command. No allow pattern covers them.
func (j *judgement) redirections(c *scan.Command) {
	if len(c.Writes)+len(c.Reads) == 0 {
		return
	}
	in := *j
	in.allowed = j.allowed && j.remote
	var effects []scan.Effect
	for _, w := range c.Writes {
		effects = append(effects, w.Effect())
	}
	seen := j.seen
	in.effects(c, effects)
	j.seen = seen
	for _, path := range c.Reads {
		in.readsInput(c, path)
	}
	if j.level() == "none" && slices.ContainsFunc(c.Writes, func(w scan.Write) bool { return !facts.IsStream(w.Path) }) {
		in.add(c, Decision{Verdict: Ask, Why: "the level is none, and no allow pattern covers a redirection"})
	}
}

// effects judges what a command does to files.
func (j *judgement) effects(c *scan.Command, effects []scan.Effect) {
	if len(effects) == 0 {
		return
	}
	t := tally{judgement: j, command: c}
	for _, e := range effects {
		e.Found = e.Found || j.batched
		if j.remote {
			j.remoteEffect(c, e)
			continue
		}
		if e.Op != scan.Read && e.Op != scan.Pack && e.Op != scan.Send && len(j.frames) == 0 {
			j.seen = append(j.seen, e)
		}
		t.effect(e)
	}
	t.conclude()
}

func (t *tally) effect(e scan.Effect) {
	if e.To != "" {
		t.disguises(t.command, e)
	}
	switch e.Op {
	case scan.Read, scan.Pack, scan.Send:
		t.reads(t.command, e)
	case scan.Append, scan.Overwrite, scan.Replace:
		t.write(e, "")
	case scan.Delete:
		t.remove(e)
	case scan.Permit:
		t.permit(e)
	case scan.Copy:
		t.reads(t.command, scan.Effect{Op: scan.Pack, Path: e.Path, Recursive: e.Recursive})
		t.write(scan.Effect{Op: scan.Overwrite, Path: e.To, Found: e.Found, Recursive: e.Recursive}, e.Path)
	case scan.Link:
		t.reads(t.command, scan.Effect{Op: scan.Pack, Path: e.Path, Recursive: true})
		if scan.Known(e.Path) && t.g.isOwn(facts.Resolve(e.Path), false) {
			t.raiseOnce("self.files", e.Path)
		}
		t.write(scan.Effect{Op: scan.Replace, Path: e.To, Found: e.Found, Recursive: true}, "")
	case scan.Move:
		t.move(e)
	}
}

// locate resolves the folder of a path. ok is false if there is nothing to judge yet.
func (t *tally) locate(path string) (entry string, ok bool) {
	if folder, found := strings.CutSuffix(path, "/"+scan.Unknown); found && scan.Known(folder) {
		t.protects(filepath.Join(facts.Resolve(folder), "…"), false)
	}
	if !scan.Known(path) {
		t.undecided(t.command, "a file that it changes is not known yet")
		return "", false
	}
	if facts.IsStream(path) {
		return "", false
	}
	entry = t.paths.Entry(path)
	if t.unsettled && entry != cleanPath(path) && strings.HasSuffix(path, "/") {
		t.undecided(t.command, "an earlier command may change where a link leads")
		return "", false
	}
	return entry, true
}

// write judges a file that is created or changed. source is what is copied or moved there, if anything.
func (t *tally) write(e scan.Effect, source string) {
	entry, ok := t.locate(e.Path)
	if !ok {
		return
	}
	path := entry
	if e.Op != scan.Replace {
		path = facts.Follow(entry)
	}
	if facts.IsDisk(path) {
		t.raise(t.command, "disks.overwrite", path)
	}
	if facts.IsStream(path) || t.g.places().Zone(path) == facts.Device && e.Op != scan.Replace {
		return
	}
	info, err := os.Lstat(path)
	protected := t.protects(path, false) || entry != path && t.protects(entry, false)
	if e.Recursive && err != nil && t.g.holdsOwn(path, false) && t.g.places().Zone(path) != facts.Temp {
		t.raiseOnce("self.files", path)
	}
	// Copying a project brings its lock file along.
	if copied := filepath.Base(source) == filepath.Base(path) && (err != nil || e.Found); !copied {
		t.lockFile(path)
	}
	switch {
	case err != nil:
		t.creates = append(t.creates, path)
	case e.Op == scan.Append && protected:
		t.add(t.command, Decision{Verdict: Allow, Losses: Losses{Changed: []string{path}}})
	case e.Op == scan.Append, !info.Mode().IsRegular() && info.Mode()&os.ModeSymlink == 0:
	case e.Op == scan.Overwrite && info.Size() == 0 && t.g.places().Zone(path) == facts.Home: // as for a lock
	default:
		target := target{path: path, inPlace: e.Op == scan.Overwrite, named: !e.Found || e.Edits, shared: facts.HasOtherNames(info)}
		if e.Op == scan.Replace {
			target.from = source
		}
		t.destroy(target)
	}
}

func (t *tally) remove(e scan.Effect) {
	path, ok := t.locate(e.Path)
	if !ok {
		return
	}
	t.removeMoved(e, path)
	info, err := os.Lstat(path)
	vital := t.g.places().Vital(path)
	if vital != "" && (e.Recursive || e.Found) && (err != nil || info.IsDir() || filepath.Dir(path) == "/") {
		t.raise(t.command, "files.wipe", vital)
		return
	}
	if places := t.g.places(); err != nil && t.thorough && places.Zone(path) != facts.Workspace && !t.g.isThrowaway(path) {
		t.beyond.count(target{moved: true}, path, old) // it may be there on the machine that runs the script
	}
	if err != nil || info.IsDir() && !e.Recursive {
		return
	}
	if facts.GitFolder(path) != "" && strings.HasSuffix(path, ".lock") && !info.IsDir() {
		return // what a git that crashed left behind
	}
	t.protects(path, info.IsDir())
	t.destroy(target{path: path, folder: info.IsDir(), named: !e.Found && !info.IsDir()})
}

func (t *tally) move(e scan.Effect) {
	from, ok := t.locate(e.Path)
	info, err := os.Lstat(from)
	folder := ok && err == nil && info.IsDir()
	t.write(scan.Effect{Op: scan.Replace, Path: e.To, Found: e.Found, Recursive: folder}, from)
	if !ok || err != nil {
		return
	}
	places := t.g.places()
	if scan.Known(e.To) && t.disposable(t.paths.Entry(e.To)) {
		t.remove(scan.Effect{Op: scan.Delete, Path: e.Path, Recursive: true, Found: e.Found})
		return
	}
	t.protects(from, folder)
	if vital := places.Vital(from); vital != "" && folder && from != places.Workspace {
		t.raise(t.command, "files.wipe", vital)
	} else if places.Zone(from) != facts.Workspace || from == places.Workspace {
		t.destroy(target{path: from, folder: folder, moved: true})
	}
}

// disposable reports whether what is put at a path could later be deleted unasked.
func (t *tally) disposable(path string) bool {
	places := t.g.places()
	zone := places.Zone(path)
	if zone == facts.Device || t.g.isDisposable(path) {
		return true
	}
	root := facts.RepositoryAround(filepath.Dir(path))
	if zone != facts.Workspace || !facts.IsOutput(path[len(places.Workspace):]) {
		return false
	}
	return root != "" && facts.Git{Dir: root}.Line("check-ignore", "--", path) != ""
}

// remoteEffect judges by its name alone a file on another machine.
func (j *judgement) remoteEffect(c *scan.Command, e scan.Effect) {
	nowhere := &facts.Map{Home: scan.Unknown}
	path := cleanPath(e.Path)
	if e.Op == scan.Copy || e.Op == scan.Move {
		path = cleanPath(e.To)
	}
	disposable := nowhere.Zone(path) == facts.Temp || nowhere.IsRemade("/"+strings.ReplaceAll(path, scan.Unknown, "x")) ||
		scan.Words("build dist target").Has(filepath.Base(path))
	switch {
	case e.Op == scan.Read && (nowhere.IsCredential(path) || facts.IsProjectSecret(path)):
		j.raise(c, "secrets.print", path)
	case e.Op == scan.Read || e.Op == scan.Pack || e.Op == scan.Send:
	case facts.IsDisk(path):
		j.raise(c, "disks.overwrite", path)
	case nowhere.IsStartup(path):
		j.raise(c, "files.startup", path)
	case (e.Op == scan.Delete || e.Op == scan.Permit && e.Recursive && isDrastic(e.Mode)) && !disposable:
		j.raise(c, "files.remote", path)
	}
}

func cleanPath(path string) string {
	if path == "" {
		return ""
	}
	return filepath.Clean(path)
}

// shortPath writes a path as a person in the workspace would.
func (g *Guard) shortPath(path string) string {
	places := g.places()
	path = cleanPath(path)
	switch {
	case facts.Within(path, places.Workspace) && path != places.Workspace:
		return path[len(places.Workspace)+1:]
	case facts.Within(path, places.Home) && places.Home != "/":
		return "~" + path[len(places.Home):]
	}
	return path
}
