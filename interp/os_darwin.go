package interp

import (
	"os"

	"golang.org/x/sys/unix"
)

// unnamedFile returns an empty file that vanishes with its last descriptor.
func unnamedFile(name string) (int, error) {
	f, err := os.CreateTemp("", name)
	if err != nil {
		return -1, err
	}
	defer f.Close()
	if err := os.Remove(f.Name()); err != nil {
		return -1, err
	}
	return unix.FcntlInt(f.Fd(), unix.F_DUPFD_CLOEXEC, 0)
}
