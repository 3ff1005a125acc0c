package rules

import (
	"bytes"
	"embed"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/pelletier/go-toml/v2"
)

//go:embed families presets
var data embed.FS

// A file is an embedded set of rules that may not have been decoded.
type file struct {
	name     string
	programs string // the text of its list of programs
	set      func() *Set
}

var (
	families = sync.OnceValue(func() []file { return index(data, "families") })
	presets  = sync.OnceValue(func() []file { return index(data, "presets") })
)

// index reads no further than each file's list of programs, so that a command
// pays only for the rules about its own tool.
func index(data fs.FS, folder string) (files []file) {
	entries, _ := fs.ReadDir(data, folder) // embedded, so it cannot fail
	head := make([]byte, 2048)
	for _, entry := range entries {
		name := path.Join(folder, entry.Name())
		f, _ := data.Open(name)
		n, _ := f.Read(head)
		_, list, _ := bytes.Cut(head[:n], []byte("programs = ["))
		list, _, _ = bytes.Cut(list, []byte("]"))
		files = append(files, file{
			name:     strings.TrimSuffix(entry.Name(), ".toml"),
			programs: string(list),
			set:      sync.OnceValue(func() *Set { return decode(data, name) }),
		})
	}
	return files
}

func decode(data fs.FS, name string) *Set {
	f, _ := data.Open(name)
	set := &Set{Name: strings.TrimSuffix(path.Base(name), ".toml")}
	if err := toml.NewDecoder(f).DisallowUnknownFields().Decode(set); err != nil {
		panic(fmt.Sprintf("%s: %v", name, err)) // the tests decode every file
	}
	return set
}

// covers reports whether a program is in the file's list, by name or by a glob such as "mkfs.*".
func (f file) covers(program string) bool {
	if !strings.Contains(f.programs, "*") {
		return strings.Contains(f.programs, `"`+program+`"`)
	}
	quoted := false
	for part := range strings.SplitSeq(f.programs, `"`) {
		if quoted && Glob(part, program) {
			return true
		}
		quoted = !quoted
	}
	return false
}

var byProgram sync.Map // what For has found

// For returns the families that cover a program.
func For(program string) (sets []*Set) {
	if known, ok := byProgram.Load(program); ok {
		return known.([]*Set)
	}
	for _, f := range families() {
		if f.covers(program) {
			sets = append(sets, f.set())
		}
	}
	byProgram.Store(program, slices.Clip(sets))
	return slices.Clip(sets)
}

// Families returns all the default rules.
func Families() (sets []*Set) {
	for _, f := range families() {
		sets = append(sets, f.set())
	}
	return sets
}

// PresetNames lists the presets.
func PresetNames() (names []string) {
	for _, f := range presets() {
		names = append(names, f.name)
	}
	return names
}

// Preset returns a preset's rules, or nil if there is no such preset.
func Preset(name string) *Set {
	if i := slices.IndexFunc(presets(), func(f file) bool { return f.name == name }); i >= 0 {
		return presets()[i].set()
	}
	return nil
}

// ByID returns a default or preset rule, or nil. An id usually begins with its
// file's name, and then no other file is decoded.
func ByID(id string) *Rule {
	for _, own := range []bool{true, false} {
		for _, f := range slices.Concat(families(), presets()) {
			if strings.HasPrefix(id, f.name+".") != own {
				continue
			}
			set := f.set()
			if i := slices.IndexFunc(set.Rules, func(r Rule) bool { return r.ID == id }); i >= 0 {
				return &set.Rules[i]
			}
		}
	}
	return nil
}
