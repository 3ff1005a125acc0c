package interp

import (
	"strconv"

	"golang.org/x/sys/unix"
)

// view is the State that the gate is given.
type view struct{ sh *Shell }

func (v view) Dir() string                         { return v.sh.dir() }
func (v view) Variable(name string) (string, bool) { return v.sh.scalar(name) }
func (v view) Origin() []Frame                     { return v.sh.origin() }
func (v view) Substitutions() []Substitution       { return v.sh.substitutions }

func (v view) StopFiles() ([]int, error) {
	own, err := v.sh.proc.stopFile()
	if v.sh.proc.parentStop < 0 {
		return []int{own}, err
	}
	return []int{own, v.sh.proc.parentStop}, err
}

func (v view) Defines(name string) bool {
	_, alias := v.sh.aliases.all[name]
	return alias && v.sh.is(optExpandAliases) || v.sh.functions.all[name] != nil
}

func (v view) Variables(yield func(name, value string) bool) {
	for _, s := range v.sh.vars.scopes {
		for name, variable := range s.all {
			if variable.set && variable.plain() && !yield(name, variable.text) {
				return
			}
		}
	}
}

// admitLine tells the gate of text that is about to run. finish must be called once it has.
func (sh *Shell) admitLine(line Line) (finish func(), ok bool) {
	if sh.is(optNoexec) {
		return func() {}, true
	}
	line.State = view{sh}
	done, err := sh.proc.gate.Line(&line)
	if err != nil {
		sh.stop(err.Error())
	}
	return func() {
		if done != nil {
			done(sh.status)
		}
	}, err == nil
}

// admit is the one way to the gate for commands and redirections.
func (sh *Shell) admit(kind Kind, argv []string, path string, plan []redirection) (Permit, bool) {
	q := &sh.question
	if q.State == nil {
		q.State, q.Input = view{sh}, sh.plannedInput
	}
	q.Kind, q.Argv, q.Path, q.Writes, q.Reads = kind, argv, path, nil, nil
	sh.planned = plan
	for i, r := range plan {
		flags, opens := r.flags()
		if !opens {
			continue
		}
		target := sh.absolute(r.target)
		if n, ok := namedDescriptor(r.target); ok {
			// Naming a descriptor opens its file anew, which is news only if that was open for reading.
			if target = sh.plannedFile(plan[:i], n).path; target == "" {
				continue
			}
		}
		if flags&unix.O_WRONLY == 0 {
			q.Reads = append(q.Reads, target)
		}
		if flags != unix.O_RDONLY {
			q.Writes = append(q.Writes, Write{target, flags&unix.O_APPEND == 0})
		}
	}
	if kind == Redirection && q.Reads == nil && q.Writes == nil {
		return Permit{}, true
	}
	permit, err := sh.proc.gate.Command(q)
	if err != nil {
		sh.stop(err.Error())
	}
	return permit, err == nil
}

func (sh *Shell) admitRedirections(plan []redirection) bool {
	permit, ok := sh.admit(Redirection, nil, "", plan)
	if ok && permit.Done != nil {
		permit.Done(0)
	}
	return ok
}

func (sh *Shell) plannedInput() Input { return sh.plannedFile(sh.planned, 0).input() }

// plannedFile describes what descriptor n will be once plan is applied.
func (sh *Shell) plannedFile(plan []redirection, n int) *file {
	for i := len(plan) - 1; i >= 0; i-- {
		r := plan[i]
		if r.fd != n || r.variable != "" {
			continue
		}
		flags, opens := r.flags()
		if other, ok := namedDescriptor(r.target); ok && opens {
			n = other
		} else if other, err := strconv.Atoi(r.target); err == nil && r.duplicates() {
			n = other
		} else if opens && flags&unix.O_WRONLY == 0 {
			return &file{path: sh.absolute(r.target)}
		} else if opens || r.duplicates() {
			return &file{}
		} else {
			return &file{text: r.target}
		}
	}
	if f := sh.fds.get(n); f != nil {
		return f
	}
	return &file{}
}
