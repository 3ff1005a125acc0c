package interp

import (
	"fmt"
	"strconv"
	"strings"
)

// maxExpressionDepth bounds parentheses and variables that hold expressions, as in bash.
const maxExpressionDepth = 1024

// A calculator evaluates an expression as it reads it.
type calculator struct {
	sh       *Shell
	text     string
	at       int
	token    int // where the latest token began, for messages
	skipping int // within the branch of && || or ?: that is not taken
	err      error
}

func (sh *Shell) evaluate(text string) (int64, error) {
	if isPlainNumber(text) {
		return strconv.ParseInt(text, 10, 64)
	}
	c := calculator{sh: sh, text: text}
	if c.peek() == 0 || sh.flow != flowOn {
		return 0, nil
	}
	n := c.sequence()
	if c.peek() != 0 {
		c.token = c.at
		if strings.IndexByte("=)(:", c.peek()) < 0 && !isNameByte(c.peek()) {
			c.fail("syntax error: invalid arithmetic operator")
		}
		c.fail("syntax error in expression")
	}
	return n, c.err
}

func isNameByte(c byte) bool { return c == '_' || isDigit(c) || 'a' <= c|0x20 && c|0x20 <= 'z' }

func (c *calculator) fail(problem string) {
	c.failWith(fmt.Errorf("%s: %s (error token is \"%s\")", strings.TrimSpace(c.text), problem, c.text[c.token:]))
}

func (c *calculator) failWith(err error) {
	if c.err == nil {
		c.err = err
		c.skipping++
	}
	c.at = len(c.text)
}

// peek returns the next character that matters, or 0. Double quotes do not.
func (c *calculator) peek() byte {
	for ; c.at < len(c.text); c.at++ {
		if next := c.text[c.at]; !isBlank(next) && next != '"' {
			return next
		}
	}
	return 0
}

func (c *calculator) take(token string) bool {
	if c.peek() != token[0] || !strings.HasPrefix(c.text[c.at:], token) {
		return false
	}
	c.token = c.at
	c.at += len(token)
	return true
}

func (c *calculator) sequence() int64 {
	n := c.assignment()
	for c.take(",") {
		n = c.assignment()
	}
	return n
}

func (c *calculator) assignment() int64 {
	start := c.at
	if name := c.name(); name != "" {
		op, _ := c.operator()
		if rest := c.text[min(c.at+len(op), len(c.text)):]; strings.HasPrefix(rest, "=") && op != "==" {
			c.at += len(op) + 1
			if op == "" {
				n := c.assignment()
				return c.store(c.resolve(name), n)
			}
			ref := c.resolve(name)
			old := c.load(ref)
			return c.store(ref, c.apply(op, old, c.assignment()))
		}
	}
	c.at = start
	n := c.choice()
	if c.take("=") {
		c.fail("attempted assignment to non-variable")
	}
	return n
}

// unless evaluates an operand without its effects if skip is set.
func (c *calculator) unless(skip bool, precedence int) int64 {
	if skip {
		c.skipping++
		defer func() { c.skipping-- }()
	}
	switch precedence {
	case anyExpression:
		return c.sequence()
	case anyChoice:
		return c.choice()
	}
	return c.binary(precedence)
}

const anyExpression, anyChoice = -1, 0

func (c *calculator) choice() int64 {
	condition := c.binary(1)
	if !c.take("?") {
		return condition
	}
	yes := c.unless(condition == 0, anyExpression)
	if !c.take(":") {
		c.fail("`:' expected for conditional expression")
	}
	if no := c.unless(condition != 0, anyChoice); condition == 0 {
		return no
	}
	return yes
}

// operator looks at the next binary operator, without taking it.
func (c *calculator) operator() (op string, precedence int) {
	if c.peek() == 0 {
		return "", 0
	}
	for size := min(2, len(c.text)-c.at); size > 0; size-- {
		op = c.text[c.at : c.at+size]
		if precedence = precedenceOf(op); precedence > 0 {
			return op, precedence
		}
	}
	return "", 0
}

func precedenceOf(op string) int {
	switch op {
	case "||":
		return 1
	case "&&":
		return 2
	case "|":
		return 3
	case "^":
		return 4
	case "&":
		return 5
	case "==", "!=":
		return 6
	case "<", ">", "<=", ">=":
		return 7
	case "<<", ">>":
		return 8
	case "+", "-":
		return 9
	case "*", "/", "%":
		return 10
	case "**":
		return 11
	}
	return 0
}

func (c *calculator) binary(least int) int64 {
	n := c.unary()
	for {
		op, precedence := c.operator()
		if precedence < least {
			return n
		}
		c.take(op)
		if op != "**" {
			precedence++
		}
		n = c.apply(op, n, c.unless(op == "&&" && n == 0 || op == "||" && n != 0, precedence))
	}
}

func truth(b bool) int64 { return int64(statusOf(!b)) }

func (c *calculator) apply(op string, a, b int64) int64 {
	switch op {
	case "+":
		return a + b
	case "-":
		return a - b
	case "*":
		return a * b
	case "<":
		return truth(a < b)
	case ">":
		return truth(a > b)
	case "<=":
		return truth(a <= b)
	case ">=":
		return truth(a >= b)
	case "==":
		return truth(a == b)
	case "!=":
		return truth(a != b)
	case "&&":
		return truth(a != 0 && b != 0)
	case "||":
		return truth(a != 0 || b != 0)
	case "&":
		return a & b
	case "|":
		return a | b
	case "^":
		return a ^ b
	case "<<":
		return a << (b & 63)
	case ">>":
		return a >> (b & 63)
	case "**":
		return c.power(a, b)
	}
	switch {
	case b != 0 && op == "/":
		return a / b
	case b != 0:
		return a % b
	case c.skipping == 0:
		c.fail("division by 0")
	}
	return 0
}

func (c *calculator) power(base, exponent int64) int64 {
	if exponent < 0 {
		c.fail("exponent less than 0")
	}
	n := int64(1)
	for ; exponent > 0; exponent >>= 1 {
		if exponent&1 != 0 {
			n *= base
		}
		base *= base
	}
	return n
}

func (c *calculator) unary() int64 {
	if c.sh.expressionDepth >= maxExpressionDepth {
		c.fail("expression recursion level exceeded")
		return 0
	}
	c.sh.expressionDepth++
	n := c.operand()
	c.sh.expressionDepth--
	return n
}
