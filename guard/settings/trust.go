package settings

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
)

// pin returns where the trust in a project file is kept, and what must be there.
func pin(f *file) (path, content string) {
	places, _ := where() // Load reports the error
	path = filepath.Join(places.State, "trusted", fmt.Sprintf("%x", sha256.Sum256([]byte(f.path))))
	return path, fmt.Sprintf("gshell-trust 1 %x\n", sha256.Sum256(f.text))
}

func trusted(f *file) bool {
	path, want := pin(f)
	got, err := os.ReadFile(path)
	return err == nil && filepath.IsAbs(path) && string(got) == want
}

// Trust lets a workspace's file loosen the settings for as long as its content
// stays the same. It returns that content.
func Trust(workspace string) (string, error) {
	f, err := readFile(filepath.Join(workspace, ProjectFile))
	if err != nil {
		return "", err
	}
	if f == nil {
		return "", fmt.Errorf("there is no %s in %s", ProjectFile, workspace)
	}
	if _, err := f.decode(Default()); err != nil {
		return "", err
	}
	path, content := pin(f)
	if !filepath.IsAbs(path) {
		return "", errors.New("there is no state folder to keep the trust in: set HOME")
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return "", err
	}
	return string(f.text), os.WriteFile(path, []byte(content), 0o600)
}

// Distrust undoes Trust.
func Distrust(workspace string) error {
	path, _ := pin(&file{path: filepath.Join(workspace, ProjectFile)})
	if err := os.Remove(path); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}
