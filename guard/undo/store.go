// Package undo keeps what command lines destroy, and puts it back.
//
// The store has one folder for each line that lost something. In it, each saved
// version of a file has a blob, and an index lists the items in the order of
// their loss. Restoring walks that list backwards.
//
// A blob is complete before the index names it, the index only grows, and the
// size on record is raised before anything is written. A process that is killed
// at any point thus leaves at worst a blob that nothing names, and an estimate
// that is too high. The next sweep mends both.
package undo

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"gshell/guard/session"
)

// ErrTooLarge means that one line's losses exceed the size of the whole store.
var ErrTooLarge = errors.New("too large for the undo store")

// A Store is a folder of saved losses. Any number of processes may share it.
type Store struct {
	Dir      string
	MaxAge   time.Duration
	MaxBytes int64
}

const (
	usageName     = "usage"
	usageFormat   = "v1 %20d %20d\n" // bytes in use, and the time of the last sweep
	sweepInterval = time.Hour
)

// A lease is the exclusive use of a store.
type lease struct {
	Store
	file  *os.File
	used  int64
	swept int64
	keep  []string // ids of the entries that no sweep may remove

	release func()
}

func (s Store) acquire(keep ...string) (*lease, error) {
	unlock, err := session.Lock(s.Dir)
	if err != nil {
		return nil, err
	}
	file, err := os.OpenFile(filepath.Join(s.Dir, usageName), os.O_RDWR|os.O_CREATE, 0o600)
	if err != nil {
		unlock()
		return nil, err
	}
	l := &lease{Store: s, file: file, keep: keep, release: func() { file.Close(); unlock() }}
	text := make([]byte, 64)
	n, _ := file.Read(text)
	if _, err := fmt.Sscanf(string(text[:n]), usageFormat, &l.used, &l.swept); err != nil {
		l.swept = 0
	}
	return l, nil
}

// reserve makes room for size more bytes.
func (l *lease) reserve(size int64) error {
	if l.used+size > l.MaxBytes || time.Since(time.Unix(l.swept, 0)).Abs() > sweepInterval {
		if err := l.sweep(size); err != nil {
			return err
		}
	}
	l.used += size
	_, err := l.file.WriteAt(fmt.Appendf(nil, usageFormat, l.used, l.swept), 0)
	return err
}

// sweep removes what has expired, and then the oldest entries until size more bytes fit.
func (l *lease) sweep(size int64) error {
	entries, err := l.read()
	if err != nil {
		return err
	}
	var used int64
	var others []Entry
	for _, e := range entries {
		if slices.Contains(l.keep, e.ID) {
			used += e.footprint()
		} else {
			others = append(others, e)
		}
	}
	if used+size > l.MaxBytes {
		return fmt.Errorf("%w, which holds %d MB (max_mb in [undo])", ErrTooLarge, l.MaxBytes>>20)
	}
	// Some slack, or a full store would be read again for every file.
	room := l.MaxBytes - size - l.MaxBytes/16
	for _, e := range others {
		footprint := e.footprint()
		if len(e.Items) > 0 && !l.expired(e) {
			if used+footprint <= room {
				used += footprint
				continue
			}
			room = 0 // nothing older outlives it
		}
		if err := e.remove(); err != nil {
			return err
		}
	}
	l.used, l.swept = used, time.Now().Unix()
	return nil
}

func (s Store) expired(e Entry) bool { return time.Since(e.Time()) > s.MaxAge }

// read returns every entry, the one with the latest loss first.
func (s Store) read() ([]Entry, error) {
	folders, err := os.ReadDir(s.Dir)
	if err != nil && !errors.Is(err, os.ErrNotExist) {
		return nil, err
	}
	var entries []Entry
	for _, folder := range folders {
		if !folder.IsDir() {
			continue
		}
		e, err := s.entry(folder.Name())
		if errors.Is(err, errNewerFormat) {
			continue
		}
		if err != nil {
			return nil, err
		}
		entries = append(entries, e)
	}
	slices.SortFunc(entries, func(a, b Entry) int { return b.Time().Compare(a.Time()) })
	return entries, nil
}

// List returns the entries that can be restored, the one with the latest loss first.
func (s Store) List() ([]Entry, error) {
	entries, err := s.read()
	return slices.DeleteFunc(entries, func(e Entry) bool { return len(e.Items) == 0 || s.expired(e) }), err
}

// digest names text with the given number of hexadecimal digits.
func digest(text string, digits int) string {
	sum := sha256.Sum256([]byte(text))
	return hex.EncodeToString(sum[:digits/2])
}
