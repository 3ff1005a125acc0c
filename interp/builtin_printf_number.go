package interp

import (
	"errors"
	"math"
	"strconv"
	"strings"
)

func (f *formatter) whole(c conversion, verb byte) {
	signed := verb == 'd' || verb == 'i'
	n := f.integer(signed)
	magnitude, prefix, base := uint64(n), "", 10
	switch {
	case signed:
		if prefix = c.sign(n < 0); n < 0 {
			magnitude = -magnitude
		}
	case verb == 'o':
		base = 8
	case verb != 'u':
		if base = 16; c.has("#") && n != 0 {
			prefix = "0" + string(verb)
		}
	}
	digits := strconv.FormatUint(magnitude, base)
	if c.precision == 0 && n == 0 {
		digits = ""
	}
	if c.has("'") && base == 10 {
		digits = f.sh.notation().group(digits)
	}
	digits = strings.Repeat("0", max(c.precision-len(digits), 0)) + digits
	if verb == 'o' && c.has("#") && !strings.HasPrefix(digits, "0") {
		digits = "0" + digits
	} else if verb == 'X' {
		digits = strings.ToUpper(digits)
	}
	f.pad(c, prefix, digits, c.precision < 0)
}

// character is the value of an argument such as 'A.
func (f *formatter) character(arg string) (code int64, ok bool) {
	if arg == "" || arg[0] != '\'' && arg[0] != '"' {
		return 0, arg == ""
	}
	if len(arg) == 1 {
		return 0, true
	}
	if r, size := f.sh.characters(arg).Next(arg[1:]); size > 1 {
		return int64(r), true
	}
	return int64(arg[1]), true
}

// integer reads an argument as strtol does: what comes before an error still counts.
func (f *formatter) integer(signed bool) int64 {
	arg := f.next()
	if code, ok := f.character(arg); ok {
		return code
	}
	text, negative := strings.CutPrefix(strings.TrimLeft(arg, " \t\n"), "-")
	if !negative {
		text = strings.TrimPrefix(text, "+")
	}
	base, valid := 10, "0123456789"
	if len(text) > 2 && strings.EqualFold(text[:2], "0x") {
		text, base, valid = text[2:], 16, "0123456789abcdefABCDEF"
	} else if strings.HasPrefix(text, "0") {
		base, valid = 8, valid[:8]
	}
	junk := strings.TrimLeft(text, valid)
	magnitude, err := strconv.ParseUint(text[:len(text)-len(junk)], base, 64)
	if junk != "" || text == "" {
		f.status = f.sh.fail(1, "%s: invalid number", arg)
	}
	overflow := errors.Is(err, strconv.ErrRange)
	if most := uint64(math.MaxInt64) + uint64(truth(negative)); signed && magnitude > most {
		magnitude, overflow = most, true
	}
	if overflow {
		f.sh.fail(0, "warning: %s: Numerical result out of range", arg)
	}
	if negative && (signed || !overflow) {
		magnitude = -magnitude
	}
	return int64(magnitude)
}

func (f *formatter) fraction(c conversion, verb byte) {
	arg := f.next()
	number := strings.TrimLeft(arg, " \t\n")
	if code, ok := f.character(arg); ok {
		number = strconv.FormatInt(code, 10)
	}
	notation := f.sh.notation()
	if notation.point != "." {
		number = strings.NewReplacer(notation.point, ".", ".", notation.point).Replace(number)
	}
	x, ok := parseLongDouble(number)
	if !ok {
		f.status = f.sh.fail(1, "%s: invalid number", arg)
	}
	if c.precision < 0 && verb|0x20 != 'a' {
		c.precision = 6
	}
	text, finite := x.text(verb|0x20, c.precision, c.has("#"))
	if verb < 'a' {
		text = strings.ToUpper(text)
	}
	digits := strings.Replace(strings.TrimLeft(text, "+-"), ".", notation.point, 1)
	if c.has("'") {
		digits = notation.group(digits)
	}
	f.pad(c, c.sign(strings.HasPrefix(text, "-")), digits, finite)
}
