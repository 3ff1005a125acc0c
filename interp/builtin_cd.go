package interp

import (
	"cmp"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/sys/unix"
)

func init() {
	define("cd", cd)
	define("pwd", pwd)
}

// A folder is a shell's working folder. Only the main shell moves the process.
type folder struct {
	logical  string // as cd was told, with its links
	physical string
	current  bool     // it is the process's, so that relative names survive its being renamed
	stack    []string // of pushd, without the working folder
}

func (sh *Shell) dir() string {
	if sh.folder.current {
		if physical, err := unix.Getwd(); err == nil {
			sh.folder.physical = physical
		}
	}
	return cmp.Or(sh.folder.physical, sh.folder.logical, "/")
}

func (sh *Shell) initFolder() {
	physical, err := unix.Getwd()
	given := sh.value("PWD")
	sh.folder.physical, sh.folder.logical = physical, physical
	if err != nil {
		sh.printError("shell-init: error retrieving current directory: getcwd: cannot access parent directories: " + describe(err) + "\n")
		sh.folder.logical = given
	} else if given != physical && filepath.IsAbs(given) && sameFile(given, physical) {
		sh.folder.logical = filepath.Clean(given)
	}
}

func sameFile(a, b string) bool {
	infoA, errA := os.Stat(a)
	infoB, errB := os.Stat(b)
	return errA == nil && errB == nil && os.SameFile(infoA, infoB)
}

// followsLinks reports whether the last of -L and -P, or else set -P, asks for physical paths.
func (sh *Shell) followsLinks(flags flagSet) bool {
	physical := sh.is(optPhysical)
	for _, f := range flags {
		physical = f.letter == 'P' || physical && f.letter != 'L'
	}
	return physical
}

func cd(sh *Shell, args []string) int {
	flags, args, ok := sh.flags(args, "LPe")
	if !ok {
		return 2
	}
	var target string
	switch {
	case len(args) > 1:
		return sh.fail(1, "too many arguments")
	case len(args) == 0:
		if target, ok = sh.get("HOME"); !ok {
			return sh.fail(1, "HOME not set")
		}
	case args[0] == "-":
		if target, ok = sh.get("OLDPWD"); !ok {
			return sh.fail(1, "OLDPWD not set")
		}
	default:
		target = args[0]
	}
	found := sh.searchFolder(target)
	if status := sh.changeFolder(found, sh.followsLinks(flags)); status != 0 {
		return status
	}
	if found != target || len(args) == 1 && args[0] == "-" {
		return sh.print(sh.folder.logical + "\n")
	}
	return 0
}

func (sh *Shell) searchFolder(name string) string {
	if first, _, _ := strings.Cut(name, "/"); first == "" || first == "." || first == ".." {
		return name
	}
	for base := range strings.SplitSeq(sh.value("CDPATH"), ":") {
		if base == "" && sh.isFolder(name) {
			return name
		} else if base != "" && sh.isFolder(base+"/"+name) {
			return base + "/" + name
		}
	}
	if sh.is(optCdableVars) && !sh.isFolder(name) {
		return sh.getOr(name, name)
	}
	return name
}

func (sh *Shell) changeFolder(name string, physical bool) int {
	target := cmp.Or(name, ".")
	logical := target
	if !filepath.IsAbs(target) {
		logical = sh.folder.logical + "/" + target
	}
	// A logical path is taken only if what each .. removes from it exists.
	before, _, climbs := strings.Cut(logical+"/", "/../")
	if logical = filepath.Clean(logical); strings.HasPrefix(target, "//") && !strings.HasPrefix(target, "///") {
		logical = "/" + logical
	}
	if physical || climbs && !sh.isFolder(before+"/") || sh.moveTo(logical) != nil {
		if err := sh.moveTo(target); err != nil {
			return sh.fail(1, "%s: %s%s", name, describe(err), encodingHint(name))
		}
		logical = sh.dir()
	}
	previous := sh.getOr("PWD", sh.folder.logical)
	sh.folder.logical = logical
	return statusOf(sh.set("OLDPWD", previous) && sh.set("PWD", logical))
}

func (sh *Shell) moveTo(name string) error {
	if sh.isRoot() {
		err := unix.Chdir(sh.resolve(name))
		if err == nil {
			sh.folder.current = true
			sh.dir()
		}
		return err
	}
	if err := unix.Access(sh.resolve(name)+"/.", unix.X_OK); err != nil {
		return err
	}
	physical, err := filepath.EvalSymlinks(sh.absolute(name))
	if err == nil {
		sh.folder.physical, sh.folder.current = physical, false
	}
	return err
}

func pwd(sh *Shell, args []string) int {
	flags, _, ok := sh.flags(args, "LP")
	if !ok {
		return 2
	}
	if sh.followsLinks(flags) || sh.folder.logical == "" {
		return sh.print(sh.dir() + "\n")
	}
	return sh.print(sh.folder.logical + "\n")
}
