package settings

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"

	"github.com/pelletier/go-toml/v2"
	"github.com/pelletier/go-toml/v2/unstable"

	"gshell/guard/session"
)

// The names of the user's settings and of a workspace's.
const (
	UserFileName = "config.toml"
	ProjectFile  = ".gshell.toml"
)

var where = session.Where

const maxFileSize = 1 << 20

// UserFile is the path of the user's settings, or "" if there is no home.
func UserFile() string {
	places, _ := where() // Load reports the error
	if places.Config == "" {
		return ""
	}
	return filepath.Join(places.Config, UserFileName)
}

// Load returns the settings in force in a workspace, which may be "". An error
// names the file and the line.
func Load(workspace string) (*Settings, error) {
	s := Default()
	if _, err := where(); err != nil {
		return s, err
	}
	user, err := readFile(UserFile())
	if err == nil && user != nil {
		err = s.override(user)
	}
	if err != nil || workspace == "" {
		return s, err
	}
	project, err := readFile(filepath.Join(workspace, ProjectFile))
	if err != nil || project == nil {
		return s, err
	}
	if err := project.keepsOffModels(); err != nil {
		return s, err
	}
	if trusted(project) {
		return s, s.override(project)
	}
	return s, s.restrict(project)
}

type file struct {
	path string
	text []byte
}

// readFile returns nil if there is no such file.
func readFile(path string) (*file, error) {
	if path == "" {
		return nil, nil
	}
	f, err := os.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK, 0) // it may be a FIFO
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) {
		return nil, nil
	}
	if err != nil {
		if _, hidden := os.Lstat(path); hidden != nil {
			return nil, nil // in a home that this user cannot enter, so another's
		}
		return nil, err
	}
	defer f.Close()
	if info, err := f.Stat(); err != nil || !info.Mode().IsRegular() || info.Size() > maxFileSize {
		return nil, fmt.Errorf("%s: settings must be a regular file of at most 1 MB", path)
	}
	text, err := io.ReadAll(f)
	if err != nil {
		return nil, err
	}
	if bytes.IndexByte(text, 0) >= 0 {
		return nil, fmt.Errorf("%s:1: the file holds NUL bytes, as UTF-16 does; save it as UTF-8", path)
	}
	return &file{path, bytes.TrimPrefix(text, []byte("\uFEFF"))}, nil
}

// override lets a file replace values. Rules add up.
func (s *Settings) override(f *file) error {
	rules, tools := s.Rules, s.Tools
	s.Rules, s.Tools = nil, nil
	sources, err := f.decode(s)
	s.Rules, s.Tools = append(rules, s.Rules...), append(tools, s.Tools...)
	for _, source := range sources {
		s.note(source, false)
	}
	return err
}

// restrict takes from a file only what loosens nothing.
func (s *Settings) restrict(f *file) error {
	project := Default()
	sources, err := f.decode(project)
	if err != nil {
		return err
	}
	s.Rules = append(s.Rules, project.Rules...)
	for _, source := range sources {
		if strings.HasPrefix(source.Key+".", "rule.") || s.tighten(project, source.Key) {
			s.note(source, slices.Contains([]string{"presets", "ask", "deny"}, source.Key))
		} else {
			s.Ignored = append(s.Ignored, source)
		}
	}
	return nil
}

func (s *Settings) note(source Source, adds bool) {
	if s.Sources == nil {
		s.Sources = map[string][]Source{}
	}
	if !adds {
		delete(s.Sources, source.Key)
	}
	s.Sources[source.Key] = append(s.Sources[source.Key], source)
}

// decode reads the file over s, and returns the keys that it sets.
func (f *file) decode(s *Settings) ([]Source, error) {
	err := toml.NewDecoder(bytes.NewReader(f.text)).DisallowUnknownFields().Decode(s)
	if unknown, ok := errors.AsType[*toml.StrictMissingError](err); ok {
		line, _ := unknown.Errors[0].Position()
		return nil, fmt.Errorf("%s:%d: unknown key %q", f.path, line, strings.Join(unknown.Errors[0].Key(), "."))
	}
	if bad, ok := errors.AsType[*toml.DecodeError](err); ok {
		line, _ := bad.Position()
		return nil, fmt.Errorf("%s:%d: %s", f.path, line, strings.TrimPrefix(bad.Error(), "toml: "))
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", f.path, err)
	}
	sources := f.sources()
	if key, err := s.validate(); err != nil {
		return nil, fmt.Errorf("%s:%d: %s: %w", f.path, lineOf(sources, key), strings.TrimRight(key, ".0123456789"), err)
	}
	return sources, nil
}

// sources lists the keys of a file that has been decoded. The tables of an
// array are numbered, as in "rule.0", and their own keys are left out.
func (f *file) sources() (sources []Source) {
	var parser unstable.Parser
	parser.Reset(f.text)
	table, inArray, counts := "", false, map[string]int{}
	line, counted := 1, 0
	for parser.NextExpression() {
		node := parser.Expression()
		var parts []string
		for keys := node.Key(); keys.Next(); {
			parts = append(parts, string(keys.Node().Data))
			offset := int(keys.Node().Raw.Offset)
			line, counted = line+bytes.Count(f.text[counted:offset], []byte("\n")), offset
		}
		key := strings.Join(parts, ".")
		switch {
		case node.Kind == unstable.Table:
			table, inArray = key+".", false
		case node.Kind == unstable.ArrayTable:
			sources = append(sources, Source{key + "." + strconv.Itoa(counts[key]), f.path, line})
			counts[key]++
			inArray = true
		case !inArray:
			sources = append(sources, Source{table + key, f.path, line})
		}
	}
	return sources
}

// lineOf finds where a key is set, or failing that the nearest thing to it.
func lineOf(sources []Source, key string) int {
	for key != "" {
		for _, source := range sources {
			if source.Key == key || strings.HasPrefix(source.Key, key+".") {
				return source.Line
			}
		}
		key = key[:max(strings.LastIndexAny(key, ".["), 0)]
	}
	return 1
}
