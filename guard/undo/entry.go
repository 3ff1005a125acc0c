package undo

import (
	"bytes"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"
)

const (
	formatVersion = 1
	indexName     = "index"
	blockSize     = 4096
)

var errNewerFormat = errors.New("written by a newer gshell")

// A Line is a command line that loses something.
type Line struct {
	Key       string `json:"-"` // the same in all of its processes, and in no other line
	Workspace Text   `json:"workspace"`
	Command   Text   `json:"command"`
	Undoes    string `json:"undoes,omitempty"` // set for an undo: the id that it restored
}

// ID is the name under which the line's losses are kept.
func (l Line) ID() string { return digest(l.Key, 10) }

// An Entry is what one line lost.
type Entry struct {
	ID string
	Line
	Items    []Item
	Restored bool // all of it has been put back once

	dir string
}

// An Item is one version of a file, link or folder, or one git reference.
type Item struct {
	Saved time.Time `json:"saved"`
	Path  Text      `json:"path"` // for a reference, the repository
	Blob  string    `json:"blob,omitempty"`

	Mode     fs.FileMode   `json:"mode,omitempty"`
	Size     int64         `json:"size,omitempty"`
	Modified time.Time     `json:"modified,omitzero"`
	Owner    [2]int        `json:"owner,omitzero"`
	Inode    [2]uint64     `json:"inode,omitzero"`    // device and number
	Shared   bool          `json:"shared,omitempty"`  // it had other hard links
	Target   Text          `json:"target,omitempty"`  // of a symbolic link
	Folders  []fs.FileMode `json:"folders,omitempty"` // modes of the folders above it, innermost first
	From     Text          `json:"from,omitempty"`    // what was moved over it

	Ref     Text   `json:"ref,omitempty"`
	Commit  string `json:"commit,omitempty"`
	Subject Text   `json:"subject,omitempty"`
}

// key is equal for items that record the same loss, as the shell and the supervisor both may.
func (item Item) key() [2]Text { return [2]Text{Text(item.Blob), item.From} }

// Text is a string that survives JSON even if it is not UTF-8, as a file's name may not be.
type Text string

// MarshalText writes t as the inside of a Go string literal.
func (t Text) MarshalText() ([]byte, error) {
	quoted := strconv.AppendQuote(nil, string(t))
	return quoted[1 : len(quoted)-1], nil
}

// UnmarshalText reverses MarshalText.
func (t *Text) UnmarshalText(text []byte) error {
	s, err := strconv.Unquote(`"` + string(text) + `"`)
	*t = Text(s)
	return err
}

// A record is one line of an index.
type record struct {
	Version  int   `json:"v"`
	Line     *Line `json:"line,omitempty"`
	Item     *Item `json:"item,omitempty"`
	Restored bool  `json:"restored,omitempty"`
}

func (s Store) entry(id string) (Entry, error) {
	e := Entry{ID: id, dir: filepath.Join(s.Dir, id)}
	index, err := os.ReadFile(filepath.Join(e.dir, indexName))
	if err != nil && !errors.Is(err, os.ErrNotExist) {
		return e, err
	}
	seen := map[[2]Text]bool{}
	for text := range bytes.Lines(index) {
		var r record
		err := json.Unmarshal(text, &r)
		switch {
		case r.Version > formatVersion:
			return e, errNewerFormat
		case err != nil: // cut short, so its loss never went ahead
		case r.Line != nil && len(e.Items) == 0:
			e.Line = *r.Line
		case r.Item != nil && !seen[r.Item.key()]:
			seen[r.Item.key()] = true
			e.Items, e.Restored = append(e.Items, *r.Item), false
		case r.Restored:
			e.Restored = true
		}
	}
	return e, nil
}

// appendRecords adds to the index in dir. It begins a new line, in case the last write was cut short.
func appendRecords(dir string, records ...record) error {
	text := bytes.NewBufferString("\n")
	encoder := json.NewEncoder(text)
	for _, r := range records {
		r.Version = formatVersion
		if err := encoder.Encode(r); err != nil {
			return err
		}
	}
	index, err := os.OpenFile(filepath.Join(dir, indexName), os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	_, err = index.Write(text.Bytes())
	return errors.Join(err, index.Close())
}

// Time is when the line last lost something.
func (e Entry) Time() time.Time {
	if len(e.Items) == 0 {
		return time.Time{}
	}
	return e.Items[len(e.Items)-1].Saved
}

// footprint measures the entry on disk, where a blob may have outgrown or outlived its item.
func (e Entry) footprint() (size int64) {
	files, _ := os.ReadDir(e.dir)
	for _, file := range files {
		if info, err := file.Info(); err == nil {
			size += footprint(info.Size())
		}
	}
	return size
}

// footprint is the room that a file of this size takes.
func footprint(size int64) int64 { return (size/blockSize + 1) * blockSize }

// remove deletes the index first, so that no entry is ever listed with blobs missing.
func (e Entry) remove() error {
	if err := os.Remove(filepath.Join(e.dir, indexName)); err != nil && !errors.Is(err, os.ErrNotExist) {
		return err
	}
	return os.RemoveAll(e.dir)
}

// Below returns the saved files that are at or under any of the paths, or were moved from there.
func (e Entry) Below(paths ...string) (items []Item) {
	for _, item := range e.Items {
		matches := func(path string) bool { return within(string(item.Path), path) || string(item.From) == path }
		if item.Ref == "" && slices.ContainsFunc(paths, matches) {
			items = append(items, item)
		}
	}
	return items
}

// Surrounds reports whether dir lies in the line's workspace.
func (l Line) Surrounds(dir string) bool {
	return l.Workspace != "" && within(dir, string(l.Workspace))
}

func within(path, dir string) bool {
	return strings.HasPrefix(path+"/", strings.TrimSuffix(dir, "/")+"/")
}
