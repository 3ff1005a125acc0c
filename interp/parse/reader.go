// Package parse reads shell source with mvdan.cc/sh's parser, one complete line
// at a time, and works around what that parser reads differently from bash.
//
// Every workaround is a rewrite of the text before parsing: characters that the
// parser would change or refuse are masked and put back in the tree, aliases are
// spliced in, and a line that does not parse is repaired and tried again.
package parse

import (
	"errors"
	"io"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// A Reader never takes a line from its source before it needs it, so commands
// that share the source see the rest.
type Reader struct {
	// Source returns the next line with its newline, or "" at the end.
	// continued is set in the middle of a command.
	Source func(continued bool) string
	// Alias, if set, looks up an alias.
	Alias func(name string) (value string, ok bool)
	// Extglob says whether @(…) and its kin may appear in words.
	Extglob bool
	// Listings lets a chunk be a Listing. The Reader may then take a line early.
	Listings bool
	// Line counts the lines before the next chunk.
	Line int

	parser *syntax.Parser
	text   []byte // masked source that has been taken but is in no chunk yet
	fed    int    // how much of text the parser has seen
	whole  bool   // all of the source is one chunk
	masked bool
	ended  bool
	added  int // lines that aliases have put into text
	spans  []aliasSpan
}

// A Chunk is the statements of one complete line.
type Chunk struct {
	Stmts   []*syntax.Stmt
	Listing Listing // in place of Stmts, if it has a name
	Text    Text
	Line    int // add it to a node's line to get the line in the source
}

// Lines is a Source that serves text.
func Lines(text string) func(bool) string {
	return func(bool) string {
		end := strings.IndexByte(text, '\n') + 1
		if end == 0 {
			end = len(text)
		}
		line := text[:end]
		text = text[end:]
		return line
	}
}

// Next returns the next chunk, an *Error or io.EOF. Reading can go on after either.
func (r *Reader) Next() (Chunk, error) {
	r.ended = false
	if len(r.text) == 0 {
		r.masked, r.spans = false, nil
		if !r.take() {
			return Chunk{}, io.EOF
		}
	}
	if r.Listings && r.Alias == nil {
		if listing, ok := r.listing(); ok {
			return r.cut(Chunk{Listing: listing}), nil
		}
	}
	stmts, err := r.parse()
	for rewrites := 0; rewrites < maxRewrites; rewrites++ {
		if err != nil && !r.repair(err) || err == nil && !r.rewrite(stmts) {
			break
		}
		stmts, err = r.parse()
	}
	if err == nil && !r.Extglob {
		err = r.refuseExtglob(stmts)
	}
	if err != nil {
		err = r.explain(err)
		r.fed = len(r.text)
	} else if r.masked {
		for _, stmt := range stmts {
			unmaskTree(stmt)
		}
	}
	return r.cut(Chunk{Stmts: stmts}), err
}

// cut moves the text that has been read into a chunk.
func (r *Reader) cut(chunk Chunk) Chunk {
	chunk.Text, chunk.Line = Text(r.text[:r.fed]), r.Line
	r.Line += strings.Count(string(chunk.Text), "\n") - r.added
	r.added = 0
	r.splice(0, r.fed, "")
	return chunk
}

// maxRewrites bounds the work on one chunk, each rewrite of which parses it again.
const maxRewrites = 1000

// Pending reports whether source has been taken that is in no chunk yet.
func (r *Reader) Pending() bool { return len(r.text) > 0 }

func (r *Reader) take() bool {
	if r.ended {
		return false
	}
	line := r.Source(len(r.text) > 0)
	safe := maskUnreadable(line)
	r.masked = r.masked || len(safe) != len(line)
	r.text = append(r.text, safe...)
	r.ended = line == ""
	return !r.ended
}

// feeder hands the parser one line at a time.
type feeder struct{ *Reader }

func (f feeder) Read(p []byte) (int, error) {
	if f.fed == len(f.text) && !f.take() {
		return 0, io.EOF
	}
	n := 0
	for n < len(p) && f.fed < len(f.text) && (n == 0 || p[n-1] != '\n') {
		p[n] = f.text[f.fed]
		n++
		f.fed++
	}
	return n, nil
}

func (r *Reader) parse() ([]*syntax.Stmt, error) {
	if r.parser == nil {
		r.parser = syntax.NewParser()
	}
	r.fed = 0
	if r.whole {
		file, err := r.parser.Parse(feeder{r}, "")
		if err != nil {
			return nil, err
		}
		return file.Stmts, nil
	}
	var last []*syntax.Stmt
	for stmts, err := range r.parser.InteractiveSeq(feeder{r}) {
		if err != nil {
			return nil, err
		}
		if last = stmts; !r.parser.Incomplete() {
			break
		}
	}
	return last, nil
}

// splice replaces text[from:to].
func (r *Reader) splice(from, to int, with string) {
	r.text = slices.Replace(r.text, from, to, []byte(with)...)
	for i := range r.spans {
		r.spans[i].move(from, to, len(with))
	}
}

// All parses the whole of text as one chunk.
func All(text string) (Chunk, error) {
	r := Reader{Source: Lines(text), Extglob: true, whole: true}
	chunk, err := r.Next()
	if errors.Is(err, io.EOF) {
		err = nil
	}
	return chunk, err
}
