package interp

import (
	"regexp"
	"strings"

	"gshell/interp/glob"
	"gshell/interp/quote"

	"mvdan.cc/sh/v3/syntax"
)

// conditional lowers [[ … ]], because the Runner evaluates no arithmetic in
// comparisons, and reads regular expressions as Go's and not as POSIX's.
func (l lowerer) conditional(c *syntax.TestClause) func(*Shell) int {
	test := l.condition(c.X)
	return func(sh *Shell) int {
		sh.debugTrap()
		return test(sh)
	}
}

func (l lowerer) condition(expr syntax.TestExpr) func(*Shell) int {
	switch x := expr.(type) {
	case *syntax.ParenTest:
		return l.condition(x.X)
	case *syntax.UnaryTest:
		if x.Op == syntax.TsNot {
			inner := l.condition(x.X)
			return func(sh *Shell) int { return statusOf(inner(sh) != 0) }
		}
		return l.unaryCondition(x.Op.String(), x.X)
	case *syntax.BinaryTest:
		if x.Op != syntax.AndTest && x.Op != syntax.OrTest {
			return l.comparison(x)
		}
		left, right := l.condition(x.X), l.condition(x.Y)
		return func(sh *Shell) int {
			if status := left(sh); (status == 0) != (x.Op == syntax.AndTest) || sh.flow != flowOn {
				return status
			}
			return right(sh)
		}
	}
	return l.unaryCondition("-n", expr)
}

func (l lowerer) conditionWord(expr syntax.TestExpr) word {
	w, _ := expr.(*syntax.Word)
	return l.word(w, unquoted)
}

func (l lowerer) unaryCondition(op string, expr syntax.TestExpr) func(*Shell) int {
	w := l.conditionWord(expr)
	return func(sh *Shell) int {
		expand := sh.text
		if op == "-v" {
			expand = sh.arithmeticText // a subscript is expanded once more
		}
		text := expand(w)
		if sh.is(optXtrace) {
			sh.trace("[[ " + op + " " + traced(text) + " ]]")
		}
		return statusOf(sh.unaryTest(op, text))
	}
}

func traced(text string) string {
	if text == "" {
		return quote.Single(text)
	}
	return text
}

func (l lowerer) comparison(x *syntax.BinaryTest) func(*Shell) int {
	op, left, right := x.Op.String(), l.conditionWord(x.X), l.conditionWord(x.Y)
	return func(sh *Shell) int {
		a, b := sh.text(left), ""
		switch op {
		case "=", "==", "!=":
			b = sh.patternText(right)
		case "=~":
			b = sh.regexpText(right)
		default:
			b = sh.text(right)
		}
		if sh.is(optXtrace) {
			sh.trace("[[ " + traced(a) + " " + op + " " + traced(b) + " ]]")
		}
		switch op {
		case "=", "==", "!=":
			return statusOf(glob.Compile(b, sh.characters(a)|glob.Extended|sh.foldMode()).Match(a) == (op != "!="))
		case "=~":
			return sh.matchRegexp(a, b)
		case "<":
			return statusOf(sh.collation()(a, b) < 0)
		case ">":
			return statusOf(sh.collation()(a, b) > 0)
		case "-nt", "-ot", "-ef":
			return statusOf(sh.fileComparison(a, op, b))
		}
		var numbers [2]int64
		for i, text := range [2]string{a, b} {
			var err error
			if numbers[i], err = sh.evaluate(text); err != nil {
				sh.warn("[[: %v", err)
				return 1
			}
		}
		return statusOf(compareNumbers(numbers[0], op, numbers[1]))
	}
}

func (sh *Shell) matchRegexp(text, expression string) int {
	source, supported := translateRegexp(expression)
	if !supported {
		sh.abandon("%s: gshell does not support back-references in regular expressions", expression)
		return 2
	}
	if sh.is(optNocasematch) {
		source = "(?i)" + source
	}
	cached, ok := sh.proc.regexps.Load(source)
	if !ok {
		re, err := regexp.Compile("(?s)" + source)
		if err != nil {
			return 2
		}
		re.Longest()
		cached = re
		if sh.proc.regexpCount.Add(1)%maxCachedRegexps == 0 {
			sh.proc.regexps.Clear()
		}
		sh.proc.regexps.Store(source, re)
	}
	groups := cached.(*regexp.Regexp).FindStringSubmatch(text)
	*sh.vars.mutableAt("BASH_REMATCH", 0) = variable{attrs: attrIndexed, set: true, list: groups, owner: sh.vars.owner}
	return statusOf(groups != nil)
}

const maxCachedRegexps = 256

// translateRegexp turns a POSIX extended expression, with glibc's escapes, into Go's syntax.
func translateRegexp(posix string) (source string, supported bool) {
	var b strings.Builder
	for i := 0; i < len(posix); i++ {
		switch c := posix[i]; {
		case c == '[':
			i += translateBracket(&b, posix[i:]) - 1
		case c == '\\' && i+1 < len(posix):
			i++
			switch c = posix[i]; {
			case '1' <= c && c <= '9':
				return "", false
			case c == '<' || c == '>':
				b.WriteString(`\b`)
			case strings.IndexByte("wWsSbB", c) >= 0:
				b.WriteString(posix[i-1 : i+1])
			default:
				b.WriteString(regexp.QuoteMeta(posix[i : i+1]))
			}
		case c == '?' && i > 0 && posix[i-1] == '(' && !strings.HasSuffix(b.String(), `\(`), c == '{' && i == 0:
			return "(", true // Go would accept these, so hand it something that it refuses
		case c == '{' && strings.HasPrefix(posix[i:], "{,"):
			b.WriteString("{0")
		default:
			b.WriteByte(c)
		}
	}
	return b.String(), true
}

// translateBracket copies a bracket expression, in which POSIX gives a backslash no meaning.
func translateBracket(b *strings.Builder, posix string) (size int) {
	first := len(posix) - len(strings.TrimPrefix(posix[1:], "^"))
	b.WriteString(posix[:first])
	for i := first; i < len(posix); i++ {
		switch c := posix[i]; {
		case c == ']' && i > first:
			b.WriteByte(c)
			return i + 1
		case strings.HasPrefix(posix[i:], "[:") && strings.Contains(posix[i+2:], ":]"):
			end := i + 2 + strings.Index(posix[i+2:], ":]") + 2
			b.WriteString(posix[i:end])
			i = end - 1
		case c == '\\' || c == '[' || c == ']':
			b.WriteString(`\` + string(c))
		default:
			b.WriteByte(c)
		}
	}
	return len(posix)
}
