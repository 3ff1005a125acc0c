package interp

import (
	"errors"
	"strconv"
	"strings"
)

func (c *calculator) operand() int64 {
	if isDigit(c.peek()) {
		return c.number()
	}
	start := c.at
	if by := c.increment(); by != 0 {
		if name := c.name(); name != "" {
			ref := c.resolve(name)
			return c.store(ref, c.load(ref)+by)
		}
		c.at = start // two signs
	}
	if name := c.name(); name != "" {
		ref := c.resolve(name)
		n := c.load(ref)
		if by := c.increment(); by != 0 {
			c.store(ref, n+by)
		}
		return n
	}
	switch {
	case c.take("!"):
		return truth(c.unary() == 0)
	case c.take("~"):
		return ^c.unary()
	case c.take("-"):
		return -c.unary()
	case c.take("+"):
		return c.unary()
	case c.take("("):
		n := c.sequence()
		if !c.take(")") {
			c.fail("missing `)'")
		}
		return n
	case c.peek() != 0:
		c.token = c.at
	}
	c.fail("syntax error: operand expected")
	return 0
}

func (c *calculator) increment() int64 {
	switch {
	case c.take("++"):
		return 1
	case c.take("--"):
		return -1
	}
	return 0
}

// name takes a variable's name and its subscript, if one comes next.
func (c *calculator) name() string {
	if next := c.peek(); isDigit(next) || !isNameByte(next) {
		return ""
	}
	c.token = c.at
	for c.at < len(c.text) && isNameByte(c.text[c.at]) {
		c.at++
	}
	if c.at < len(c.text) && c.text[c.at] == '[' {
		end := subscriptEnd(c.text[c.at:])
		if end < 0 {
			c.fail("bad array subscript")
			return ""
		}
		c.at += end + 1
	}
	return c.text[c.token:c.at]
}

func (c *calculator) resolve(name string) reference {
	if c.skipping > 0 || name[len(name)-1] != ']' {
		return reference{name: name}
	}
	ref, ok := c.sh.parseReference(name)
	if !ok {
		c.fail("bad array subscript")
		return ref
	}
	ref.literal = true
	return c.sh.pin(c.sh.follow(ref))
}

func (c *calculator) load(ref reference) int64 {
	if c.skipping > 0 {
		return 0
	}
	var text string
	var set bool
	if ref.indexed {
		text, _ = c.sh.element(ref)
		set = c.sh.lookup(ref.name).set
	} else {
		text, set = c.sh.get(ref.name)
	}
	if !set && c.sh.is(optNounset) {
		c.sh.fatal("%s: unbound variable", ref.name)
	}
	n, err := c.sh.evaluate(text)
	if err != nil {
		c.failWith(err)
	}
	return n
}

func (c *calculator) store(ref reference, n int64) int64 {
	if c.skipping == 0 && c.sh.flow == flowOn && !c.sh.assign(ref, strconv.FormatInt(n, 10), false) {
		c.failWith(errors.New(ref.name + ": cannot be assigned"))
	}
	return n
}

const arithmeticDigits = "0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ@_"

func (c *calculator) number() (n int64) {
	c.token = c.at
	for c.at < len(c.text) && (isNameByte(c.text[c.at]) || c.text[c.at] == '#' || c.text[c.at] == '@') {
		c.at++
	}
	digits, base := c.text[c.token:c.at], 10
	if prefix, rest, found := strings.Cut(digits, "#"); found {
		if base, _ = strconv.Atoi(prefix); base < 2 || base > len(arithmeticDigits) || prefix[0] == '0' {
			c.fail("invalid arithmetic base")
		} else if rest == "" {
			c.fail("invalid integer constant")
		}
		digits = rest
	} else if len(digits) > 1 && digits[0] == '0' {
		if base = 8; digits[1]|0x20 == 'x' {
			digits, base = digits[2:], 16
		}
	}
	if base <= 36 {
		digits = strings.ToLower(digits)
	}
	for i := range len(digits) {
		digit := strings.IndexByte(arithmeticDigits, digits[i])
		if digit < 0 || digit >= base {
			c.fail("value too great for base")
		}
		n = n*int64(base) + int64(digit)
	}
	return n
}
