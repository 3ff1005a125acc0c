package interp

import (
	"os"

	"golang.org/x/sys/unix"
)

// unnamedFile returns an empty file that vanishes with its last descriptor.
func unnamedFile(name string) (int, error) {
	fd, err := unix.MemfdCreate(name, unix.MFD_CLOEXEC)
	return fd, os.NewSyscallError("memfd_create", err)
}
