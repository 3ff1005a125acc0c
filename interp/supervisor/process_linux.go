package supervisor

import (
	"bytes"
	"cmp"
	"os"
	"strconv"
	"strings"
	"sync"
	"time"

	"golang.org/x/sys/unix"
)

// A Process is a moment's view of one.
type Process struct {
	ID
	Name string // as ps shows it; a process may choose its own

	started     time.Duration // since boot
	parent      int
	group       int
	foreground  int // the group that has its terminal
	ignoresTerm bool
	laterThread bool // it is a thread other than its process's first

	args       []string // once they have been asked for
	executable string
}

// An ID tells a process from any that has its pid later. It stays the same through an exec.
type ID struct {
	PID int
	era int // the one in which it started
}

// An era is far too short for a pid to be used again.
const era = 100 * time.Millisecond

func (a ID) String() string { return strconv.Itoa(a.PID) + "@" + strconv.Itoa(a.era) }

func (p Process) olderThan(other Process) bool {
	return cmp.Or(cmp.Compare(p.started, other.started), cmp.Compare(p.PID, other.PID)) < 0
}

// findProcess returns the process that a thread belongs to.
func findProcess(thread int) (Process, bool) {
	p, ok := readProcess(thread)
	if !p.laterThread {
		return p, ok
	}
	status, _ := os.ReadFile(p.proc("status"))
	_, rest, _ := bytes.Cut(status, []byte("\nTgid:\t"))
	leader, _, _ := bytes.Cut(rest, []byte("\n"))
	pid, _ := strconv.Atoi(string(leader))
	return readProcess(pid)
}

// procFolder spares each look at a process the walk to /proc.
var procFolder = sync.OnceValue(func() int {
	fd, _ := unix.Open("/proc", unix.O_PATH|unix.O_DIRECTORY|unix.O_CLOEXEC, 0) // Available has seen it
	return fd
})

func readProcess(pid int) (Process, bool) {
	// os.ReadFile would take twice the system calls, on the path of every exec.
	fd, err := unix.Openat(procFolder(), strconv.Itoa(pid)+"/stat", unix.O_RDONLY|unix.O_CLOEXEC, 0)
	if err != nil {
		return Process{}, false
	}
	defer unix.Close(fd)
	var stat [1024]byte
	n, _ := unix.Read(fd, stat[:])
	return parseStat(pid, string(stat[:max(n, 0)]))
}

// parseStat reads the format of proc_pid_stat(5), whose fields count from 1.
func parseStat(pid int, stat string) (Process, bool) {
	open, end := strings.IndexByte(stat, '('), strings.LastIndexByte(stat, ')')
	var fields [36]string
	rest := strings.TrimSpace(stat[end+1:])
	for i := range fields {
		fields[i], rest, _ = strings.Cut(rest, " ")
	}
	if open < 0 || end < open || rest == "" {
		return Process{}, false
	}
	field := func(number int) int {
		n, _ := strconv.Atoi(fields[number-3])
		return n
	}
	started := time.Duration(field(22)) * 10 * time.Millisecond // a clock tick, on amd64 and arm64
	return Process{
		ID: ID{pid, int(started / era)}, Name: stat[open+1 : end], started: started,
		parent: field(4), group: field(5), foreground: field(8), ignoresTerm: field(33)&(1<<(unix.SIGTERM-1)) != 0,
		laterThread: field(38) == -1, // it has no exit signal
	}, true
}

func (p Process) proc(name string) string { return "/proc/" + strconv.Itoa(p.PID) + "/" + name }

// Args returns the process's arguments, or nothing if it has ended.
func (p *Process) Args() []string {
	if p.args == nil {
		text, _ := os.ReadFile(p.proc("cmdline")) // empty if it has ended
		p.args = splitStrings(string(text))
	}
	return p.args
}

// Executable returns the resolved path of the program that it runs: for a script, the interpreter.
func (p *Process) Executable() string {
	if p.executable == "" {
		p.executable, _ = os.Readlink(p.proc("exe")) // empty if it has ended
	}
	return p.executable
}

// InForeground reports whether the process is alive, and may use its terminal now.
func (p Process) InForeground() bool {
	now, ok := readProcess(p.PID)
	return ok && now.ID == p.ID && now.group == now.foreground
}

// tell writes to the process's standard error, which may be a socket and so cannot be opened by name.
func (p Process) tell(message string) {
	process, err := unix.PidfdOpen(p.PID, 0)
	if err != nil {
		return
	}
	defer unix.Close(process)
	stderr, err := unix.PidfdGetfd(process, 2, 0)
	if err != nil {
		if stderr, err = unix.Open(p.proc("fd/2"), unix.O_WRONLY|unix.O_APPEND|unix.O_NONBLOCK|unix.O_NOCTTY|unix.O_CLOEXEC, 0); err != nil {
			return
		}
	}
	defer unix.Close(stderr)
	if await(stderr, unix.POLLOUT, 100)&unix.POLLOUT != 0 {
		_, _ = unix.Write(stderr, []byte(message)) // there is nobody else to tell
	}
}
