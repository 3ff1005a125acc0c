package supervisor

import (
	"os"
	"slices"
	"strconv"
	"time"

	"golang.org/x/sys/unix"
)

// gracePeriod is how long stopped processes have to clean up. What they do meanwhile is judged.
const gracePeriod = 2 * time.Second

// stop ends what a refused call was part of. Failing the call alone would let
// the program make what it likes of the error, and go on to its next step.
func (t *tree) stop(c *Call, message string) {
	chain := c.jobChain()
	if !t.waiting(c.id) || len(chain) == 0 || t.stopLine(chain, message) {
		return
	}
	// Nobody is waiting for this process on the line's behalf, so its job ends alone.
	job := chain
	if outside := slices.IndexFunc(chain, func(p Process) bool { return p.group != chain[0].group }); outside > 0 && !t.inLine(chain) {
		job = chain[:outside]
	}
	top := job[len(job)-1]
	if len(job) < len(chain) || !t.judge.Report(message) {
		top.tell(message)
	}
	terminate(top)
}

// stopLine ends the whole command, if the caller is part of it and its shell is still there to say why.
func (t *tree) stopLine(chain []Process, message string) bool {
	if !t.inLine(chain) || !t.judge.Report(message) {
		return false
	}
	terminate(t.root)
	return true
}

// inLine is false for an orphan, such as a daemon, and for a job of an
// interactive shell within the tree, which is to return to its prompt.
func (t *tree) inLine(chain []Process) bool {
	if len(chain) == 0 || chain[len(chain)-1].ID != t.root.ID {
		return false
	}
	// Only a shell with job control hands its terminal to a child's group.
	caller := chain[0]
	return caller.group != caller.foreground ||
		!slices.ContainsFunc(chain, func(p Process) bool { return p.foreground == caller.group && p.group != caller.group })
}

// terminate ends a process and its descendants, parents first so that none reacts to a child's death.
func terminate(top Process) {
	doomed := family([]Process{top})
	for _, p := range doomed {
		signal := unix.SIGTERM
		if p.ignoresTerm {
			signal = unix.SIGKILL
		}
		_ = unix.Kill(p.PID, signal) // it may have ended by itself
	}
	time.AfterFunc(gracePeriod, func() {
		for _, p := range family(doomed) {
			_ = unix.Kill(p.PID, unix.SIGKILL)
		}
	})
}

// family returns those of the processes that are alive, and then their descendants.
func family(elders []Process) (members []Process) {
	children := map[int][]Process{}
	names, _ := os.ReadDir("/proc")
	for _, name := range names {
		pid, _ := strconv.Atoi(name.Name())
		p, ok := readProcess(pid)
		switch {
		case !ok:
		case slices.ContainsFunc(elders, func(elder Process) bool { return elder.ID == p.ID }):
			members = append(members, p)
		default:
			children[p.parent] = append(children[p.parent], p)
		}
	}
	for i := 0; i < len(members); i++ {
		members = append(members, children[members[i].PID]...)
	}
	return members
}
