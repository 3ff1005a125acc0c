package interp

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"golang.org/x/term"
)

// The Runner's test knows the files, and gshell uses it for them. It does not
// follow POSIX's rules by the number of arguments, or refuse a bad number.

func init() {
	define("test", test)
	define("[", func(sh *Shell, args []string) int {
		if len(args) == 0 || args[len(args)-1] != "]" {
			return sh.fail(2, "missing `]'")
		}
		return test(sh, args[:len(args)-1])
	})
}

type testParser struct {
	sh    *Shell
	args  []string
	depth int
	err   error
}

func test(sh *Shell, args []string) int {
	t := testParser{sh: sh}
	result := t.counted(args)
	if t.err != nil {
		return sh.fail(2, "%v", t.err)
	}
	return statusOf(result)
}

func (t *testParser) fail(err error) bool {
	if t.args = nil; t.err == nil {
		t.err = err
	}
	return false
}

func (t *testParser) counted(a []string) bool {
	switch n := len(a); {
	case n == 0:
		return false
	case n == 1:
		return a[0] != ""
	case n == 3 && isComparison(a[1]):
		return t.compare(a[0], a[1], a[2])
	case n == 3 && a[1] == "-a":
		return a[0] != "" && a[2] != ""
	case n == 3 && a[1] == "-o":
		return a[0] != "" || a[2] != ""
	case n <= 4 && a[0] == "!":
		return !t.counted(a[1:])
	case n == 2 && isUnaryTest(a[0]):
		return t.sh.unaryTest(a[0], a[1])
	case n == 2:
		return t.fail(fmt.Errorf("%s: unary operator expected", a[0]))
	case n <= 4 && a[0] == "(" && a[n-1] == ")":
		return t.counted(a[1 : n-1])
	case n == 3:
		return t.fail(fmt.Errorf("%s: binary operator expected", a[1]))
	}
	t.args = a
	result := t.either()
	if len(t.args) > 0 {
		return t.fail(errors.New("too many arguments"))
	}
	return result
}

func (t *testParser) take(word string) bool {
	if len(t.args) == 0 || t.args[0] != word {
		return false
	}
	t.args = t.args[1:]
	return true
}

func (t *testParser) either() (result bool) {
	for more := true; more; more = t.take("-o") {
		all := t.term()
		for t.take("-a") {
			all = t.term() && all
		}
		result = result || all
	}
	return result
}

func (t *testParser) term() bool {
	a := t.args
	if t.depth++; t.depth > maxExpressionDepth {
		return t.fail(errors.New("expression nests too deeply"))
	}
	defer func() { t.depth-- }()
	switch {
	case len(a) == 0:
		return t.fail(errors.New("argument expected"))
	case t.take("!"):
		return !t.term()
	case t.take("("):
		result := t.either()
		if !t.take(")") {
			return t.fail(errors.New("`)' expected"))
		}
		return result
	case len(a) >= 3 && isComparison(a[1]):
		t.args = a[3:]
		return t.compare(a[0], a[1], a[2])
	case len(a) >= 2 && isUnaryTest(a[0]):
		t.args = a[2:]
		return t.sh.unaryTest(a[0], a[1])
	}
	t.args = a[1:]
	return a[0] != ""
}

func isComparison(op string) bool {
	return slices.Contains([]string{"=", "!=", "-eq", "-ne", "-lt", "-le", "-gt", "-ge", "==", "<", ">", "-nt", "-ot", "-ef"}, op)
}

func isUnaryTest(op string) bool {
	return len(op) == 2 && op[0] == '-' && strings.IndexByte("abcdefghknoprstuvwxzGLNORS", op[1]) >= 0
}

func (t *testParser) compare(a, op, b string) bool {
	switch op {
	case "=", "==":
		return a == b
	case "!=":
		return a != b
	case "<":
		return a < b
	case ">":
		return a > b
	case "-nt", "-ot", "-ef":
		return t.sh.fileComparison(a, op, b)
	}
	var numbers [2]int
	for i, text := range [2]string{a, b} {
		var ok bool
		if numbers[i], ok = parseInteger(text); !ok {
			return t.fail(fmt.Errorf("%s: integer expression expected", text))
		}
	}
	return compareNumbers(int64(numbers[0]), op, int64(numbers[1]))
}

func compareNumbers(a int64, op string, b int64) bool {
	switch op {
	case "-eq":
		return a == b
	case "-ne":
		return a != b
	case "-lt":
		return a < b
	case "-le":
		return a <= b
	case "-gt":
		return a > b
	}
	return a >= b
}

// testPath names a file for the Runner, whose own folder is always the root.
func (sh *Shell) testPath(name string) string { return sh.absolute(sh.resolve(name)) }

func (sh *Shell) fileComparison(a, op, b string) bool {
	return sh.runnerBuiltin("test", sh.testPath(a), op, sh.testPath(b)) == 0
}

func (sh *Shell) unaryTest(op, operand string) bool {
	switch op {
	case "-n":
		return operand != ""
	case "-z":
		return operand == ""
	case "-v":
		ref, ok := sh.parseReference(operand)
		return (ok || isNumber(operand)) && sh.fetch(ref).set
	case "-R":
		return sh.lookup(operand).has(attrNameref)
	case "-o":
		o, known := optionNamed(setOptions, operand)
		return known && sh.is(o)
	case "-t":
		n, ok := parseInteger(operand)
		return ok && sh.fds.get(n) != nil && term.IsTerminal(sh.fds.get(n).fd)
	}
	return operand != "" && sh.runnerBuiltin("test", op, sh.testPath(operand)) == 0
}
