package supervisor

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"

	"golang.org/x/sys/unix"
)

// Op is what a Call does.
type Op int8

// The operations.
const (
	Exec      Op = iota
	Append       // creates a file, or opens it to add to its end
	Update       // opens a file in a way that allows changes anywhere in it
	Erase        // cuts off or blanks a part of a file
	Overwrite    // creates a file or empties it
	Delete
	Rename
	Exchange // swaps two names
	Link
	Symlink
	KillAll // signals every process that it may
)

// A Call is a system call that a process is suspended in. It is valid until the Judge returns.
type Call struct {
	Op Op
	// Path and To are absolute, and name files as the supervisor sees them. Links
	// are resolved as far as the call would follow them, but not in a program's path.
	// To is the new name. One of the two is empty if it lies in a mount that only
	// the caller has.
	Path, To string
	Via      string      // the link that was named, if Path is what it leads to
	Argv     []string    // for Exec, and the command that would do the same as a KillAll
	Program  fs.FileInfo // for Exec

	tree    *tree
	id      uint64
	thread  int
	memory  *memory
	hearing *hearing

	environment []string
	dir         string // once it has been asked for, like the chain
	chain       []Process
}

var errNothingToJudge = errors.New("nothing to judge")

func (c *Call) decode(n *notification) error {
	for _, abi := range abis() {
		for _, call := range abi.calls {
			if abi.arch == n.arch && call.number == n.number {
				return c.decodeAs(call.signature, n.args, abi.wordSize)
			}
		}
	}
	return fmt.Errorf("unknown system call %d", n.number)
}

func (c *Call) decodeAs(s *signature, args [6]uint64, wordSize int) error {
	arg := func(position int) uint64 {
		if position == 0 {
			return 0
		}
		return args[position-1] & (1<<(8*wordSize) - 1)
	}
	read := func(dir, path int) (p place, err error) {
		p.dir = unix.AT_FDCWD
		if dir != 0 {
			p.dir = int(int32(arg(dir)))
		}
		if path != 0 {
			p.path, err = c.memory.string(arg(path), unix.PathMax)
		}
		return p, err
	}
	from, err := read(s.dir, s.path)
	if err != nil {
		return err
	}
	c.Op = s.op
	flags := arg(s.flags)
	switch s.op {
	case Exec:
		return c.decodeExec(from, arg(s.argv), arg(s.argv+1), wordSize)
	case KillAll:
		return c.decodeKill(int32(arg(2)))
	case opening:
		if s == &sysOpenat2 {
			var how [8]byte
			if err := c.memory.fill(how[:], flags); err != nil {
				return err
			}
			flags = binary.LittleEndian.Uint64(how[:])
		}
		return c.decodeOpen(from, flags)
	case Overwrite:
		return c.decodeTruncate(from, arg(s.length))
	case Erase, Delete:
		return c.locate(from, s.op == Erase)
	}
	to, err := read(s.toDir, s.to)
	if err != nil {
		return err
	}
	return c.decodePair(from, to, flags)
}

func (c *Call) decodeExec(program place, argv, environment uint64, wordSize int) (err error) {
	// A search of PATH tries one missing file after another, so this comes first.
	plain := !strings.Contains(program.path, "..")
	_, own := inOwnProc(program.path)
	absolute := plain && !own && filepath.IsAbs(program.path)
	if absolute { // each look into a new process's /proc is dear, and nearly all share our root
		c.Program, err = os.Stat(program.path)
	}
	if !absolute || err != nil {
		c.Program, err = os.Stat(c.reach(program))
	}
	if err != nil {
		return err
	}
	if !c.Program.Mode().IsRegular() || c.Program.Mode()&0o111 == 0 {
		return errNothingToJudge
	}
	if c.Argv, err = c.memory.strings(argv, wordSize); err != nil {
		return err
	}
	c.environment, _ = c.memory.environment(environment, wordSize) // if it is unreadable, the kernel fails the call
	switch {
	case absolute:
		c.Path = filepath.Clean(program.path)
	case plain && program.dir == unix.AT_FDCWD && !filepath.IsAbs(program.path):
		c.Path = filepath.Join(c.Dir(), program.path)
	default:
		if c.Path, err = c.resolve(program, program.path == "" || strings.HasPrefix(program.path, "/proc/")); c.Path == "" {
			c.Path, err = c.reach(program), nil // a file in memory, or in a mount of the caller's own
		}
	}
	if len(c.Argv) == 0 {
		c.Argv = []string{c.Path}
	}
	return err
}

// decodeKill passes a caller with process ids of its own, since it can reach only its sandbox.
func (c *Call) decodeKill(signal int32) error {
	theirs, _ := os.Readlink(c.proc("ns/pid"))
	if ours, _ := os.Readlink("/proc/self/ns/pid"); theirs != ours && theirs != "" {
		return errNothingToJudge
	}
	c.Argv = []string{"kill", "-s", strconv.Itoa(int(signal)), "-1"}
	return nil
}

func (c *Call) decodeOpen(file place, flags uint64) error {
	const exclusive = unix.O_CREAT | unix.O_EXCL
	if flags&writeFlags == 0 || flags&unix.O_PATH != 0 || flags&unix.O_TMPFILE == unix.O_TMPFILE || file.path == os.DevNull {
		return errNothingToJudge
	}
	if err := c.locate(file, flags&exclusive != exclusive && flags&unix.O_NOFOLLOW == 0); err != nil {
		return err
	}
	exists := exists(c.Path)
	switch {
	case !exists && flags&unix.O_CREAT == 0, exists && flags&exclusive == exclusive, exists && flags&writeFlags == unix.O_CREAT:
		return errNothingToJudge
	case exists && flags&unix.O_TRUNC != 0:
		c.Op = Overwrite
	case exists && flags&unix.O_APPEND == 0:
		c.Op = Update
	default:
		c.Op = Append
	}
	return nil
}

func (c *Call) decodeTruncate(file place, length uint64) error {
	if length > 0 { // databases and linkers mostly make a file longer
		if info, err := os.Stat(c.reach(file)); err == nil && length >= uint64(info.Size()) {
			return errNothingToJudge
		}
		c.Op = Erase
	}
	return c.locate(file, true)
}

func (c *Call) decodePair(from, to place, flags uint64) (err error) {
	if c.To, err = c.resolve(to, false); err != nil {
		return err
	}
	switch c.Op {
	case Symlink:
		if c.Path = from.path; !filepath.IsAbs(c.Path) {
			c.Path = filepath.Join(filepath.Dir(c.To), c.Path)
		}
	case Link:
		c.Path, err = c.resolve(from, flags&(unix.AT_SYMLINK_FOLLOW|unix.AT_EMPTY_PATH) != 0)
	case Rename:
		c.Path, err = c.resolve(from, false)
		if flags&unix.RENAME_EXCHANGE != 0 {
			c.Op = Exchange
		}
	}
	keeps := c.Op == Link || c.Op == Symlink || flags&unix.RENAME_NOREPLACE != 0
	if err == nil && (keeps && exists(c.To) || c.Op == Rename && c.Path != "" && !exists(c.Path) || c.To == "" && c.Op != Rename) {
		return errNothingToJudge
	}
	return err
}

// locate sets Path.
func (c *Call) locate(file place, follow bool) (err error) {
	if c.Path, err = c.resolve(file, follow); err == nil && (c.Path == "" || c.Op == Delete && !exists(c.Path)) {
		return errNothingToJudge
	}
	return err
}

func exists(path string) bool { return unix.Lstat(path, new(unix.Stat_t)) == nil }

func (c *Call) proc(name string) string { return "/proc/" + strconv.Itoa(c.thread) + "/" + name }

// Dir is the caller's working folder.
func (c *Call) Dir() string {
	if c.dir == "" {
		var name [unix.PathMax]byte
		n, _ := unix.Readlinkat(procFolder(), strconv.Itoa(c.thread)+"/cwd", name[:]) // it fails if the caller has been killed
		c.dir = string(name[:max(n, 0)])
	}
	return c.dir
}

// Environ is the environment that an Exec passes on. Other calls may share the slice.
func (c *Call) Environ() []string { return c.environment }

// Getenv finds one variable in Environ.
func (c *Call) Getenv(name string) (value string, set bool) {
	for _, variable := range c.Environ() {
		if key, value, _ := strings.Cut(variable, "="); key == name {
			return value, true
		}
	}
	return "", false
}

var (
	ownProgram = sync.OnceValues(func() (fs.FileInfo, error) { return os.Stat(selfPath) })
	ownRoot    = sync.OnceValues(func() (fs.FileInfo, error) { return os.Stat("/") })
)

// IsSelf reports whether a file is the program that this process runs.
func IsSelf(program fs.FileInfo) bool {
	own, err := ownProgram()
	return err == nil && os.SameFile(program, own)
}

// BySelf reports whether the caller runs the same program as the supervisor, and has called Nested.
func (c *Call) BySelf() bool { return c.tree.nested.Load() && c.runsSelf() }

func (c *Call) runsSelf() bool {
	program, err := os.Stat(c.proc("exe"))
	return err == nil && IsSelf(program)
}

// Confined reports whether the caller has a root folder of its own, so that the
// paths in its arguments do not mean what they mean here.
func (c *Call) Confined() bool {
	root, err := os.Stat(c.proc("root"))
	own, ownErr := ownRoot()
	return err == nil && ownErr == nil && !os.SameFile(root, own)
}

// explainPrivileges says why a setuid program is about to run without its rights.
func (c *Call) explainPrivileges() {
	if GainsPrivileges(c.Path, c.Program) && len(c.Chain()) > 0 {
		c.Chain()[0].tell(fmt.Sprintf("gshell: %q runs without its setuid rights, which Linux withholds below a supervised program.\n"+
			"  Run it as a command of its own, or ask the user to set supervisor = \"off\".\n", c.Path))
	}
}
