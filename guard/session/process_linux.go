package session

import (
	"strconv"
	"strings"
	"time"

	"golang.org/x/sys/unix"
)

// Linux has not enforced LOCKS or RSS since 2.4, and RTTIME binds only real-time
// threads. RSS is the last resort, as scripts do say ulimit -m unlimited.
var markedLimits = [...]int{unix.RLIMIT_LOCKS, unix.RLIMIT_RTTIME, unix.RLIMIT_RSS}

const (
	markedLimitNames = "one of ulimit -x, -R and -m"
	sharedTemp       = "/dev/shm"
)

func hardLimit(pid, resource int) uint64 {
	var limit unix.Rlimit
	if pid == 0 {
		_ = unix.Getrlimit(resource, &limit)
	} else {
		_ = unix.Prlimit(pid, resource, nil, &limit) // another user's process counts as unmarked
	}
	return limit.Max
}

func (p process) read(file string) string {
	text, _ := readFile("/proc/" + strconv.Itoa(p.pid) + "/" + file)
	return text
}

func inspect(pid int) (process, bool) {
	p := process{pid: pid}
	stat := p.read("stat")
	open, end := strings.IndexByte(stat, '('), strings.LastIndexByte(stat, ')')
	after := strings.Fields(stat[end+1:])
	const parentField, startField = 1, 19 // see proc_pid_stat(5), less the first three
	if open < 0 || end < open || len(after) <= startField {
		return p, false
	}
	p.name, p.born = stat[open+1:end], after[startField]
	p.parent, _ = strconv.Atoi(after[parentField])
	return p, true
}

// started rounds up, to the hundredth of a second in which the kernel counts.
func (p process) started() time.Time {
	var uptime unix.Timespec
	ticks, err := strconv.ParseInt(p.born, 10, 64)
	if err != nil || unix.ClockGettime(unix.CLOCK_BOOTTIME, &uptime) != nil {
		return time.Time{}
	}
	return time.Now().Add(time.Duration(ticks+1)*10*time.Millisecond - time.Duration(uptime.Nano()))
}

func (p process) strings(file string) []string {
	return strings.FieldsFunc(p.read(file), func(r rune) bool { return r == 0 })
}

func (p process) arguments() []string { return p.strings("cmdline") }

// environment reads the variables that the process started with.
func (p process) environment() func(name string) string {
	entries := p.strings("environ")
	return func(name string) string {
		for _, entry := range entries {
			if value, ok := strings.CutPrefix(entry, name+"="); ok {
				return value
			}
		}
		return ""
	}
}
