package scan

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Effects lists what the command itself would do to files, apart from its
// redirections. known is false for a program that is not one of the file tools.
func (c *Command) Effects() (effects []Effect, known bool) {
	grammar, read := fileTool(c.Tool())
	if read == nil {
		return nil, false
	}
	grammar.Abbreviations = true
	use := &use{Command: c, Args: grammar.Parse(c.Argv[1:])}
	if !use.Has("--help --version") {
		read(use)
	}
	return use.effects, true
}

// A use is a file tool's command while its effects are gathered.
type use struct {
	*Command
	Args
	effects []Effect
}

func fileTool(name string) (Grammar, func(*use)) {
	const target = "-t --target-directory -S --suffix"
	switch name {
	case "rm":
		return Grammar{}, (*use).rm
	case "unlink", "rmdir":
		return Grammar{}, func(u *use) { u.add(Delete, u.Operands...) }
	case "rimraf", "del-cli", "trash", "trash-put", "srm":
		return Grammar{}, func(u *use) { u.addTrees(Delete, u.Operands...) }
	case "shred":
		return Grammar{Values: "-n --iterations -s --size --random-source"}, (*use).shred
	case "truncate":
		return Grammar{Values: "-s --size -r --reference"}, func(u *use) { u.add(Overwrite, u.Operands...) }
	case "touch":
		return Grammar{Values: "-d --date -r --reference -t"}, (*use).touch
	case "tee", "sponge":
		return Grammar{}, (*use).tee
	case "mv":
		return Grammar{Values: target}, (*use).mv
	case "cp":
		return Grammar{Values: target}, (*use).cp
	case "ln", "link":
		return Grammar{Values: target}, (*use).ln
	case "install":
		return Grammar{Values: target + " -m --mode -o --owner -g --group"}, (*use).install
	case "chmod":
		return Grammar{}, (*use).chmod
	case "chown", "chgrp":
		return Grammar{}, (*use).chown
	case "dd":
		return Grammar{}, (*use).dd
	case "find":
		return Grammar{}, func(u *use) { u.add(Overwrite, ParseFind(u.Command).Outputs...) }
	}
	for _, family := range []func(string) (Grammar, func(*use)){textTool, archiveTool, networkTool} {
		if grammar, read := family(name); read != nil {
			return grammar, read
		}
	}
	return Grammar{}, nil
}

func (u *use) add(op Op, paths ...string) {
	for _, path := range paths {
		if path != "" && (path != "-" || op == Delete) {
			u.effects = append(u.effects, Effect{Op: op, Path: u.Abs(path)})
		}
	}
}

func (u *use) addTrees(op Op, paths ...string) {
	first := len(u.effects)
	u.add(op, paths...)
	for i := first; i < len(u.effects); i++ {
		u.effects[i].Recursive = true
	}
}

// operandsFrom returns the operands after the first n.
func (u *use) operandsFrom(n int) []string { return u.Operands[min(n, len(u.Operands)):] }

func (u *use) rm() {
	if u.Has("-r -R --recursive") {
		u.addTrees(Delete, u.Operands...)
	} else {
		u.add(Delete, u.Operands...)
	}
}

func (u *use) shred() {
	if u.Has("-u --remove") {
		u.add(Delete, u.Operands...)
	}
	u.add(Overwrite, u.Operands...)
}

func (u *use) touch() {
	if !u.Has("-c --no-create") {
		u.add(Append, slices.DeleteFunc(u.Operands, func(file string) bool { return exists(u.Abs(file)) })...)
	}
}

func (u *use) tee() {
	if u.Has("-a --append") {
		u.add(Append, u.Operands...)
	} else {
		u.add(Overwrite, u.Operands...)
	}
}

// transfers pairs each source with its new name, as cp, mv, ln and install do.
func (u *use) transfers(op Op, plainTarget bool) (effects []Effect) {
	sources, folder := u.Operands, u.Value("-t --target-directory")
	if folder == "" {
		if len(sources) < 2 {
			return nil
		}
		last := len(sources) - 1
		sources, folder = sources[:last], sources[last]
		if last == 1 && (plainTarget || u.Has("-T --no-target-directory") || !isFolder(u.Abs(folder))) {
			return []Effect{{Op: op, Path: u.Abs(sources[0]), To: u.Abs(folder)}}
		}
	}
	for _, source := range sources {
		name := filepath.Base(source)
		if u.Has("--parents") {
			name = source
		}
		effects = append(effects, Effect{Op: op, Path: u.Abs(source), To: u.Abs(folder) + "/" + name})
	}
	return effects
}

func isFolder(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

// keepsTarget reports whether an option makes a transfer pass over its existing target.
func (u *use) keepsTarget(e Effect) bool {
	return (u.Has("-n --no-clobber") || u.Value("--update") == "none") && exists(e.To)
}

func (u *use) mv() {
	u.effects = slices.DeleteFunc(u.transfers(Move, false), u.keepsTarget)
}

func (u *use) cp() {
	for _, e := range u.transfers(Copy, false) {
		if u.Has("-r -R --recursive -a --archive") && isFolder(e.Path) {
			u.copyTree(e, u.keepsTarget)
		} else if !u.keepsTarget(e) {
			u.effects = append(u.effects, e)
		}
	}
}

// copyTree adds a folder's copy, file by file wherever it meets an existing folder.
func (u *use) copyTree(e Effect, skip func(Effect) bool) {
	if !isFolder(e.Path) || !isFolder(e.To) {
		if !skip(e) {
			e.Recursive = isFolder(e.Path)
			u.effects = append(u.effects, e)
		}
		return
	}
	entries, _ := os.ReadDir(e.Path) // what cannot be read is not copied
	for _, entry := range entries {
		child := Effect{Op: Copy, Path: e.Path + "/" + entry.Name(), To: e.To + "/" + entry.Name(), Found: true}
		if entry.IsDir() {
			u.copyTree(child, skip)
		} else if !skip(child) {
			u.effects = append(u.effects, child)
		}
	}
}

func (u *use) install() {
	if !u.Has("-d --directory") {
		u.effects = u.transfers(Copy, false)
	}
}

func (u *use) ln() {
	if len(u.Operands) == 1 && !u.Has("-t --target-directory") {
		u.Operands = append(u.Operands, ".")
	}
	isLink := false
	if u.Has("-n --no-dereference") && len(u.Operands) == 2 {
		_, err := os.Readlink(u.Abs(u.Operands[1]))
		isLink = err == nil
	}
	for i, e := range u.transfers(Link, isLink) {
		if source := u.Operands[i]; u.Has("-s --symbolic") && !u.Has("-r --relative") && !filepath.IsAbs(source) {
			e.Path = filepath.Dir(e.To) + "/" + source
		}
		if u.Has("-f --force") || !exists(e.To) {
			u.effects = append(u.effects, e)
		}
	}
}

func (u *use) chmod() {
	// A mode such as -w looks like an option.
	i := slices.IndexFunc(u.Argv[1:], func(word string) bool {
		return len(word) > 1 && word[0] == '-' && strings.Contains("rwxXst", word[1:2])
	})
	switch {
	case i >= 0:
		u.permit(u.Argv[1+i], u.Operands)
	case u.Has("--reference"):
		u.permit(Unknown, u.Operands)
	default:
		u.permit(cmp.Or(u.Operand(0), Unknown), u.operandsFrom(1))
	}
}

func (u *use) chown() {
	if u.Has("--reference") {
		u.permit("", u.Operands)
	} else {
		u.permit("", u.operandsFrom(1))
	}
}

func (u *use) permit(mode string, paths []string) {
	for _, path := range paths {
		u.effects = append(u.effects, Effect{Op: Permit, Path: u.Abs(path), Mode: mode, Recursive: u.Has("-R --recursive")})
	}
}

func (u *use) dd() {
	var from, to string
	for _, operand := range u.Operands {
		if path, ok := strings.CutPrefix(operand, "if="); ok {
			from = path
		} else if path, ok := strings.CutPrefix(operand, "of="); ok {
			to = path
		}
	}
	u.filter([]string{from}, to)
}

// filter adds a tool that reads files into an output file, or else prints them.
func (u *use) filter(inputs []string, output string) {
	if output == "" || output == "-" || output == "/dev/stdout" || output == "/dev/stderr" || output == "/dev/tty" {
		u.add(Read, inputs...)
		return
	}
	u.add(Pack, inputs...)
	u.add(Overwrite, output)
}
