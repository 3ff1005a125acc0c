package integration

import (
	"errors"
	"io/fs"
	"strings"
)

// generatedMark tells gshell's own files from the user's.
const generatedMark = "Written by gshell setup, and deleted by gshell setup --remove."

// ownFile is a file that holds nothing but wiring. Its text must contain generatedMark.
func ownFile(path, text string, mode fs.FileMode) edit {
	ours := func(old string) bool { return old == "" || strings.Contains(old, generatedMark) }
	return edit{
		path: path,
		mode: mode,
		add: func(old string, _ values) (string, error) {
			if !ours(old) {
				return "", errors.New("gshell did not write this file; give it another name")
			}
			return text, nil
		},
		remove: func(old string, _ values) (string, error) {
			if ours(old) {
				return "", nil
			}
			return old, nil
		},
	}
}

// ownLine is one line of a shell's start-up file.
func ownLine(path, code string) edit {
	const comment = " # added by gshell setup\n"
	replace := func(text, replacement string) (result string, found bool) {
		var out strings.Builder
		for line := range strings.Lines(text) {
			if strings.HasSuffix(strings.TrimSuffix(line, "\n")+"\n", comment) {
				line, replacement, found = replacement, "", true
			}
			out.WriteString(line)
		}
		return out.String(), found
	}
	return edit{
		path: path,
		mode: 0o644,
		add: func(text string, _ values) (string, error) {
			if result, found := replace(text, code+comment); found {
				return result, nil
			}
			return endLine(text) + code + comment, nil
		},
		remove: func(text string, _ values) (string, error) {
			result, _ := replace(text, "")
			return result, nil
		},
	}
}

// endLine ends text's last line, if it has one.
func endLine(text string) string {
	if text == "" || strings.HasSuffix(text, "\n") {
		return text
	}
	return text + "\n"
}
