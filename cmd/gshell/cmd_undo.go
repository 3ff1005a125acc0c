package main

import (
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"gshell/audit"
	"gshell/guard"
	"gshell/guard/undo"
)

func init() { register("undo", undoCommand) }

// itemsShown is how many of a line's losses are named, unless it is asked for by its id.
const itemsShown = 10

func undoCommand() *cobra.Command {
	var list, all bool
	cmd := &cobra.Command{
		Use:   "undo [ID] [PATH...]",
		Short: "Restore what a command line deleted or overwrote",
		Long: `Restore what the last command line in this workspace lost. Run again, it goes one
line further back. An ID picks a line; a PATH picks the latest saved version of a
file, or of the files in a folder. Whatever is in the way is saved first.`,
		RunE: func(cmd *cobra.Command, args []string) error {
			u, err := openUndoer(cmd.OutOrStdout())
			if err != nil {
				return err
			}
			if err := u.choose(args, all); err != nil {
				return err
			}
			if list {
				u.list()
				return nil
			}
			return u.restore()
		},
	}
	cmd.Flags().BoolVarP(&list, "list", "l", false, "show what is kept, and restore nothing")
	cmd.Flags().BoolVarP(&all, "all", "a", false, "consider the lines of every workspace")
	return cmd
}

type undoer struct {
	out   io.Writer
	store undo.Store
	guard *guard.Guard
	dir   string

	entries []undo.Entry // the candidates, latest first
	byID    bool
	paths   []string
}

func openUndoer(out io.Writer) (*undoer, error) {
	g, err := openGuard()
	if err != nil {
		return nil, err
	}
	u := &undoer{out: out, guard: g, store: guard.UndoStore(g.Settings().Undo), dir: physicalDir()}
	u.entries, err = u.store.List()
	return u, err
}

// choose narrows the candidates to those that the arguments mean.
func (u *undoer) choose(args []string, all bool) error {
	if len(args) > 0 {
		if i := slices.IndexFunc(u.entries, func(e undo.Entry) bool { return e.ID == args[0] }); i >= 0 {
			u.entries, u.byID, args = u.entries[i:i+1], true, args[1:]
		}
	}
	for _, arg := range args {
		paths := u.spellings(arg)
		if !slices.ContainsFunc(u.entries, func(e undo.Entry) bool { return len(e.Below(paths...)) > 0 }) {
			return fmt.Errorf("nothing is saved under the id or path %s; see gshell undo --list", audit.CommandLine([]string{arg}))
		}
		u.paths = append(u.paths, paths...)
	}
	u.entries = slices.DeleteFunc(u.entries, func(e undo.Entry) bool {
		if u.paths != nil {
			return len(u.items(e)) == 0
		}
		return !all && !u.byID && string(e.Workspace) != u.guard.Session().Workspace && !e.Surrounds(u.dir)
	})
	return nil
}

// spellings returns the names under which a path may have been saved: as a link, or as what it leads to.
func (u *undoer) spellings(arg string) []string {
	path := filepath.Clean(arg)
	if !filepath.IsAbs(path) {
		path = filepath.Join(u.dir, path)
	}
	paths := []string{path}
	for dir := path; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if resolved, err := filepath.EvalSymlinks(dir); err == nil {
			paths = append(paths, filepath.Join(resolved, path[len(dir):]))
		}
	}
	return paths
}

func (u *undoer) items(e undo.Entry) []undo.Item {
	if u.paths == nil {
		return e.Items
	}
	return e.Below(u.paths...)
}

func (u *undoer) list() {
	if len(u.entries) == 0 {
		fmt.Fprintln(u.out, "Nothing is saved for this workspace.")
	}
	for _, e := range u.entries {
		state := ""
		if e.Restored {
			state = " (restored)"
		}
		fmt.Fprintf(u.out, "%s  %s  %s%s\n", e.ID, e.Time().Local().Format(time.DateTime), audit.Printable(string(e.Command)), state)
		u.print("    ", u.items(e))
	}
}

func (u *undoer) print(prefix string, items []undo.Item) {
	named := map[undo.Text]bool{}
	items = slices.DeleteFunc(slices.Clone(items), func(item undo.Item) bool {
		again := named[item.Path] && item.Ref == "" && item.From == ""
		named[item.Path] = true
		return again
	})
	for i, item := range items {
		if i == itemsShown && !u.byID {
			fmt.Fprintf(u.out, "%s%d more\n", prefix, len(items)-i)
			return
		}
		text := u.short(item.Path)
		switch {
		case item.Ref != "":
			text = fmt.Sprintf("%s at %.10s (%s)", strings.TrimPrefix(string(item.Ref), "refs/"), item.Commit, item.Subject)
		case item.Mode.IsDir():
			text += "/"
		case item.From != "":
			text += fmt.Sprintf(" (replaced by %s)", u.short(item.From))
		}
		fmt.Fprintln(u.out, prefix+audit.Printable(text))
	}
}

func (u *undoer) short(path undo.Text) string { return strings.TrimPrefix(string(path), u.dir+"/") }

func (u *undoer) restore() error {
	if !u.byID {
		// An undo is taken back only on request, or a second one would just cancel the first.
		u.entries = slices.DeleteFunc(u.entries, func(e undo.Entry) bool { return e.Undoes != "" || e.Restored && u.paths == nil })
	}
	done := map[undo.Text]bool{}
	for _, e := range u.entries {
		items := slices.DeleteFunc(slices.Clone(u.items(e)), func(item undo.Item) bool { return done[item.Path] })
		if !e.Differs(items) {
			continue
		}
		if u.guard.RestoresOwn(items) { // older settings may be looser
			if err := refuseInsideAgent("gshell undo " + e.ID); err != nil {
				return err
			}
		}
		result, err := u.store.Restore(e, items)
		u.print("restored ", result.Restored)
		if result.Replaced != "" {
			fmt.Fprintf(u.out, "What this replaced is saved: gshell undo %s\n", result.Replaced)
		}
		if err != nil {
			return errors.New(strings.ReplaceAll(audit.Printable(err.Error()), `\ncannot restore`, "\ngshell: cannot restore"))
		}
		if u.paths == nil {
			return nil
		}
		for _, item := range items {
			done[item.Path] = true
		}
	}
	if len(done) > 0 {
		return nil
	}
	fmt.Fprintln(u.out, "Nothing to undo: no saved file differs from what is there now.")
	return exitStatus(1)
}
