package undo

import (
	"bytes"
	"crypto/rand"
	"errors"
	"io"
	"os"
	"path/filepath"
)

// replace has create make a file beside path, and gives it that name only once it is whole.
func replace(path string, create func(temp string) error) error {
	temp := filepath.Join(filepath.Dir(path), ".gshell-"+rand.Text())
	defer os.Remove(temp)
	if err := create(temp); err != nil {
		return err
	}
	return os.Rename(temp, path)
}

// copyFile writes the content of from to a private or existing file. On Linux,
// io.Copy between files is copy_file_range, which makes a reflink where it can.
func copyFile(from, to string) error {
	source, err := os.Open(from)
	if err != nil {
		return err
	}
	defer source.Close()
	copied, err := os.OpenFile(to, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
	if err != nil {
		return err
	}
	_, err = io.Copy(copied, source)
	return errors.Join(err, copied.Close())
}

// sameContent compares two files of equal size.
func sameContent(a, b string) bool {
	var files [2]*os.File
	for i, path := range []string{a, b} {
		file, err := os.Open(path)
		if err != nil {
			return false
		}
		defer file.Close()
		files[i] = file
	}
	left, right := make([]byte, 32<<10), make([]byte, 32<<10)
	for {
		n, err := files[0].Read(left)
		if err != nil {
			return errors.Is(err, io.EOF)
		}
		if _, err := io.ReadFull(files[1], right[:n]); err != nil || !bytes.Equal(left[:n], right[:n]) {
			return false
		}
	}
}
