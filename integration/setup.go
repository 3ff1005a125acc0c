package integration

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/google/renameio/v2"

	"gshell/guard/session"
)

// An edit is what wiring needs of one file. Both functions take the file's text,
// which is empty if there is no file, and change nothing the second time.
type edit struct {
	path        string
	mode        fs.FileMode // of a new file; private by default
	add, remove func(text string, displaced values) (string, error)
}

// values are the user's settings that wiring has replaced, as text by their key.
type values map[string]string

// A Change is a file's text before and after. Empty text means no file.
type Change struct {
	Path, Old, New string

	mode      fs.FileMode
	displaced values
}

// Plan lists what wiring a harness, or unwiring it, would change. If any of its
// files cannot be understood there is no plan.
func Plan(h Host, a Adapter, remove bool) ([]Change, error) {
	if h.Home == "" {
		return nil, errors.New("there is no home folder: set HOME")
	}
	displaced, err := h.displaced()
	if err != nil {
		return nil, err
	}
	var changes []Change
	for _, e := range a.wiring(h) {
		c := Change{Path: e.path, mode: cmp.Or(e.mode, 0o600), displaced: displaced[e.path]}
		if c.displaced == nil {
			c.displaced = values{}
		}
		if c.Old, err = readText(e.path); err != nil {
			return nil, err
		}
		if strings.HasPrefix(c.Old, "\xff\xfe") || strings.HasPrefix(c.Old, "\xfe\xff") {
			return nil, fmt.Errorf("%s is saved as UTF-16; save it as UTF-8", e.path)
		}
		step := e.add
		if remove {
			step = e.remove
		}
		text, restore := plainText(c.Old)
		edited, err := step(text, c.displaced)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", e.path, err)
		}
		if edited != text {
			c.New = restore(edited)
			changes = append(changes, c)
		}
	}
	return changes, nil
}

// Wired reports whether gshell setup has nothing left to do for a harness.
func Wired(h Host, a Adapter) bool {
	changes, err := Plan(h, a, false)
	return err == nil && len(changes) == 0
}

// readText treats a missing file as an empty one.
func readText(path string) (string, error) {
	text, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		err = nil
	}
	return string(text), err
}

// plainText takes off a byte-order mark and CRLF line ends. restore puts them back.
func plainText(saved string) (text string, restore func(string) string) {
	const mark = "\ufeff"
	text, marked := strings.CutPrefix(saved, mark)
	crlf := strings.Contains(text, "\r\n") && strings.Count(text, "\r\n") == strings.Count(text, "\n")
	if crlf {
		text = strings.ReplaceAll(text, "\r\n", "\n")
	}
	return text, func(text string) string {
		if crlf {
			text = strings.ReplaceAll(text, "\n", "\r\n")
		}
		if marked && text != "" {
			text = mark + text
		}
		return text
	}
}

// Apply makes all of a plan's changes, or else none.
func Apply(h Host, changes []Change) error {
	for i, c := range changes {
		if err := c.apply(h); err != nil {
			for _, made := range changes[:i] {
				err = errors.Join(err, made.write(made.Old))
			}
			return err
		}
	}
	return nil
}

func (c Change) apply(h Host) error {
	// The user's own value is put by first, so that no failure can lose it.
	if len(c.displaced) > 0 {
		if err := h.setDisplaced(c.Path, c.displaced); err != nil {
			return err
		}
	}
	if err := c.write(c.New); err != nil {
		return err
	}
	return h.setDisplaced(c.Path, c.displaced)
}

// write is atomic. A file that is a link stays one.
func (c Change) write(text string) error {
	path := c.Path
	if _, err := os.Readlink(path); err == nil {
		if path, err = filepath.EvalSymlinks(path); err != nil {
			return fmt.Errorf("%s is a broken link: %w", c.Path, err)
		}
	}
	switch {
	case text != "":
	case path == c.Path:
		return os.Remove(path)
	case strings.HasPrefix(filepath.Ext(c.Path), ".json"):
		text = "{}" // a linked file has to stay, and stay valid
	}
	return writeFile(path, text, c.mode)
}

func writeFile(path, text string, mode fs.FileMode) error {
	dir := filepath.Dir(path)
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	return renameio.WriteFile(path, []byte(text), mode, renameio.WithTempDir(dir))
}

const displacedVersion = 1

func (h Host) displacedFile() string { return h.data() + "/displaced.json" }

// displaced returns the replaced values of each file.
func (h Host) displaced() (map[string]values, error) {
	all, err := session.ReadJSON[map[string]values](h.displacedFile(), displacedVersion)
	if errors.Is(err, fs.ErrNotExist) || err == nil && all == nil {
		return map[string]values{}, nil
	}
	return all, err
}

func (h Host) setDisplaced(path string, v values) error {
	all, err := h.displaced()
	if err != nil || len(v) == 0 && all[path] == nil {
		return err
	}
	if all[path] = v; len(v) == 0 {
		delete(all, path)
	}
	if err := os.MkdirAll(h.data(), 0o700); err != nil {
		return err
	}
	return session.WriteJSON(h.displacedFile(), displacedVersion, all)
}

// An object is JSON that gshell writes.
type object = map[string]any

// toJSON is for values that cannot fail to encode. A string's JSON is also
// valid JavaScript and TOML.
func toJSON[T any](value T) string {
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value)
	return strings.TrimSuffix(text.String(), "\n")
}
