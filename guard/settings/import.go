package settings

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
)

// Import converts omp-bash-security's security.json into the text of a settings
// file. What has no counterpart is named in a comment there.
func Import(path string) (string, error) {
	f, err := readFile(path)
	if err != nil {
		return "", err
	}
	if f == nil {
		return "", fmt.Errorf("there is no %s", path)
	}
	var theirs map[string]any
	if err := json.Unmarshal(f.text, &theirs); err != nil {
		return "", fmt.Errorf("%s: %w", path, err)
	}
	var text strings.Builder
	text.WriteString("# Converted from omp-bash-security's settings.\n")
	text.WriteString("# To send commands to its classifier too, add: classifier.provider = \"typesafe\"\n")
	for _, name := range slices.Sorted(maps.Keys(theirs)) {
		key, value := convert(name, theirs[name])
		if key == "" {
			fmt.Fprintf(&text, "# Left out, with no counterpart: %q\n", name)
			continue
		}
		line, err := toml.Marshal(map[string]any{"value": value})
		converted := &file{path, []byte(key + strings.TrimPrefix(string(line), "value"))}
		if _, invalid := converted.decode(Default()); err != nil || invalid != nil {
			given, _ := json.Marshal(theirs[name]) // it has just been decoded
			return "", fmt.Errorf("%s: %s cannot be %s", path, name, given)
		}
		text.Write(converted.text)
	}
	return text.String(), nil
}

// convert returns the key and the value that mean what theirs do, or no key.
func convert(name string, value any) (string, any) {
	word, _ := value.(string)
	if ours, ok := map[string]string{"off": "none", "block": "deny", "prompt": "ask"}[word]; ok && name != "apiKeyEnv" {
		value = ours
	}
	switch name {
	case "timeoutMs":
		if milliseconds, ok := value.(float64); ok {
			value = min(milliseconds/1000, 15)
		}
	case "auditLog":
		if value == "" {
			value = NoLog
		}
	case "guardedTools": // it could not guard edits and reads, so leaving them out was no choice
		if tools, ok := value.([]any); ok {
			if i := slices.Index(tools, "bash"); i >= 0 {
				tools[i] = ShellTool
			}
			value = append(tools, EditTool, ReadTool)
		}
	}
	return map[string]string{
		"enabled": "enabled", "level": "level", "autoDeny": "auto_deny", "noUiVerdict": "unattended",
		"allowlist": "allow", "denylist": "ask", "blocklist": "deny", // its denylist asks
		"guardedTools": "hooks.tools", "auditLog": "log.path",
		"failureMode": "classifier.on_failure", "blockOverridable": "classifier.overridable",
		"timeoutMs": "classifier.timeout_seconds", "apiKeyEnv": "classifier.key_env",
	}[name], value
}
