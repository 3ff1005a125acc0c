package interp

import (
	"fmt"
	"strings"
	"time"

	"golang.org/x/sys/unix"
	"mvdan.cc/sh/v3/syntax"
)

func init() { define("times", times) }

// time is lowered because the Runner prints to standard output and measures no CPU time.
func (l lowerer) time(c *syntax.TimeClause) func(*Shell) int {
	body := l.block()
	if c.Stmt != nil {
		body = l.block(c.Stmt)
	}
	return func(sh *Shell) int {
		began := time.Now()
		userBefore, systemBefore := cpuTime(unix.RUSAGE_SELF, unix.RUSAGE_CHILDREN)
		status := sh.run(body)
		user, system := cpuTime(unix.RUSAGE_SELF, unix.RUSAGE_CHILDREN)
		format := sh.getOr("TIMEFORMAT", "\nreal\t%3lR\nuser\t%3lU\nsys\t%3lS")
		if c.PosixFormat {
			format = "real %2R\nuser %2U\nsys %2S"
		}
		if format != "" && sh.flow != flowStop {
			sh.printError(formatTimes(format, time.Since(began), user-userBefore, system-systemBefore) + "\n")
		}
		return status
	}
}

func cpuTime(who ...int) (user, system time.Duration) {
	for _, w := range who {
		var usage unix.Rusage
		if unix.Getrusage(w, &usage) == nil {
			user += time.Duration(usage.Utime.Nano())
			system += time.Duration(usage.Stime.Nano())
		}
	}
	return user, system
}

func formatTimes(format string, real, user, system time.Duration) string {
	var b strings.Builder
	for {
		before, rest, found := strings.Cut(format, "%")
		if b.WriteString(before); !found || rest == "" {
			return b.String()
		}
		digits := 3
		if isDigit(rest[0]) && len(rest) > 1 {
			digits, rest = min(int(rest[0]-'0'), 3), rest[1:]
		}
		long := rest[0] == 'l' && len(rest) > 1
		if long {
			rest = rest[1:]
		}
		switch i := strings.IndexByte("RUS", rest[0]); {
		case i >= 0:
			d := []time.Duration{real, user, system}[i].Truncate([]time.Duration{1e9, 1e8, 1e7, 1e6}[digits])
			if long {
				fmt.Fprintf(&b, "%dm%.*fs", d/time.Minute, digits, (d % time.Minute).Seconds())
			} else {
				fmt.Fprintf(&b, "%.*f", digits, d.Seconds())
			}
		case rest[0] == 'P':
			fmt.Fprintf(&b, "%.2f", 100*float64(user+system)/float64(max(real, 1)))
		default:
			b.WriteByte(rest[0])
		}
		format = rest[1:]
	}
}

func times(sh *Shell, _ []string) int {
	var text string
	for _, who := range []int{unix.RUSAGE_SELF, unix.RUSAGE_CHILDREN} {
		user, system := cpuTime(who)
		text += formatTimes("%lU %lS\n", 0, user, system)
	}
	return sh.print(text)
}
