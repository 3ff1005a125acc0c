package facts

import (
	"path/filepath"
	"strings"

	"gshell/scan"
)

// A Map says what kind of place a resolved path is in. Its methods make no
// system call, unless they say so.
type Map struct {
	Home      string // resolved, or ""
	Workspace string // resolved, or ""
}

// A Zone is a part of the file system.
type Zone uint8

// The zones.
const (
	Elsewhere Zone = iota
	Workspace
	Home // outside the workspace
	Temp
	System
	Device
)

const (
	tempFolders   scan.Words = "/tmp /var/tmp /dev/shm /private/tmp /private/var/tmp /private/var/folders /run/user /run/lock"
	systemFolders scan.Words = `/bin /boot /etc /lib /lib32 /lib64 /libx32 /nix /opt /proc /run /sbin /snap /sys /usr /var
		/Applications /Library /System /private`
	vitalFolders scan.Words = `/ /dev /home /media /mnt /root /srv /Users /Volumes /usr/bin /usr/sbin /usr/lib /usr/lib64
		/usr/local /usr/local/bin /usr/local/lib /usr/share /usr/include /var/lib /var/log /private/etc /private/var`
)

func withinAny(path string, folders scan.Words) bool {
	for end := range len(path) {
		if path[end] == '/' && folders.Has(path[:end]) {
			return true
		}
	}
	return folders.Has(path)
}

// Zone returns a path's zone. The workspace and the home outrank the temp folder.
func (m *Map) Zone(path string) Zone {
	switch {
	case Within(path, m.Workspace) && !tempFolders.Has(m.Workspace):
		return Workspace
	case Within(path, m.Home) && m.Home != "/" && !tempFolders.Has(m.Home):
		return Home
	case withinAny(path, tempFolders) || Within(path, "/proc/self") || strings.HasPrefix(path, "/proc/") && path[6] <= '9':
		return Temp
	case Within(path, "/dev"):
		return Device
	case withinAny(path, systemFolders):
		return System
	}
	return Elsewhere
}

// Vital names what would go with a folder that must never be wiped, or returns "".
func (m *Map) Vital(folder string) string {
	switch {
	case folder == "/":
		return "the whole file system"
	case Within(m.Home, folder):
		return "the home folder"
	case Within(m.Workspace, folder):
		return "the workspace"
	case vitalFolders.Has(folder) || systemFolders.Has(folder) || tempFolders.Has(folder):
		return "the system folder " + folder
	case scan.Words("/home /Users").Has(filepath.Dir(folder)):
		return "the home folder " + folder
	}
	return ""
}

// GitFolder returns the .git that a path is or lies in, or "".
func GitFolder(path string) string {
	if i := strings.Index(path+"/", "/.git/"); i >= 0 {
		return path[:i+len("/.git")]
	}
	return ""
}

// IsDisk reports whether a path names a storage device, present or not.
func IsDisk(path string) bool {
	const names scan.Words = "sd hd vd xvd nvme mmcblk md dm- disk rdisk mapper/ loop nbd root sr mem"
	name, ok := strings.CutPrefix(path, "/dev/")
	for prefix := range strings.FieldsSeq(string(names)) {
		if ok && strings.HasPrefix(name, prefix) {
			return true
		}
	}
	return false
}
