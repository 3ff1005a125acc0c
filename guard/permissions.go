package guard

import (
	"os"
	"slices"
	"strconv"
	"strings"

	"gshell/guard/facts"
	"gshell/scan"
)

// permit judges a change of mode or owner, which undo cannot take back.
func (t *tally) permit(e scan.Effect) {
	entry, ok := t.locate(e.Path)
	if !ok {
		return
	}
	path, places := facts.Follow(entry), t.g.places()
	info, err := os.Lstat(path)
	recursive := (e.Recursive || e.Found) && (err != nil || info.IsDir())
	drastic, zone := isDrastic(e.Mode) || recursive && closesFolders(e.Mode), places.Zone(path)
	switch vital := places.Vital(path); {
	case vital != "" && recursive && e.Recursive && path != places.Workspace:
		t.raise(t.command, "files.wipe-permissions", vital)
	case t.g.isOwn(path, true) || (drastic || recursive) && zone != facts.Workspace && t.g.holdsOwn(path, true) && zone != facts.Temp:
		t.raiseOnce("self.files", path)
	case err != nil || t.g.isThrowaway(path):
	case places.IsCredential(path) && !drastic && !opensUp(e.Mode):
	case zone == facts.Workspace && drastic && (recursive || e.Found || facts.GitFolder(path) != ""),
		zone != facts.Workspace && (drastic || recursive || e.Found || e.Mode == "" || places.IsCredential(path) ||
			zone == facts.System && !strings.HasSuffix(e.Mode, "+x")):
		t.raiseOnce("files.permissions", path)
	}
}

// isDrastic reports whether a mode lets anyone write, or keeps the owner from reading.
func isDrastic(mode string) bool {
	if bits, err := strconv.ParseUint(mode, 8, 32); err == nil {
		return bits&0o002 != 0 || bits&0o400 == 0
	}
	return anyClause(mode, "oa", "+=", "w") || anyClause(mode, "ua", "-", "r") || strings.HasPrefix(mode, "-r") || mode == "a=" || mode == "u="
}

// closesFolders reports whether a mode, given to a folder, keeps its owner out.
func closesFolders(mode string) bool {
	bits, err := strconv.ParseUint(mode, 8, 32)
	return err == nil && bits&0o100 == 0 || !strings.Contains(mode, "X") && (mode == "-x" || anyClause(mode, "ua", "-", "x"))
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
