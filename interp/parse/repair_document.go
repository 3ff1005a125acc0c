package parse

import (
	"bytes"
	"regexp"
)

// closeDocument gives a line of its own to a here-document's delimiter that is
// followed by the end of its substitution. bash accepts that, and the parser reads on.
func (r *Reader) closeDocument() bool {
	opened := regexp.MustCompile(`[$<>]\(`).FindIndex(r.text)
	if opened == nil {
		return false
	}
	operator := regexp.MustCompile(`(?:^|[^<])<<(-?)[ \t]*['"\\]?([\w.-]+).*\n`)
	for at := opened[0]; ; {
		match := operator.FindSubmatchIndex(r.text[at:])
		if match == nil {
			return false
		}
		stripsTabs, delimiter := match[2] < match[3], r.text[at+match[4]:at+match[5]]
		at += match[1]
		for line := range bytes.Lines(r.text[at:]) {
			if at += len(line); stripsTabs {
				line = bytes.TrimLeft(line, "\t")
			}
			rest, ok := bytes.CutPrefix(line, delimiter)
			if ok && bytes.HasPrefix(bytes.TrimLeft(rest, " \t"), []byte(")")) {
				r.splice(at-len(rest), at-len(rest), "\n")
				r.added++
				return true
			}
			if ok && string(rest) == "\n" {
				break
			}
		}
	}
}
