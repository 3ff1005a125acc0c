package interp

import (
	"cmp"
	"os/exec"
	"strconv"
	"strings"
	"sync"
)

// A notation is how a locale writes numbers.
type notation struct {
	point, separator string
	groups           []string // the sizes of groups of digits from the right; the last repeats
}

var notations sync.Map // by the locale's name

// notation asks the system's locale program, since only the C library has the data.
func (sh *Shell) notation() notation {
	name := sh.locale("LC_NUMERIC")
	if isPlainLocale(name) {
		return notation{point: "."}
	}
	if known, ok := notations.Load(name); ok {
		return known.(notation)
	}
	query := exec.Command("/usr/bin/locale", "decimal_point", "thousands_sep", "grouping")
	query.Env = []string{"LC_ALL=" + name}
	out, _ := query.Output() // where there is no such locale, bash writes as in C too
	lines := append(strings.Split(string(out), "\n"), "", "")
	n := notation{cmp.Or(lines[0], "."), lines[1], strings.Split(lines[2], ";")}
	notations.Store(name, n)
	return n
}

// group puts separators among the digits that a number starts with.
func (n notation) group(number string) string {
	end := len(number) - len(strings.TrimLeft(number, "0123456789"))
	for i := 0; n.separator != ""; i++ {
		size, _ := strconv.Atoi(n.groups[min(i, len(n.groups)-1)])
		if size <= 0 || size >= end {
			break
		}
		end -= size
		number = number[:end] + n.separator + number[end:]
	}
	return number
}
