package parse

import (
	"errors"
	"fmt"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// An Error is a syntax error in bash's words.
type Error struct {
	Line    int
	Message string
	Source  string // the line at fault; empty if the input ended too soon
	CRLF    bool   // the text has Windows line endings, which are a likely cause
}

func (e *Error) Error() string { return e.Message }

// locate returns where the parser gave up, and why.
func locate(err error) (at syntax.Pos, text string, incomplete bool) {
	if e, ok := errors.AsType[syntax.ParseError](err); ok {
		return e.Pos, e.Text, e.Incomplete
	}
	e, _ := errors.AsType[syntax.LangError](err)
	return e.Pos, e.Feature, false
}

func (r *Reader) explain(err error) *Error {
	pos, reason, incomplete := locate(err)
	text := string(r.text)
	at := min(offset(pos), len(text))
	e := &Error{Line: r.Line + int(pos.Line()), CRLF: strings.Contains(unmask(text), "\r\n")}
	switch {
	case strings.HasPrefix(reason, "nesting is deeper"):
		e.Message = "syntax error: " + reason
	case incomplete && at < len(text) && strings.Contains(reason, "reached EOF without"):
		if closer := closerOf(text[at:]); closer != "" {
			e.Message = fmt.Sprintf("unexpected EOF while looking for matching `%s'", closer)
			break
		}
		fallthrough
	case incomplete:
		e.Line = r.Line + strings.Count(strings.TrimSuffix(text, "\n"), "\n") + 2
		e.Message = "syntax error: unexpected end of file"
	default:
		start := strings.LastIndexByte(text[:at], '\n') + 1
		line, _, _ := strings.Cut(text[start:], "\n")
		e.Source = unmask(line)
		e.Message = fmt.Sprintf("syntax error near unexpected token `%s'", unmask(culprit(text[at:], reason)))
	}
	return e
}

func closerOf(text string) string {
	switch {
	case strings.HasPrefix(text, "$("):
		return ")"
	case strings.HasPrefix(text, "${"):
		return "}"
	case strings.HasPrefix(text, "$'"):
		return "'"
	case strings.IndexByte("'\"`", text[0]) >= 0:
		return text[:1]
	}
	return ""
}

// culprit picks the token that bash would name. The parser points at the token
// that lacks a sequel where bash names what came in its place.
func culprit(text, reason string) string {
	token := firstToken(text)
	if strings.Contains(reason, "must be followed by") {
		return firstToken(strings.TrimLeft(strings.TrimPrefix(text, token), " \t"))
	}
	return token
}

func firstToken(text string) string {
	const operators = ";&|<>"
	switch {
	case text == "" || text[0] == '\n':
		return "newline"
	case text[0] == '(' || text[0] == ')':
		return text[:1]
	case strings.IndexByte(operators, text[0]) >= 0:
		return text[:len(text)-len(strings.TrimLeft(text, operators))]
	}
	if end := strings.IndexAny(text, operators+" \t\n()"); end >= 0 {
		return text[:end]
	}
	return text
}
