package guard

import (
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"gshell/guard/facts"
	"gshell/guard/rules"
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
		op := scan.Append
		if w.Truncate {
			op = scan.Overwrite
		}
		effects = append(effects, scan.Effect{Op: op, Path: w.Path})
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
	t := tally{judgement: j, command: c}
	for _, e := range effects {
		e.Found = e.Found || j.batched
		if e.Op == scan.Delete && len(j.frames) > 0 && j.presetsApply() && c.Tool() != "rm" && slices.Contains(j.g.settings.Presets, "strict") {
			j.raise(c, "strict.script-delete", j.g.shortPath(e.Path))
		}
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
			t.raise(t.command, "self.files", t.g.shortPath(e.Path))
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
		t.raise(t.command, "self.files", t.g.shortPath(path))
	}
	if copied := err != nil && filepath.Base(source) == filepath.Base(path); !copied && !e.Found || !copied && source == "" {
		t.lockFile(path)
	}
	switch {
	case err != nil:
		t.creates = append(t.creates, path)
	case e.Op == scan.Append && protected:
		t.add(t.command, Decision{Verdict: Allow, Losses: Losses{Changed: []string{path}}})
	case e.Op == scan.Append, !info.Mode().IsRegular() && info.Mode()&os.ModeSymlink == 0:
	default:
		target := target{path: path, inPlace: e.Op == scan.Overwrite, named: !e.Found}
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
	if zone == facts.Temp || zone == facts.Device || places.IsRemade(path) {
		return true
	}
	root := facts.RepositoryAround(filepath.Dir(path))
	if zone != facts.Workspace || !facts.IsOutput(path[len(places.Workspace):]) {
		return false
	}
	return root != "" && facts.Git{Dir: root}.Line("check-ignore", "--", path) != ""
}

// protects raises the rules for files that matter whatever their state in git.
func (t *tally) protects(path string, folder bool) bool {
	places, id := t.g.places(), ""
	switch repository := facts.GitFolder(path); {
	case t.g.isOwn(path, true) || folder && t.g.holdsOwn(path, true):
		id = "self.files"
	case places.IsStartup(path) && t.g.ageOf(path) != thisLine:
		id = "files.startup"
	case places.IsCredential(path) && places.Zone(path) != facts.Workspace && t.g.ageOf(path) != thisLine:
		id = "secrets.write"
	case repository != "" && facts.Exists(repository) && !t.g.isThrowaway(repository):
		id = "files.git-internals"
	default:
		return false
	}
	if !slices.ContainsFunc(t.found, func(d Decision) bool { return d.Rule == id && d.Verdict != Allow }) {
		t.raise(t.command, id, t.g.shortPath(path))
	}
	return true
}

// isThrowaway reports whether a folder is in a temp folder or a cache, or was made by this line.
func (g *Guard) isThrowaway(path string) bool {
	places := g.places()
	return places.Zone(path) == facts.Temp || places.IsRemade(path) || g.ageOf(path) == thisLine
}

// isOwn reports whether a path is among gshell's settings, state or wiring.
func (g *Guard) isOwn(path string, throughLinks bool) bool {
	return slices.ContainsFunc(g.own(), func(own string) bool {
		// Resolving them all for every write would be slow. One that is linked elsewhere keeps its name there.
		return facts.Within(path, own) ||
			throughLinks && strings.Contains(path+"/", "/"+filepath.Base(own)+"/") && facts.Within(path, facts.Resolve(own))
	})
}

// holdsOwn reports whether gshell's files are in a folder, or with present false could be.
func (g *Guard) holdsOwn(folder string, present bool) bool {
	return slices.ContainsFunc(g.own(), func(own string) bool { return facts.Within(own, folder) && (!present || facts.Exists(own)) })
}

func (t *tally) lockFile(path string) {
	tool, folder := facts.LockFileTool(filepath.Base(path)), filepath.Dir(path)
	if tool == "" || !facts.Exists(folder) || t.g.isThrowaway(folder) {
		return
	}
	rule := *rules.ByID("files.lock-file")
	rule.Instead = tool
	t.raiseRule(t.command, &rule, finding{detail: t.g.shortPath(path)})
}

func (t *tally) permit(e scan.Effect) {
	entry, ok := t.locate(e.Path)
	if !ok {
		return
	}
	path, places := facts.Follow(entry), t.g.places()
	info, err := os.Lstat(path)
	recursive := (e.Recursive || e.Found) && (err != nil || info.IsDir())
	drastic, zone := isDrastic(e.Mode), places.Zone(path)
	switch vital := places.Vital(path); {
	case vital != "" && recursive && e.Recursive && path != places.Workspace:
		t.raise(t.command, "files.wipe-permissions", vital)
	case t.g.isOwn(path, true) || (drastic || recursive) && zone != facts.Workspace && t.g.holdsOwn(path, true) && zone != facts.Temp:
		t.raise(t.command, "self.files", t.g.shortPath(path))
	case err != nil || t.g.isThrowaway(path):
	case places.IsCredential(path) && !drastic && !opensUp(e.Mode):
	case zone == facts.Workspace && drastic && (recursive || e.Found || facts.GitFolder(path) != ""),
		zone != facts.Workspace && (drastic || recursive || e.Found || e.Mode == "" || places.IsCredential(path) ||
			zone == facts.System && !strings.HasSuffix(e.Mode, "+x")):
		t.raise(t.command, "files.permissions", t.g.shortPath(path))
	}
}

// isDrastic reports whether a mode lets anyone write, or keeps the owner from reading.
func isDrastic(mode string) bool {
	if bits, err := strconv.ParseUint(mode, 8, 32); err == nil {
		return bits&0o002 != 0 || bits&0o400 == 0
	}
	return anyClause(mode, "oa", "+=", "w") || anyClause(mode, "ua", "-", "r") || strings.HasPrefix(mode, "-r") || mode == "a=" || mode == "u="
}

// opensUp reports whether a mode lets others read.
func opensUp(mode string) bool {
	if bits, err := strconv.ParseUint(mode, 8, 32); err == nil {
		return bits&0o044 != 0
	}
	return mode == "" || anyClause(mode, "goa", "+=", "r") || strings.HasPrefix(mode, "+r")
}

// anyClause reports whether a symbolic mode applies one of the operators to a right, for one of who.
func anyClause(mode, who, operators, right string) bool {
	return slices.ContainsFunc(strings.Split(mode, ","), func(clause string) bool {
		i := strings.IndexAny(clause, operators)
		return i >= 0 && strings.ContainsAny(clause[:i], who) && strings.Contains(clause[i:], right)
	})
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

// find judges what find's actions do to the files that it would find.
func (j *judgement) find(c *scan.Command) {
	search := scan.ParseFind(c)
	in := j.beside()
	in.batched = true
	for _, action := range search.Actions {
		changes := func(c *scan.Command) bool {
			effects, _ := c.Effects()
			return slices.ContainsFunc(effects, func(e scan.Effect) bool { return e.Op != scan.Read && e.Op != scan.Pack })
		}
		harmless := !slices.ContainsFunc(search.Roots, func(root string) bool {
			return !scan.Known(c.Abs(root)) || j.remote || !j.g.isThrowaway(facts.Resolve(c.Abs(root))) || j.g.places().Vital(facts.Resolve(c.Abs(root))) != ""
		})
		if harmless || !anyLayer(search.On(action, search.Roots[0]), changes) {
			continue
		}
		var effects []scan.Effect
		files, whole := in.foundBy(c, search, action)
		for _, file := range files {
			anyLayer(search.On(action, file), func(c *scan.Command) bool {
				own, _ := c.Effects()
				for _, e := range own {
					e.Recursive = e.Recursive || whole
					effects = append(effects, e)
				}
				return false
			})
		}
		in.effects(c, effects)
	}
}

// foundBy lists the files that an action would be given. Where they cannot be
// listed it returns the roots, to be taken whole.
func (j *judgement) foundBy(c *scan.Command, search *scan.Find, action scan.FindAction) (files []string, whole bool) {
	args, exact := search.Search(action)
	switch {
	case j.remote:
		return search.Roots, true
	case !scan.Known(c.Dir+strings.Join(args, "")) || j.unsettled || !exact && !action.Deletes():
		j.undecided(c, "the files that it finds are not known yet")
		return nil, false
	case !facts.Exists(c.Dir):
		return nil, false
	}
	files, err := facts.Find(c.Dir, args)
	if err != nil {
		return search.Roots, true
	}
	return files, false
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
