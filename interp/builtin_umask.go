package interp

import (
	"fmt"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"
)

func init() { define("umask", umask) }

func umask(sh *Shell, args []string) int {
	flags, args, ok := sh.flags(args, "pS")
	if !ok {
		return 2
	}
	if len(args) > 0 {
		mask, ok := parseUmask(args[0], sh.umask)
		if !ok {
			return sh.fail(1, "%s: invalid mode", args[0])
		}
		if sh.umask = mask; sh.isRoot() {
			sh.proc.umaskLock.Lock()
			sh.proc.umask = mask
			unix.Umask(mask)
			sh.proc.umaskLock.Unlock()
		}
		if !flags.has('S') {
			return 0
		}
	}
	text, prefix := fmt.Sprintf("%04o", sh.umask), "umask "
	if flags.has('S') {
		var clauses []string
		for i, who := range "ugo" {
			allowed := []string{"", "x", "w", "wx", "r", "rx", "rw", "rwx"}[^sh.umask>>(6-3*i)&7]
			clauses = append(clauses, string(who)+"="+allowed)
		}
		text, prefix = strings.Join(clauses, ","), "umask -S "
	}
	if !flags.has('p') {
		prefix = ""
	}
	return sh.print(prefix + text + "\n")
}

func parseUmask(text string, current int) (mask int, ok bool) {
	if text != "" && isDigit(text[0]) {
		n, err := strconv.ParseUint(text, 8, 12)
		return int(n) & 0o777, err == nil
	}
	allowed := ^current & 0o777
	for clause := range strings.SplitSeq(text, ",") {
		at := strings.IndexAny(clause, "+-=")
		if at < 0 {
			return 0, false
		}
		who, okWho := permissionBits(clause[:at], "ugoa", 0o700, 0o070, 0o007, 0o777)
		what, okWhat := permissionBits(clause[at+1:], "rwx", 0o444, 0o222, 0o111)
		if !okWho || !okWhat {
			return 0, false
		}
		if who == 0 {
			who = 0o777
		}
		switch clause[at] {
		case '+':
			allowed |= who & what
		case '-':
			allowed &^= who & what
		default:
			allowed = allowed&^who | who&what
		}
	}
	return ^allowed & 0o777, true
}

func permissionBits(text, letters string, values ...int) (bits int, ok bool) {
	for _, letter := range text {
		at := strings.IndexRune(letters, letter)
		if at < 0 {
			return 0, false
		}
		bits |= values[at]
	}
	return bits, true
}
