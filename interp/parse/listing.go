package parse

import (
	"bytes"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// Harnesses load hundreds of functions before every command, and call few. Each
// is in the layout of declare -f, with trailing blanks that no person types:
//
//	name ()␣
//	{␣
//	    an indented body
//	}
//
// Such a listing is recognised by its lines, and is parsed only when it is called.

// A Listing is a function's definition that has not been parsed.
type Listing struct{ Name, Body string }

const listingHead, listingOpen = " () \n", "{ \n"

// listing takes a listing from the source. If anything casts doubt on where it
// ends, the lines that were taken are left for the parser.
func (r *Reader) listing() (Listing, bool) {
	at := 0
	next := func() []byte {
		if at == len(r.text) {
			r.take()
		}
		line := r.text[at:]
		if end := bytes.IndexByte(line, '\n'); end >= 0 {
			line = line[:end+1]
		}
		at += len(line)
		return line
	}
	name, ok := bytes.CutSuffix(next(), []byte(listingHead))
	from := at
	if !ok || !syntax.ValidName(string(name)) || syntax.IsKeyword(string(name)) || string(next()) != listingOpen {
		return Listing{}, false
	}
	line := next()
	for bytes.HasPrefix(line, []byte("    ")) || string(line) == "\n" {
		line = next()
	}
	to := at
	if after := next(); strings.TrimSuffix(string(line), "\n") != "}" || len(after) > 0 && !bytes.HasSuffix(after, []byte(listingHead)) {
		return Listing{}, false
	}
	body := string(r.text[from:to])
	if strings.Contains(strings.ReplaceAll(body, "<<<", ""), "<<") || !quotesClose(body) {
		return Listing{}, false
	}
	r.fed = to
	return Listing{string(name), unmask(body)}, true
}

func quotesClose(text string) bool {
	var open byte
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case c == '\\' && open != '\'':
			i++
		case c == open:
			open = 0
		case open == 0 && (c == '\'' || c == '"'):
			open = c
		}
	}
	return open == 0
}
