package guard

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"gshell/audit"
	"gshell/guard/approval"
	"gshell/guard/facts"
	"gshell/guard/session"
	"gshell/scan"
)

// granted reports whether a grant covers the action, and uses up one that was given for one run.
func (g *Guard) granted(a *Action, d *Decision) bool {
	if g.covered(a, d) {
		return true
	}
	key := g.grantKey(a, d)
	if g.standing(a, d, key) || !d.Catastrophe && approvals().Granted(key, !a.Ahead) {
		g.approve(a, d, key)
		return true
	}
	return false
}

// standing reports whether something that is never used up lets the action run:
// an allowance, or a switch that has changed since the line began.
func (g *Guard) standing(a *Action, d *Decision, key string) bool {
	if _, approved := g.asking.programs.Load(key); approved {
		return true
	}
	w, err := g.session.Switches()
	switch {
	case err != nil || d.Risk == Blocked:
		return false
	case w.Allows(key), w.Enabled != nil && !*w.Enabled:
		return true
	case d.ordinary() && w.Level != "" && w.Level != g.current().level && verdictAt(w.Level, d.Risk) == Allow:
		return true
	}
	return len(w.Allowed) > 0 && !d.Listed && a.Effects == nil && len(a.fileWrites()) == 0 && w.Allows(Allowance(a.Argv).Key)
}

// Allowance is what lets a command run for a whole session, in any folder.
func Allowance(argv []string) session.Allowance {
	return session.Allowance{Key: hashOf(argv...), Command: audit.CommandLine(audit.MaskArgs(argv))}
}

func hashOf(words ...string) string {
	sum := sha256.Sum256(fmt.Appendf(nil, "%q", words))
	return hex.EncodeToString(sum[:])
}

func (a *Action) fileWrites() []scan.Write {
	return slices.DeleteFunc(slices.Clone(a.Writes), func(w scan.Write) bool { return facts.IsStream(w.Path) })
}

// grantKey binds a grant to an action and to the reason that the person was given.
func (g *Guard) grantKey(a *Action, d *Decision) string {
	words := []string{g.hash(a), d.Rule}
	for _, frame := range d.Origin {
		if frame.File != "" {
			words = append(words, contentHash(a.Abs(frame.File)))
		}
	}
	return hashOf(words...)
}

// hash identifies an action by its arguments, folder, redirections and input,
// and the content of the scripts that it runs.
func (g *Guard) hash(a *Action) string {
	input := a.Stdin()
	words := []string{hashOf(a.Argv...), a.Dir, a.Edit, fmt.Sprintf("%#v", a.fileWrites()), input.Text, fmt.Sprintf("%q", input.Writers)}
	for _, file := range input.Files {
		if !facts.IsStream(file) {
			words = append(words, contentHash(file))
		}
	}
	for _, c := range commandsIn(&a.Command) {
		if p, ok := c.Program(); ok && p.File != "" {
			words = append(words, contentHash(p.File))
		}
	}
	for _, e := range a.Effects {
		if a.Actor == Descendant {
			// A second try may come to another file first.
			words = append(words, g.areaOf(e.Path))
		} else {
			words = append(words, string(e.Op), e.Path, e.To)
		}
	}
	return hashOf(words...)
}

// contentHash stands for a file by its bytes, or by its time where reading is too slow or would consume it.
func contentHash(path string) string {
	const readUpTo = 64 << 20
	info, err := os.Stat(path)
	if err != nil || !info.Mode().IsRegular() {
		return ""
	}
	if file, err := os.Open(path); err == nil {
		defer file.Close()
		if sum := sha256.New(); info.Size() <= readUpTo {
			if _, err := io.Copy(sum, file); err == nil {
				return hex.EncodeToString(sum.Sum(nil))
			}
		}
	}
	return fmt.Sprint(info.Size(), info.ModTime().UnixNano())
}

// commandsIn lists a command and those that it is seen to start.
func commandsIn(c *scan.Command) []*scan.Command {
	const most = 4 * maxDepth
	var all []*scan.Command
	for queue := []*scan.Command{c}; len(queue) > 0 && len(all) < most; queue = queue[1:] {
		if next := queue[0]; next != nil && len(next.Argv) > 0 {
			all = append(all, next)
			for _, launch := range next.Launches() {
				queue = append(queue, launch.Command)
			}
		}
	}
	return all
}

// areaOf is how far the approval of a program's file operation reaches: what
// holds the path at the top of the workspace or the home, or else its folder.
func (g *Guard) areaOf(path string) string {
	places := g.places()
	for _, root := range []string{places.Workspace, places.Home} {
		if rest, ok := strings.CutPrefix(path, root+"/"); ok && root != "" {
			top, _, _ := strings.Cut(rest, "/")
			return root + "/" + top
		}
	}
	return filepath.Dir(path)
}

// approve makes a yes hold for the rest of the action.
func (g *Guard) approve(a *Action, d *Decision, key string) {
	if a.Actor == Descendant && a.Effects != nil {
		g.asking.programs.Store(key, true)
	} else {
		g.cover(a, d)
	}
}

// cover lets an approved command's children do what was approved.
func (g *Guard) cover(a *Action, d *Decision) {
	if a.Effects != nil || len(a.Argv) == 0 {
		return
	}
	c := approval.Cover{Action: g.hash(a), Rule: d.Rule, Commands: []string{commandHash(d.Command)}}
	for _, command := range commandsIn(&a.Command) {
		c.Commands = append(c.Commands, commandHash(command.Argv))
	}
	for _, path := range harmed(d.Losses, d.Effects) {
		c.Paths = append(c.Paths, hashOf(path))
	}
	d.Cover, _ = approvals().Extend(c) // without it the children are asked about
}

// covered reports whether the action does what a command above it was allowed to.
func (g *Guard) covered(a *Action, d *Decision) bool {
	if a.Cover == "" {
		return false
	}
	c, err := approvals().Cover(a.Cover)
	if err != nil {
		return false
	}
	approved := make(map[string]bool, len(c.Paths))
	for _, hash := range c.Paths {
		approved[hash] = true
	}
	beyond := func(path string) bool {
		for ; path != filepath.Dir(path); path = filepath.Dir(path) {
			if approved[hashOf(path)] {
				return false
			}
		}
		return true
	}
	var covered bool
	switch paths := harmed(d.Losses, a.Effects); {
	case a.Effects == nil && len(a.fileWrites()) == 0 && slices.Contains(c.Commands, commandHash(a.Argv)):
		covered = d.Rule == c.Rule || d.Listed
	case !d.ordinary():
	case len(paths) > 0:
		covered = !slices.ContainsFunc(paths, beyond)
	default:
		covered = d.Rule != "" && d.Rule == c.Rule && d.Losses.Empty()
	}
	if covered {
		d.CoveredBy = c.Action
	}
	return covered
}

// commandHash is the same however the program was found.
func commandHash(argv []string) string {
	if len(argv) == 0 {
		return ""
	}
	return hashOf(filepath.Base(argv[0]), hashOf(argv[1:]...))
}

func harmed(losses Losses, effects []scan.Effect) []string {
	paths := slices.Concat(losses.Removed, losses.Changed)
	for _, e := range effects {
		if e.Op != scan.Read {
			paths = append(paths, e.Path)
		}
	}
	return paths
}
