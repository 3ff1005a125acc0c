package session

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"golang.org/x/sys/unix"
)

// Lock makes a private folder if need be, and waits until no other process holds it.
func Lock(dir string) (unlock func(), err error) {
	if !filepath.IsAbs(dir) {
		return nil, errors.New("there is no state folder: set HOME")
	}
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, err
	}
	folder, err := os.Open(dir)
	if err != nil {
		return nil, err
	}
	for err = unix.EINTR; errors.Is(err, unix.EINTR); {
		err = unix.Flock(int(folder.Fd()), unix.LOCK_EX)
	}
	if err != nil {
		folder.Close()
		return nil, &os.PathError{Op: "lock", Path: dir, Err: err}
	}
	return func() { folder.Close() }, nil
}

// Replace writes a private file so that a reader sees all of it or none.
func Replace(path string, content []byte) error {
	draft, err := os.CreateTemp(filepath.Dir(path), ".draft")
	if err != nil {
		return err
	}
	_, err = draft.Write(content)
	if err = errors.Join(err, draft.Close()); err == nil {
		err = os.Rename(draft.Name(), path)
	}
	if err != nil {
		os.Remove(draft.Name())
	}
	return err
}

// A versioned is the outside of every JSON file in the state folder.
type versioned[T any] struct {
	Version int `json:"version"`
	Data    T   `json:"data"`
}

// WriteJSON replaces a file with value, under the version of its format.
func WriteJSON[T any](path string, version int, value T) error {
	content, err := json.Marshal(versioned[T]{version, value})
	if err != nil {
		return err
	}
	return Replace(path, append(content, '\n'))
}

// ReadJSON reads what WriteJSON wrote. For a missing file the error is fs.ErrNotExist.
func ReadJSON[T any](path string, version int) (T, error) {
	var none T
	content, err := os.ReadFile(path)
	if err != nil {
		return none, err
	}
	var stored versioned[T]
	if err := json.Unmarshal(content, &stored); err != nil {
		return none, fmt.Errorf("%s is damaged: %w", path, err)
	}
	if stored.Version != version {
		return none, fmt.Errorf("%s has version %d, and this gshell reads version %d", path, stored.Version, version)
	}
	return stored.Data, nil
}
