package interp

import (
	"regexp"
	"slices"
	"strings"

	"gshell/interp/glob"
	"gshell/interp/quote"
)

// maxValue bounds one value, so that a runaway script gets a message and not the kernel's killer.
const maxValue = 1 << 30

// An expansion collects what the parts of one word produce.
type expansion struct {
	sh       *Shell
	fielded  bool // the result is split into fields and globbed
	segments []segment
	fields   []string

	afterBlank bool // the last field was ended by IFS white space
}

// A segment is text with the knowledge of whether it was quoted.
type segment struct {
	text   string
	quoted bool
	value  bool // it came from an expansion
}

func (sh *Shell) expandWord(w word, fielded bool, fields []string) *expansion {
	var e *expansion
	if n := len(sh.spare); n > 0 {
		e, sh.spare = sh.spare[n-1], sh.spare[:n-1]
	} else {
		e = new(expansion)
	}
	*e = expansion{sh: sh, fielded: fielded, segments: e.segments[:0], fields: fields}
	e.addWord(w)
	sh.spare = append(sh.spare, e) // the caller reads the result before it expands anything else
	return e
}

func (e *expansion) addWord(w word) {
	for _, p := range w {
		p.expand(e)
	}
}

func (e *expansion) add(text string, quoted bool) {
	if text != "" || quoted {
		e.segments = append(e.segments, segment{text: text, quoted: quoted})
	}
}

// addValue adds the result of an expansion, and splits it unless it is quoted.
func (e *expansion) addValue(text string, quoted bool) {
	if !e.fielded {
		e.segments = append(e.segments, segment{text, quoted, true})
		return
	}
	if quoted {
		e.add(text, true)
		return
	}
	ifs := e.sh.ifs()
	for {
		at, size := ifs.next(text)
		if at < 0 {
			e.add(text, false)
			return
		}
		e.add(text[:at], false)
		blank := isBlank(text[at])
		switch {
		case len(e.segments) > 0:
			e.endField()
			e.afterBlank = blank
		case !blank && e.afterBlank:
			e.afterBlank = false
		case !blank:
			e.fields = append(e.fields, "")
		}
		text = text[at+size:]
	}
}

// addList adds the elements of $@, ${a[*]} or their kin.
func (e *expansion) addList(values []string, star, quoted bool) {
	separator := " "
	if star || e.fielded && !quoted {
		separator = e.sh.ifs().first()
	}
	if !e.fielded || quoted && star || !quoted && separator != "" {
		e.addValue(strings.Join(values, separator), quoted)
		return
	}
	for i, value := range values {
		if i > 0 {
			e.endField()
		}
		e.add(value, quoted)
	}
}

func (e *expansion) endField() {
	if len(e.segments) == 0 {
		return
	}
	wild := !e.sh.is(optNoglob) && slices.ContainsFunc(e.segments, func(s segment) bool {
		return !s.quoted && strings.ContainsAny(s.text, "*?[(")
	})
	if !wild || !e.addMatches() {
		e.fields = append(e.fields, e.join(nil))
	}
	e.segments = e.segments[:0]
}

// join makes one string of the segments, passing the quoted ones through escape.
func (e *expansion) join(escape func(string) string) string {
	if len(e.segments) == 1 && (escape == nil || !e.segments[0].quoted) {
		return e.segments[0].text
	}
	size := 0
	for _, s := range e.segments {
		size += len(s.text)
	}
	if size > maxValue {
		e.sh.abandon("expansion is larger than %d MiB", maxValue>>20)
		return ""
	}
	var b strings.Builder
	b.Grow(size)
	for _, s := range e.segments {
		if s.quoted && escape != nil {
			s.text = escape(s.text)
		}
		b.WriteString(s.text)
	}
	return b.String()
}

// addMatches globs the current field, and reports whether that replaced it.
func (e *expansion) addMatches() bool {
	sh := e.sh
	ignore := sh.value("GLOBIGNORE")
	search := glob.Search{
		Mode: sh.globMode("\x80"), Dot: sh.is(optDotglob) || ignore != "", Dots: !sh.is(optGlobskipdots) && ignore == "",
		Star: sh.is(optGlobstar), Resolve: sh.resolve,
	}
	if sh.is(optNocaseglob) {
		search.Mode |= glob.Fold
	}
	names, wild := search.Files(e.join(glob.Escape))
	if !wild {
		return false
	}
	if ignore != "" {
		names = slices.DeleteFunc(names, func(name string) bool { return search.Ignored(name, ignore) })
	}
	if len(names) == 0 && sh.is(optFailglob) {
		sh.abandon("no match: %s", e.join(nil))
	}
	slices.SortFunc(names, sh.collation())
	e.fields = append(e.fields, names...)
	return len(names) > 0 || sh.is(optNullglob)
}

func (sh *Shell) split(fields []string, w word) []string {
	e := sh.expandWord(w, true, fields)
	e.endField()
	return e.fields
}

// text expands a word to one string.
func (sh *Shell) text(w word) string {
	if len(w) == 1 {
		if l, ok := w[0].(*literal); ok {
			return l.text
		}
	}
	return sh.expandWord(w, false, nil).join(nil)
}

// matcher expands a word to a pattern that is to be matched against subject.
func (sh *Shell) matcher(w word, subject string, mode glob.Mode) glob.Pattern {
	return glob.Compile(sh.patternText(w), mode|sh.globMode(subject))
}

func (sh *Shell) patternText(w word) string { return sh.expandWord(w, false, nil).join(glob.Escape) }

func (sh *Shell) globMode(subject string) glob.Mode {
	mode := sh.characters(subject)
	if sh.is(optExtglob) {
		mode |= glob.Extended
	}
	return mode
}

func (sh *Shell) regexpText(w word) string {
	return sh.expandWord(w, false, nil).join(regexp.QuoteMeta)
}

// arithmeticText expands an expression. Values within a subscript are escaped,
// since the subscript is expanded once more when it is evaluated.
func (sh *Shell) arithmeticText(w word) string {
	if len(w) == 1 {
		return sh.text(w)
	}
	e := sh.expandWord(w, false, nil)
	depth := 0
	for i, s := range e.segments {
		if !s.value {
			depth += strings.Count(s.text, "[") - strings.Count(s.text, "]")
		} else if depth > 0 {
			e.segments[i].text = quote.Before(s.text, "[]'\"$`\\~")
		}
	}
	return e.join(nil)
}
