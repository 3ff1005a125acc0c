package interp

import (
	"math/bits"
	"os"
	"slices"
	"strconv"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"
)

func init() {
	define("jobs", jobs)
	define("wait", wait)
	define("kill", kill)
	define("disown", disown)
}

// chooseJobs returns the named jobs, or the whole table in the order of its numbers.
func (sh *Shell) chooseJobs(specs []string) (chosen []*job, status int) {
	if len(specs) == 0 {
		return slices.SortedFunc(slices.Values(sh.table()), func(a, b *job) int { return a.number - b.number }), 0
	}
	for _, spec := range specs {
		j := sh.jobWithPID(spec)
		if j == nil || j.number == 0 {
			j = sh.findJob(spec)
		}
		if j == nil {
			status = 1
		} else {
			chosen = append(chosen, j)
		}
	}
	return chosen, status
}

func (sh *Shell) jobWithPID(text string) *job {
	for _, j := range sh.jobs {
		if strconv.Itoa(j.pid) == text {
			return j
		}
	}
	return nil
}

func jobs(sh *Shell, args []string) int {
	flags, args, ok := sh.flags(args, "lnprs")
	if !ok {
		return 2
	}
	chosen, status := sh.chooseJobs(args)
	var b strings.Builder
	for _, j := range chosen {
		switch state := sh.stateOf(j); {
		case j.number == 0, flags.has('r') && state != jobRunning, flags.has('s') && state != jobStopped, flags.has('n') && state == j.shown:
		case flags.has('p'):
			b.WriteString(strconv.Itoa(j.pid) + "\n")
		default:
			b.WriteString(sh.describeJob(j, flags.has('l')))
		}
	}
	return max(sh.print(b.String()), status)
}

func disown(sh *Shell, args []string) int {
	flags, args, ok := sh.flags(args, "ahr")
	if !ok {
		return 2
	}
	if len(args) == 0 && !flags.has('a') && !flags.has('r') {
		args = []string{"%%"}
	}
	chosen, status := sh.chooseJobs(args)
	for _, j := range chosen {
		if j.owner == sh && !flags.has('h') && (!flags.has('r') || sh.stateOf(j) == jobRunning) {
			j.number = 0
		}
	}
	return status
}

func wait(sh *Shell, args []string) int {
	flags, args, ok := sh.flags(args, "fnp:")
	if !ok {
		return 2
	}
	var chosen []*job
	status := 0
	for _, spec := range args {
		j := sh.jobWithPID(spec)
		switch {
		case strings.HasPrefix(spec, "%"):
			j = sh.findJob(spec)
		case !isNumber(spec) && !flags.has('n'):
			return sh.fail(1, "`%s': not a pid or valid job spec", spec)
		case j == nil || j.owner != sh || j.number == 0 && j.text != "" && flags.has('n'):
			j = nil
			sh.fail(127, "pid %s is not a child of this shell", spec)
		}
		if status = 127; j != nil && j.owner == sh {
			chosen, status = append(chosen, j), 0
		}
	}
	if len(args) == 0 {
		chosen = slices.DeleteFunc(slices.Clone(sh.jobs), func(j *job) bool {
			return j.owner != sh || j.number == 0 && (j.text != "" || j.pid != sh.lastJob || flags.has('n'))
		})
	}
	if flags.has('n') && len(chosen) == 0 {
		return 127
	}
	for len(chosen) > 0 {
		among := chosen[:1]
		if flags.has('n') {
			among = chosen
		}
		j, interruption := sh.awaitAny(among)
		if j == nil {
			return interruption
		}
		state, result := sh.resultOf(j)
		if state == jobEnded && j.number != 0 {
			if j.number = 0; result.Signal() != unix.SIGTERM {
				sh.reportDeath(j.pid, result, j.text)
			}
		}
		if chosen = chosen[1:]; flags.has('n') || len(args) > 0 && len(chosen) == 0 && status == 0 {
			if flags.has('p') {
				sh.set(flags.value('p'), strconv.Itoa(j.pid))
			}
			return statusFrom(result)
		}
	}
	return status
}

// awaitAny returns the first job that is not running, or the status of a wait that a trapped signal cut short.
func (sh *Shell) awaitAny(among []*job) (ended *job, status int) {
	p := sh.proc
	for {
		change := p.nextChange()
		if pending := p.signals.pending.Load() &^ bit(unix.SIGCHLD); pending != 0 && sh.isRoot() {
			return nil, 128 + 1 + bits.TrailingZeros64(pending)
		}
		at := slices.IndexFunc(among, func(j *job) bool { return sh.stateOf(j) != jobRunning })
		if sh.collectStops(); sh.flow != flowOn {
			return nil, sh.status
		}
		if at >= 0 {
			return among[at], 0
		}
		resume := sh.park()
		<-change
		resume()
	}
}

func kill(sh *Shell, args []string) int {
	spec := "TERM"
	switch {
	case len(args) == 0:
	case args[0] == "-l" || args[0] == "-L":
		return sh.listSignals(skipDashes(args[1:]))
	case args[0] == "-s" || args[0] == "-n":
		if len(args) == 1 {
			return sh.fail(1, "%s: option requires an argument", args[0])
		}
		spec, args = args[1], args[2:]
	case len(args[0]) > 1 && args[0][0] == '-' && args[0] != "--":
		spec, args = args[0][1:], args[1:]
	}
	name, ok := trapName(spec)
	sig := signalNamed(name)
	if !ok || sig == 0 && name != trapExit {
		return sh.fail(1, "%s: invalid signal specification", spec)
	}
	if args = skipDashes(args); len(args) == 0 {
		return sh.usage("kill [-s sigspec | -n signum | -sigspec] pid | jobspec ... or kill -l [sigspec]")
	}
	status := 1
	for _, target := range args {
		if sh.send(sig, target) {
			status = 0
		}
	}
	return status
}

func (sh *Shell) send(sig syscall.Signal, target string) bool {
	var err error
	pid, isPID := parseInteger(target)
	switch {
	case strings.HasPrefix(target, "%"):
		j := sh.findJob(target)
		if j == nil {
			return false
		}
		pid, err = j.pid, sh.signalJob(j, sig)
	case !isPID || pid != int(int32(pid)):
		sh.fail(1, "%s: arguments must be process or job IDs", target)
		return false
	case pid == os.Getpid() && sig != 0 && sig != unix.SIGKILL && sig != unix.SIGSTOP && (endsProcess(sig) || sh.traps.all[signalName(sig)] != ""):
		sh.proc.deliver(sig) // at once, so that no further command runs first
	default:
		sh.proc.watchSignals()
		if err = unix.Kill(pid, sig); pid <= 0 || pid == os.Getpid() {
			sh.proc.flushSignals()
		}
	}
	if err != nil {
		sh.fail(1, "(%d) - %s", pid, describe(err))
	}
	return err == nil
}

func (sh *Shell) listSignals(specs []string) int {
	if len(specs) == 0 {
		return sh.print(signalTable())
	}
	status := 0
	for _, spec := range specs {
		n, isNumber := parseInteger(spec)
		if n > 128 {
			spec = strconv.Itoa(n - 128)
		}
		switch name, ok := trapName(spec); {
		case !ok:
			status = sh.fail(1, "%s: invalid signal specification", spec)
		case isNumber:
			sh.print(name + "\n")
		default:
			sh.print(strconv.Itoa(int(signalNamed(name))) + "\n")
		}
	}
	return status
}
