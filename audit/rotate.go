package audit

import (
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"
)

// fullNumbers lists, oldest first, each N for which PATH.N is a full file of the log.
func fullNumbers(log string) []int {
	entries, _ := os.ReadDir(filepath.Dir(log)) // no folder, no files
	var numbers []int
	for _, entry := range entries {
		suffix, ok := strings.CutPrefix(entry.Name(), filepath.Base(log)+".")
		if n, err := strconv.Atoi(suffix); ok && err == nil && suffix == strconv.Itoa(n) {
			numbers = append(numbers, n)
		}
	}
	slices.Sort(numbers)
	return numbers
}

func fullPath(log string, number int) string { return log + "." + strconv.Itoa(number) }

// fullFiles lists the log's full files, oldest first.
func fullFiles(log string) []string {
	var paths []string
	for _, n := range fullNumbers(log) {
		paths = append(paths, fullPath(log, n))
	}
	return paths
}

// rotate gives the current file the next number. Older files keep their names,
// so that one rename is all there is to interrupt.
func (l *Log) rotate() error {
	return os.Rename(l.Path, fullPath(l.Path, slices.Max(append(fullNumbers(l.Path), 0))+1))
}

// retention returns the record that opens a new file, and the files to delete
// once it is written. The record tells Verify which files should still exist.
func (l *Log) retention() (rotation *Record, expired []string) {
	rotation = &Record{Time: time.Now(), Type: TypeRotation}
	full := fullFiles(l.Path)
	if len(full) > 0 {
		oldest := max(0, len(full)-max(1, l.Keep))
		rotation.Oldest, expired = filepath.Base(full[oldest]), full[:oldest]
	}
	return rotation, expired
}
