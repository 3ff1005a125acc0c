package guard

import (
	"slices"
	"strings"

	"gshell/guard/facts"
	"gshell/scan"
)

// find judges what find's actions do to all the files that it would find.
// One at a time, each deletion would look small.
func (j *judgement) find(c *scan.Command) {
	search := scan.ParseFind(c)
	lasting := func(root string) bool {
		if j.remote || !scan.Known(c.Abs(root)) {
			return true
		}
		path := facts.Resolve(c.Abs(root))
		places := j.g.places()
		return !j.g.isDisposable(path) || facts.Within(places.Workspace, path) || facts.Within(places.Home, path)
	}
	changes := func(e scan.Effect) bool { return e.Op != scan.Read && e.Op != scan.Pack }
	for _, action := range search.Actions {
		sample := search.On(action, search.Roots[0])
		if !slices.ContainsFunc(wrappedEffects(sample), changes) || action.Deletes() && !slices.ContainsFunc(search.Roots, lasting) {
			continue
		}
		files, whole := j.foundBy(c, search, action)
		var effects []scan.Effect
		for _, file := range files {
			for _, e := range wrappedEffects(search.On(action, file)) {
				e.Recursive, e.Found = e.Recursive || whole, true
				effects = append(effects, e)
			}
		}
		j.effects(c, effects)
		if len(files) > 0 && !whole && len(sample.Launches()) == 0 && j.line.plain {
			j.listed = append(j.listed, j.offset+action.Index())
		}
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

// wrappedEffects lists the effects of a command and of those that it wraps on this machine.
func wrappedEffects(c *scan.Command) (effects []scan.Effect) {
	anyLayer(c, func(layer *scan.Command) bool {
		own, _ := layer.Effects()
		effects = append(effects, own...)
		return false
	})
	return effects
}
