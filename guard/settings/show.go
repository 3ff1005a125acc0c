package settings

import (
	"bytes"
	"strconv"
	"strings"

	"github.com/pelletier/go-toml/v2"
)

// A Value is one setting in force.
type Value struct {
	Key     string
	TOML    string
	Sources []Source // none for a default
}

// Values lists every setting but the rules, in the order of the manual.
func (s *Settings) Values() ([]Value, error) {
	plain := *s
	plain.Rules, plain.Tools = nil, nil
	var text bytes.Buffer
	if err := toml.NewEncoder(&text).Encode(plain); err != nil {
		return nil, err
	}
	var values []Value
	table, counts := "", map[string]int{}
	for line := range strings.Lines(text.String()) {
		line = strings.TrimSpace(line)
		key, value, isValue := strings.Cut(line, " = ")
		switch name := strings.Trim(line, "[]"); {
		case isValue:
			values = append(values, Value{table + key, value, s.sourcesOf(table + key)})
		case strings.HasPrefix(line, "[["):
			table = name + "." + strconv.Itoa(counts[name]) + "."
			counts[name]++
		case line != "":
			table = name + "."
		}
	}
	return values, nil
}

// sourcesOf finds where a key was set, by itself or as part of a table or an array.
func (s *Settings) sourcesOf(key string) []Source {
	for ; key != ""; key = key[:max(strings.LastIndexByte(key, '.'), 0)] {
		if sources := s.Sources[key]; sources != nil {
			return sources
		}
	}
	return nil
}
