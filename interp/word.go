package interp

import (
	"os/user"
	"strings"

	"gshell/interp/parse"
	"gshell/interp/quote"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"
)

// A word is a lowered word. The Runner loses quoting inside ${x:-…}, drops empty
// fields under a changed IFS, and runs substitutions outside gshell's subshells.
type word []part

// A part adds its text to an expansion.
type part interface{ expand(*expansion) }

// quoting is the context that a word stands in.
type quoting uint8

const (
	unquoted     quoting = iota
	assigned             // the value of an assignment: a tilde may follow a colon
	operand              // in ${x:-…}: even literal text is split
	doubleQuoted         // this and the following are not split or globbed
	quotedOperand
	document
)

type literal struct {
	text   string
	quoted bool
	splits bool
}

func (p *literal) expand(e *expansion) {
	if p.splits {
		e.addValue(p.text, false)
	} else {
		e.add(p.text, p.quoted)
	}
}

type tilde struct{ user string }

func (p *tilde) expand(e *expansion) { e.add(e.sh.home(p.user), true) }

func (sh *Shell) home(name string) string {
	var home string
	var found bool
	switch name {
	case "":
		if home, found = sh.get("HOME"); !found {
			if u, err := user.Current(); err == nil {
				home, found = u.HomeDir, true
			} else {
				home, found = "/", true
			}
		}
	case "+":
		home, found = sh.get("PWD")
	case "-":
		home, found = sh.get("OLDPWD")
	default:
		if i, ok := sh.stackIndex(name); ok {
			home, found = sh.folderStack()[i], true
		} else if u, err := user.Lookup(name); err == nil {
			home, found = u.HomeDir, true
		}
	}
	if !found {
		return "~" + name
	}
	return home
}

func (l lowerer) word(w *syntax.Word, q quoting) word {
	if w == nil {
		return nil
	}
	return l.parts(w.Parts, q)
}

func (l lowerer) parts(parts []syntax.WordPart, q quoting) word {
	w := make(word, 0, len(parts))
	quoted := q >= doubleQuoted
	for i := 0; i < len(parts); i++ {
		switch p := parts[i].(type) {
		case *syntax.Lit:
			text, first := p.Value, i == 0
			for ; i+1 < len(parts); i++ {
				next, ok := parts[i+1].(*syntax.Lit)
				if !ok {
					break
				}
				text += next.Value
			}
			if quoted {
				w = append(w, &literal{text: unescapeQuoted(text, q), quoted: true})
			} else {
				w = appendUnquoted(w, text, q, first, i == len(parts)-1)
			}
		case *syntax.SglQuoted:
			switch {
			case p.Dollar:
				text, _ := quote.ANSI.Decode(p.Value)
				w = append(w, &literal{text: text, quoted: true})
			case quoted: // within double quotes they are ordinary characters
				w = append(w, l.detached().parts(parse.Document("'"+p.Value+"'"), q)...)
			default:
				w = append(w, &literal{text: p.Value, quoted: true})
			}
		case *syntax.DblQuoted:
			if len(p.Parts) == 0 {
				w = append(w, &literal{quoted: true})
			}
			w = append(w, l.parts(p.Parts, doubleQuoted)...)
		case *syntax.ParamExp:
			w = append(w, l.parameter(p, q))
		case *syntax.CmdSubst:
			w = append(w, l.commandSubstitution(p, quoted))
		case *syntax.ProcSubst:
			w = append(w, l.processSubstitution(p))
		case *syntax.ArithmExp:
			w = append(w, &arithmeticExpansion{l.arithmetic(p.X), quoted})
		case *syntax.ExtGlob:
			w = append(w, l.detached().parts(parse.Word(p.Op.String()+p.Pattern.Value+")"), q)...)
		}
	}
	return w
}

func unescapeQuoted(text string, q quoting) string {
	if strings.IndexByte(text, '\\') < 0 {
		return text
	}
	special := "$`\\\""
	switch q {
	case quotedOperand:
		special += "}"
	case document:
		special = special[:3]
	}
	var b strings.Builder
	for i := 0; i < len(text); i++ {
		if text[i] == '\\' && i+1 < len(text) && strings.IndexByte(special, text[i+1]) >= 0 {
			i++
		}
		b.WriteByte(text[i])
	}
	return b.String()
}

// appendUnquoted lowers literal text, which may hold backslashes and tildes.
// first and last say whether it begins and ends its word.
func appendUnquoted(w word, text string, q quoting, first, last bool) word {
	start := 0
	flush := func(end int) {
		if end > start {
			w = append(w, &literal{text: text[start:end], splits: q == operand})
		}
	}
	equals := -1
	if i := strings.IndexByte(text, '='); q == unquoted && first && i > 0 && syntax.ValidName(text[:i]) {
		equals = i // an argument shaped like an assignment has its tildes expanded like one
	}
	inValue := q == assigned || equals > 0
	for i := 0; i < len(text); i++ {
		switch {
		case text[i] == '\\' && i+1 < len(text):
			flush(i)
			_, size := utf8Mode.Next(text[i+1:])
			w = append(w, &literal{text: text[i+1 : i+1+size], quoted: true})
			i += size
			start = i + 1
		case text[i] == '~' && (i == 0 && first || i > start && inValue && (text[i-1] == ':' || i-1 == equals)):
			end := strings.IndexAny(text[i:], "/:")
			if end < 0 && last {
				end = len(text) - i
			}
			if end > 0 && !strings.ContainsAny(text[i:i+end], `\*?[ `) {
				flush(i)
				w = append(w, &tilde{text[i+1 : i+end]})
				start = i + end
				i = start - 1
			}
		}
	}
	flush(len(text))
	return w
}

// A fieldWord is a word that may become any number of fields.
type fieldWord struct {
	word   word
	braces *syntax.Word // set if it has a brace expansion
	lower  lowerer
	whole  bool // always exactly one field
}

func constantWord(text string) fieldWord {
	return fieldWord{word: word{&literal{text: text, quoted: true}}, whole: true}
}

func (l lowerer) fieldWord(w *syntax.Word) fieldWord {
	f := fieldWord{word: l.word(w, unquoted), lower: l}
	if split := (syntax.Word{Parts: w.Parts}); syntax.SplitBraces(&split) {
		f.braces = &split
	}
	return f
}

func (l lowerer) fieldWords(words []*syntax.Word) []fieldWord {
	lowered := make([]fieldWord, len(words))
	for i, w := range words {
		lowered[i] = l.fieldWord(w)
	}
	return lowered
}

func (sh *Shell) fields(words []fieldWord) (fields []string) {
	for i := range words {
		fields = sh.appendFields(fields, &words[i])
	}
	return fields
}

func (sh *Shell) appendFields(fields []string, w *fieldWord) []string {
	switch {
	case w.whole:
		return append(fields, sh.text(w.word))
	case w.braces == nil || !sh.is(optBraceexpand):
		return sh.split(fields, w.word)
	}
	for alternative, err := range expand.BracesSeq(nil, w.braces) {
		if err != nil {
			sh.abandon("%v", err)
		}
		if sh.flow != flowOn {
			break
		}
		fields = sh.split(fields, w.lower.word(alternative, unquoted))
	}
	return fields
}
