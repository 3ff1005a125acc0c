package script

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// The builtins that list folders. Their results count as known only in an eager reading.

// listing is the names in a folder that fit a pattern, each as wrap makes it. A leading **/ takes in the folders below.
func (e *evaluator) listing(folder, pattern string, wrap func(name string) value) value {
	pattern, deep := strings.CutPrefix(pattern, "**/")
	if hasHole(pattern) || strings.Contains(pattern, "/") {
		return value{}
	}
	var items []value
	e.folders(folder, deep, func(below string, entries []os.DirEntry) {
		for _, entry := range entries {
			if fits, _ := filepath.Match(pattern, entry.Name()); fits {
				items = append(items, wrap(filepath.Join(below, entry.Name())))
			}
		}
	})
	return listIfAny(items)
}

// listIfAny leaves an empty folder unknown, since the script may yet fill it.
func listIfAny(items []value) value {
	if items == nil {
		return value{}
	}
	return list(items)
}

// folders visits a folder, and if deep is set those below it, for as long as there are steps left.
func (e *evaluator) folders(top string, deep bool, visit func(below string, entries []os.DirEntry)) {
	const cost = 1000 // in steps
	for queue := []string{""}; len(queue) > 0; queue = queue[1:] {
		if e.steps += cost; !e.Eager || e.steps > maxSteps/2 && queue[0] != "" || e.steps > maxSteps {
			return
		}
		entries, err := os.ReadDir(filepath.Join(e.absolute(top), queue[0]))
		if err != nil {
			continue
		}
		visit(queue[0], entries)
		for _, entry := range entries {
			if deep && entry.IsDir() {
				queue = append(queue, filepath.Join(queue[0], entry.Name()))
			}
		}
	}
}

func listFolder(e *evaluator, c *call) value { return e.listing(c.first(), "*", text) }

// glob expands a pattern in the last part of a path. Like a shell, it passes over hidden files.
func glob(e *evaluator, c *call) value {
	folder, pattern := filepath.Split(c.first())
	found := e.listing(folder, pattern, func(name string) value { return text(folder + name) })
	if found.kind != listValue || strings.HasPrefix(pattern, ".") {
		return found
	}
	return list(slices.DeleteFunc(found.elements(), func(v value) bool { return strings.HasPrefix(v.text, folder+".") }))
}

// walk is os.walk. A script may prune the walk as it goes, so only the top folder is certain to be visited.
func walk(e *evaluator, c *call) value {
	top := c.arg(0, "top").String()
	var items []value
	e.folders(top, false, func(_ string, entries []os.DirEntry) {
		var files []string
		for _, entry := range entries {
			if !entry.IsDir() {
				files = append(files, entry.Name())
			}
		}
		items = []value{list([]value{text(top), {}, texts(files)}), {kind: restValue}}
	})
	return listIfAny(items)
}
