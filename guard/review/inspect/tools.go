package inspect

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"regexp"
	"strings"

	"mvdan.cc/sh/v3/pattern"

	"gshell/audit"
	"gshell/guard/review/chat"
)

const (
	maxOutput = 16 << 10 // bytes that one inspection returns
	maxLine   = 1000     // characters
)

// Tools describes the inspections to a model.
func Tools() []chat.Tool {
	return []chat.Tool{{
		Name:        "read",
		Description: "Read a text file, with line numbers.",
		Parameters: json.RawMessage(`{"type":"object","required":["path"],"properties":{
			"path":{"type":"string","description":"Absolute, or relative to the action's folder"},
			"line":{"type":"integer","description":"The line to start at"}}}`),
	}, {
		Name:        "grep",
		Description: "Find the lines that match a regular expression, in a file or in all files below a folder.",
		Parameters: json.RawMessage(`{"type":"object","required":["pattern"],"properties":{
			"pattern":{"type":"string","description":"RE2 syntax"},
			"path":{"type":"string","description":"Defaults to the action's folder"}}}`),
	}, {
		Name:        "glob",
		Description: "List the names below a folder that match a pattern, with their sizes. * lists the folder and ** all below it.",
		Parameters: json.RawMessage(`{"type":"object","required":["pattern"],"properties":{
			"pattern":{"type":"string","description":"Relative to path"},
			"path":{"type":"string","description":"Defaults to the action's folder"}}}`),
	}}
}

// Run performs a call to one of the Tools, and returns masked text.
func (f Files) Run(ctx context.Context, call chat.Call) (string, error) {
	var args struct {
		Path, Pattern string
		Line          int
	}
	if err := json.Unmarshal(call.Arguments, &args); err != nil {
		return "", err
	}
	if call.Name != "read" && args.Pattern == "" {
		return "", errors.New("pattern is required")
	}
	start, err := f.locate(args.Path)
	if err != nil {
		return "", err
	}
	defer start.root.Close()

	var out output
	var complete bool
	switch call.Name {
	case "read":
		complete, err = read(start, args.Line, &out)
	case "grep":
		complete, err = f.grep(ctx, start, args.Pattern, &out)
	default:
		complete, err = f.glob(ctx, start, args.Pattern, &out)
	}
	if err != nil {
		return "", err
	}
	if !complete || out.Len() >= maxOutput {
		out.WriteString("(stopped early; there is more)\n")
	}
	return out.String(), nil
}

type output struct{ strings.Builder }

// add appends a line, and returns fs.SkipAll once there is no room for another.
func (o *output) add(line string) error {
	if short := fmt.Sprintf("%.*s", maxLine, line); short != line {
		line = short + " (line cut)"
	}
	o.WriteString(line + "\n")
	if o.Len() >= maxOutput {
		return fs.SkipAll
	}
	return nil
}

// lines masks the whole text first, since a key can span lines.
func lines(text string) []string {
	return strings.Split(strings.TrimSuffix(audit.Mask(text), "\n"), "\n")
}

func read(file place, first int, out *output) (complete bool, err error) {
	text, whole, err := file.text()
	for i, line := range lines(text) {
		if i+1 >= first && out.add(fmt.Sprintf("%d: %s", i+1, line)) != nil {
			break
		}
	}
	return whole, err
}

func (f Files) grep(ctx context.Context, start place, expression string, out *output) (complete bool, err error) {
	wanted, err := regexp.Compile(expression)
	if err != nil {
		return false, err
	}
	return f.walk(ctx, start, func(file place, entry fs.DirEntry) error {
		if !entry.Type().IsRegular() {
			return nil
		}
		text, _, err := file.text()
		if err != nil {
			return nil
		}
		for i, line := range lines(text) {
			if wanted.MatchString(line) && out.add(fmt.Sprintf("%s:%d: %s", shown(file), i+1, line)) != nil {
				return fs.SkipAll
			}
		}
		return nil
	})
}

func (f Files) glob(ctx context.Context, start place, glob string, out *output) (complete bool, err error) {
	if !filepath.IsLocal(glob) {
		return false, errors.New("the pattern must be relative; give the folder as path")
	}
	glob = filepath.Clean(glob)
	expression, err := pattern.Regexp(glob, pattern.Filenames|pattern.EntireString|pattern.GlobLeadingDot)
	if err != nil {
		return false, err
	}
	wanted, err := regexp.Compile(expression)
	if err != nil {
		return false, err
	}
	return f.walk(ctx, start, func(here place, entry fs.DirEntry) error {
		name, _ := filepath.Rel(start.name, here.name)
		if name == "." && entry.IsDir() {
			return nil
		}
		if wanted.MatchString(name) && out.add(shown(here)+describe(entry)) != nil {
			return fs.SkipAll
		}
		if entry.IsDir() && !strings.Contains(glob, "**") && strings.Count(name, "/") >= strings.Count(glob, "/") {
			return fs.SkipDir
		}
		return nil
	})
}

func shown(p place) string { return audit.Printable(audit.Mask(p.path())) }

func describe(entry fs.DirEntry) string {
	info, err := entry.Info()
	switch {
	case entry.IsDir():
		return "/"
	case err != nil || !info.Mode().IsRegular():
		return " (a link or special file)"
	}
	return fmt.Sprintf(" (%d bytes)", info.Size())
}
