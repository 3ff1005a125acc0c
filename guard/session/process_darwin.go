package session

import (
	"encoding/binary"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sys/unix"
)

// macOS has no unused limit, but no file reaches four exabytes.
var markedLimits = [...]int{unix.RLIMIT_FSIZE}

const (
	markedLimitNames = "ulimit -f"
	sharedTemp       = "/tmp"
)

// hardLimit can see only this process.
func hardLimit(pid, resource int) uint64 {
	var limit unix.Rlimit
	if pid == 0 {
		_ = unix.Getrlimit(resource, &limit)
	}
	return limit.Max
}

func inspect(pid int) (process, bool) {
	info, err := unix.SysctlKinfoProc("kern.proc.pid", pid)
	if err != nil {
		return process{pid: pid}, false
	}
	return process{
		pid:    pid,
		parent: int(info.Eproc.Ppid),
		name:   unix.ByteSliceToString(info.Proc.P_comm[:]),
		born:   strconv.FormatInt(info.Proc.P_starttime.Nano(), 10),
	}, true
}

func (p process) started() time.Time {
	nanoseconds, _ := strconv.ParseInt(p.born, 10, 64) // inspect wrote it
	return time.Unix(0, nanoseconds)
}

// arguments reads kern.procargs2: a count, the program's path, then the arguments.
func (p process) arguments() []string {
	raw, err := unix.SysctlRaw("kern.procargs2", p.pid)
	if err != nil || len(raw) < 4 {
		return nil
	}
	count := int(binary.NativeEndian.Uint32(raw))
	words := strings.FieldsFunc(string(raw[4:]), func(r rune) bool { return r == 0 })
	if len(words) <= count {
		return nil
	}
	return words[1 : 1+count]
}

// environment knows no variable, which stands for the account's usual folders.
func (process) environment() func(name string) string { return func(string) string { return "" } }
