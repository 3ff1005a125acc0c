package integration

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"

	"github.com/google/renameio/v2"
)

// Linked reports whether both links lead to this program.
func (h Host) Linked() bool {
	self, err := os.Executable()
	return err == nil && sameFile(self, h.Shell()) && sameFile(self, h.program())
}

// Link points the links named bash and gshell at this program, and makes the state folder.
func (h Host) Link() error {
	if h.Home == "" {
		return errors.New("there is no home folder for the link named bash: set HOME")
	}
	// A sandbox can be told to leave only a folder that exists writable.
	// gshell works without it, and doctor tells what is wrong.
	_ = os.MkdirAll(h.State, 0o700)
	if h.Linked() {
		return nil
	}
	self, err := os.Executable()
	if err != nil {
		return err
	}
	// A package manager's own link outlasts the versioned folder behind it.
	if found, err := exec.LookPath("gshell"); err == nil && filepath.Dir(found) != h.bin() && sameFile(found, self) {
		self = found
	}
	if err := os.MkdirAll(h.bin(), 0o700); err != nil {
		return err
	}
	return errors.Join(renameio.Symlink(self, h.Shell()), renameio.Symlink(self, h.program()))
}

// Unlink removes the links, and the files that launches have left.
func (h Host) Unlink() error {
	return errors.Join(os.RemoveAll(h.bin()), os.RemoveAll(h.data()+"/run"))
}
