// Package facts finds out what is true of files: where a path leads, what kind
// of place that is, when a file was made, and what git could bring back. It
// only reads, and decides nothing.
package facts

import (
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"
)

// Within reports whether path is folder or lies below it. Nothing is within "".
func Within(path, folder string) bool {
	rest, ok := strings.CutPrefix(path, folder)
	return ok && folder != "" && (rest == "" || rest[0] == '/' || folder == "/")
}

// Resolve follows the links in an absolute path as the kernel would, also where
// the end of it does not exist yet.
func Resolve(path string) string {
	const maxLinks = 40
	resolved, links := "/", 0
	for path != "" {
		var name string
		name, path, _ = strings.Cut(path, "/")
		next := filepath.Join(resolved, name)
		if name == "" || name == "." || name == ".." {
			resolved = next
			continue
		}
		target, err := os.Readlink(next)
		if links++; err != nil || links > maxLinks || IsStream(next) {
			resolved, links = next, links-1
			continue
		}
		if filepath.IsAbs(target) {
			resolved = "/"
		}
		path = target + "/" + path
	}
	return resolved
}

// IsStream reports whether a path is a device or a descriptor that stores nothing.
func IsStream(path string) bool {
	name, ok := strings.CutPrefix(path, "/dev/")
	if !ok || strings.Contains(name, "..") {
		return false
	}
	name, _, _ = strings.Cut(name, "/")
	switch name {
	case "null", "zero", "full", "random", "urandom", "stdin", "stdout", "stderr", "tty", "fd", "pts", "ptmx", "tcp", "udp":
		return strings.Count(path, "/") <= 3 || name == "tcp" || name == "udp"
	}
	return false
}

// A Resolver resolves many paths, and looks at each folder once. The zero value is ready.
type Resolver struct{ folders map[string]string }

// Entry resolves all of a path but its last name, as rm and mv do. A last slash
// or dot names what a link leads to.
func (r *Resolver) Entry(path string) string {
	folder, name := filepath.Split(path)
	if name == "" || name == "." || name == ".." {
		return Resolve(path)
	}
	resolved, ok := r.folders[folder]
	if !ok {
		if resolved = Resolve(folder); r.folders == nil {
			r.folders = map[string]string{}
		}
		r.folders[folder] = resolved
	}
	return filepath.Join(resolved, name)
}

// Follow resolves the last name of a path that Entry returned.
func Follow(entry string) string {
	if _, err := os.Readlink(entry); err != nil {
		return entry
	}
	return Resolve(entry)
}

// Exists reports whether there is anything at a path, even a broken link.
func Exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

// SameDevice reports whether moving a file to a new name can leave it the same
// file. Across file systems it is copied, and so born again.
func SameDevice(from, to string) bool {
	var source, target unix.Stat_t
	return unix.Lstat(from, &source) != nil || unix.Stat(filepath.Dir(to), &target) != nil || source.Dev == target.Dev
}

// HasOtherNames reports whether a file has more than one hard link.
func HasOtherNames(info os.FileInfo) bool { return info.Sys().(*syscall.Stat_t).Nlink > 1 }
