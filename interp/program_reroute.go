package interp

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/sys/unix"
)

// reroute changes a launch so that the commands below it still meet a gate:
// gshell stands in for child shells, and starts what xargs and its kin would.
func (sh *Shell) reroute(l *launch, p program, permit *Permit) error {
	if len(sh.limits) > 0 && !sh.proc.launching {
		// Limits are the process's, so a process that ends in exec has to set them.
		l.argv, l.watcher = slices.Concat([]string{l.argv[0], innerMark, p.path}, l.argv), nil
		return sh.throughSelf(l, permit, roleLimited)
	}
	if l.watcher != nil && (!isShellName(p.path) || !sh.isSelf(p.path)) {
		return nil
	}
	if shell, argv := sh.shellFor(p, l.argv); shell != "" {
		l.argv, l.watcher = argv, nil
		if real, _ := filepath.EvalSymlinks(sh.resolve(shell)); filepath.Base(real) == "dash" {
			return sh.throughSelf(l, permit, roleDash)
		}
		return sh.throughSelf(l, permit, roleShell)
	}
	if len(permit.Inner) == 0 {
		return nil
	}
	self, err := sh.proc.self()
	l.argv = slices.Clone(l.argv)
	for _, at := range slices.Backward(slices.Sorted(slices.Values(permit.Inner))) {
		l.argv = slices.Insert(l.argv, at, self, innerMark)
	}
	l.handoff = sh.newHandoff(roleInner, permit.Inheritance)
	return err
}

func (sh *Shell) throughSelf(l *launch, permit *Permit, role role) (err error) {
	l.path, err = sh.proc.self()
	l.env = append(l.env, handoffVariable+"=1")
	l.handoff = sh.newHandoff(role, permit.Inheritance)
	return err
}

func isShellName(path string) bool {
	name := filepath.Base(path)
	return name == "bash" || name == "sh" || name == "dash" || name == "rbash"
}

func (sh *Shell) isSelf(path string) bool {
	self, _ := sh.proc.self()
	return sameFile(self, sh.resolve(path))
}

// shellFor returns the shell that a program is or names on its #! line, and that shell's arguments.
func (sh *Shell) shellFor(p program, argv []string) (shell string, shellArgv []string) {
	line, isScript := strings.CutPrefix(sh.head(p.path), "#!")
	if !isScript && !isShellName(p.path) || !sh.isExecutable(p.path) {
		return "", nil
	}
	if !isScript {
		return p.path, argv
	}
	line, _, _ = strings.Cut(line, "\n")
	words := strings.FieldsFunc(line, func(r rune) bool { return r == ' ' || r == '\t' })
	if len(words) == 0 {
		return "", nil
	}
	shell = words[0]
	if filepath.Base(shell) == "env" && len(words) > 1 {
		if words = words[1:]; words[0] == "-S" && len(words) > 1 {
			words = words[1:]
		}
		if shell = words[0]; !strings.Contains(shell, "/") {
			shell = sh.search(shell, cmp.Or(sh.value("PATH"), standardPath))
		}
	}
	if !isShellName(shell) || !sh.isExecutable(shell) {
		return "", nil
	}
	return shell, slices.Concat(words, []string{p.path}, argv[1:])
}

// head returns as much of a file as the kernel reads to find its format.
func (sh *Shell) head(name string) string {
	fd, err := unix.Open(sh.resolve(name), unix.O_RDONLY|unix.O_CLOEXEC|unix.O_NONBLOCK, 0)
	if err != nil {
		return ""
	}
	defer closeFD(fd)
	var buffer [256]byte
	n, _ := unix.Pread(fd, buffer[:], 0)
	return string(buffer[:max(n, 0)])
}

func (sh *Shell) isBinary(name string) bool { return looksBinary(sh.head(name)) }

func looksBinary(text string) bool {
	first, _, _ := strings.Cut(text[:min(len(text), 80)], "\n")
	return strings.IndexByte(first, 0) >= 0
}

// isLoadable reports whether execve is likely to accept a file.
func (sh *Shell) isLoadable(name string) bool {
	head := sh.head(name)
	if line, ok := strings.CutPrefix(head, "#!"); ok {
		line, _, _ = strings.Cut(line, "\n")
		interpreter, _, _ := strings.Cut(strings.TrimLeft(strings.ReplaceAll(line, "\t", " "), " "), " ")
		return sh.isExecutable(interpreter)
	}
	return looksBinary(head)
}
