package session

import (
	"errors"
	"fmt"
	"hash/fnv"
	"os"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"
)

// fields are the content of a session's file: a version line, then lines of a
// name and a quoted value. Every shell reads them as it starts, where JSON's
// reflection would cost a tenth of the whole run.
type fields []field

type field struct{ name, value string }

const versionLine = "version 1\n"

func (f field) line() string { return f.name + " " + strconv.Quote(f.value) + "\n" }

func (f fields) document() string {
	var text strings.Builder
	text.WriteString(versionLine)
	for _, field := range f {
		text.WriteString(field.line())
	}
	return text.String()
}

// lookup returns the first value of that name.
func (f fields) lookup(name string) (string, bool) {
	for _, field := range f {
		if field.name == name {
			return field.value, true
		}
	}
	return "", false
}

func (f fields) get(name string) string {
	value, _ := f.lookup(name)
	return value
}

// errEmpty is what a power cut can leave of a file that was never synced.
var errEmpty = errors.New("the file is empty")

func parseFields(text string) (fields, error) {
	if text == "" {
		return nil, errEmpty
	}
	text, ok := strings.CutPrefix(text, versionLine)
	if !ok {
		return nil, errors.New("damaged, or written by another version of gshell")
	}
	var f fields
	for line := range strings.Lines(text) {
		name, quoted, _ := strings.Cut(strings.TrimSuffix(line, "\n"), " ")
		value, err := strconv.Unquote(quoted)
		if err != nil {
			return nil, fmt.Errorf("line %d is damaged", len(f)+2)
		}
		f = append(f, field{name, value})
	}
	return f, nil
}

func readFields(path string) (fields, error) {
	text, err := readFile(path)
	if err != nil {
		return nil, err
	}
	f, err := parseFields(text)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return f, nil
}

// readFile is os.ReadFile without the start of the runtime's poller.
func readFile(path string) (string, error) {
	fd, err := unix.Open(path, unix.O_RDONLY|unix.O_CLOEXEC, 0)
	if err != nil {
		return "", &os.PathError{Op: "open", Path: path, Err: err}
	}
	defer unix.Close(fd)
	var text []byte
	var chunk [1024]byte
	for {
		n, err := unix.Read(fd, chunk[:])
		if err != nil {
			return "", &os.PathError{Op: "read", Path: path, Err: err}
		}
		if n == 0 {
			return string(text), nil
		}
		text = append(text, chunk[:n]...)
	}
}

func digest(text string) uint32 {
	h := fnv.New32a()
	h.Write([]byte(text))
	return h.Sum32()
}
