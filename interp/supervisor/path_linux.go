package supervisor

import (
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"
)

const maxLinks = 40 // as in the kernel

// A place is a file as a system call names it: by a path below a descriptor, or by the descriptor alone.
type place struct {
	dir  int
	path string
}

// inOwnProc returns the name that a path has in its user's own folder in /proc, if it lies there.
func inOwnProc(path string) (name string, ok bool) {
	for _, own := range [...][2]string{{"/proc/self/", ""}, {"/proc/thread-self/", ""}, {"/dev/fd/", "fd/"}} {
		if rest, ok := strings.CutPrefix(path, own[0]); ok {
			return own[1] + rest, true
		}
	}
	return "", false
}

// reach returns a path that leads the supervisor where the place leads the caller.
func (c *Call) reach(p place) string {
	if name, ok := inOwnProc(p.path); ok {
		return c.proc(name)
	}
	base := c.proc("cwd")
	switch {
	case filepath.IsAbs(p.path):
		return c.proc("root") + p.path
	case p.dir != unix.AT_FDCWD:
		base = c.proc("fd/" + strconv.Itoa(p.dir))
	}
	if p.path == "" {
		return base
	}
	return base + "/" + p.path
}

// resolve returns the supervisor's name for a place, or nothing if it has none.
// The kernel walks the path, so that `..`, links and mounts mean what they will in the call.
func (c *Call) resolve(p place, follow bool) (string, error) {
	reach := c.reach(p)
	for range maxLinks {
		dir, name := filepath.Split(strings.TrimRight(reach, "/"))
		folder, err := ownName(dir)
		if folder == "" {
			return "", err
		}
		path := filepath.Join(folder, name)
		if !follow {
			return path, nil
		}
		target, err := os.Readlink(path)
		if err != nil {
			return path, nil
		}
		if c.Via == "" {
			c.Via = path
		}
		if reach = dir + target; filepath.IsAbs(target) {
			reach = c.reach(place{path: target})
		}
	}
	return "", unix.ELOOP
}

func ownName(dir string) (string, error) {
	fd, err := unix.Open(dir, unix.O_PATH|unix.O_DIRECTORY|unix.O_CLOEXEC, 0)
	if err != nil {
		return "", err
	}
	defer unix.Close(fd)
	name, err := os.Readlink("/proc/self/fd/" + strconv.Itoa(fd))
	if err != nil {
		return "", err
	}
	var theirs, ours unix.Stat_t
	if unix.Fstat(fd, &theirs) != nil || unix.Stat(name, &ours) != nil || theirs.Dev != ours.Dev || theirs.Ino != ours.Ino {
		return "", nil
	}
	return name, nil
}
