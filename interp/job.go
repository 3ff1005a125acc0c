package interp

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"
)

// A job is one child process that the shell does not wait for.
type job struct {
	owner  *Shell // other shells may list it, but not wait for it
	number int    // 0 if it is not in the table: a process substitution, or disowned or reported
	pid    int
	group  bool // it leads a process group
	text   string

	// Guarded by the process's mutex.
	result unix.WaitStatus
	state  jobState
	shown  jobState // as last reported
}

type jobState uint8

const (
	jobRunning jobState = iota
	jobStopped
	jobEnded
)

// maxEndedJobs is how many statuses are kept for wait.
const maxEndedJobs = 4096

// startJob runs sub as a process. A job without text stays out of the table.
func (sh *Shell) startJob(sub *Shell, body *block, text string) *job {
	defer sub.fds.release()
	group := sh.is(optMonitor) && text != ""
	pid, ok := sub.fork(body, group)
	if !ok {
		return nil
	}
	sh.lastJob = pid
	j := &job{owner: sh, pid: pid, group: group, text: text}
	sh.addJob(j)
	go sh.proc.follow(j)
	return j
}

func (sh *Shell) addJob(j *job) {
	if len(sh.jobs) > 2*maxEndedJobs {
		old := sh.jobs[:maxEndedJobs:maxEndedJobs]
		sh.jobs = append(slices.DeleteFunc(old, func(j *job) bool { return sh.stateOf(j) == jobEnded }), sh.jobs[maxEndedJobs:]...)
	}
	sh.jobs = slices.DeleteFunc(sh.jobs, func(other *job) bool { return other.owner != sh || other.pid == j.pid })
	if j.text != "" {
		for _, other := range sh.jobs {
			j.number = max(j.number, other.number)
		}
		j.number++
	}
	sh.jobs = append(sh.jobs, j)
}

// follow keeps a job's state up to date, and reaps it.
func (p *process) follow(j *job) {
	for state := jobRunning; state != jobEnded; {
		result := waitFor(j.pid, j.group)
		if state = jobEnded; result.Stopped() {
			state = jobStopped
		}
		p.mu.Lock()
		j.result, j.state = result, state
		p.mu.Unlock()
		p.broadcast()
	}
}

func (sh *Shell) stateOf(j *job) jobState {
	state, _ := sh.resultOf(j)
	return state
}

func (sh *Shell) resultOf(j *job) (jobState, unix.WaitStatus) {
	sh.proc.mu.Lock()
	defer sh.proc.mu.Unlock()
	return j.state, j.result
}

// table lists the numbered jobs, with the current one last.
func (sh *Shell) table() []*job {
	table := slices.DeleteFunc(slices.Clone(sh.jobs), func(j *job) bool { return j.number == 0 })
	slices.SortStableFunc(table, func(a, b *job) int {
		return int(truth(sh.stateOf(a) == jobStopped) - truth(sh.stateOf(b) == jobStopped))
	})
	return table
}

// findJob resolves %1, %%, %name and their kin.
func (sh *Shell) findJob(spec string) *job {
	table := sh.table()
	text := strings.TrimPrefix(spec, "%")
	if text == "-" && len(table) > 1 {
		return table[len(table)-2]
	}
	for _, j := range slices.Backward(table) {
		within, anywhere := strings.CutPrefix(text, "?")
		if text == "%" || text == "+" || text == "-" || text == strconv.Itoa(j.number) ||
			!isNumber(text) && strings.HasPrefix(j.text, text) || anywhere && strings.Contains(j.text, within) {
			return j
		}
	}
	if spec == "%%" {
		spec = "current"
	}
	sh.fail(1, "%s: no such job", spec)
	return nil
}

func (sh *Shell) signalJob(j *job, sig syscall.Signal) error {
	pid := j.pid
	if j.group {
		pid = -pid
	}
	state := sh.stateOf(j)
	if state == jobEnded && !j.group {
		return unix.ESRCH // its number may be another's by now
	}
	err := unix.Kill(pid, sig)
	if err == nil && state == jobStopped && (sig == unix.SIGTERM || sig == unix.SIGHUP) {
		err = unix.Kill(pid, unix.SIGCONT)
	}
	return err
}

// mark is + for the current job and - for the one before it.
func (sh *Shell) mark(j *job) byte {
	table := sh.table()
	return "+- "[min(len(table)-1-slices.Index(table, j), 2)]
}

// describeJob is one line of jobs. Once an ended job has been shown, it leaves the table.
func (sh *Shell) describeJob(j *job, long bool) string {
	state, result := sh.resultOf(j)
	status, suffix := "Done", ""
	switch {
	case state == jobRunning:
		status, suffix = "Running", " &"
	case state == jobStopped:
		status = "Stopped"
	case result.Signaled():
		status = causeOfDeath(result.Signal())
	case result.ExitStatus() != 0:
		status = "Exit " + strconv.Itoa(result.ExitStatus())
	}
	pid := " "
	if long {
		pid = fmt.Sprintf(" %5d", j.pid)
	}
	line := fmt.Sprintf("[%d]%c%s %-24s%s%s\n", j.number, sh.mark(j), pid, status, j.text, suffix)
	if j.owner == sh {
		if j.shown = state; state == jobEnded {
			j.number = 0
		}
	}
	return line
}
