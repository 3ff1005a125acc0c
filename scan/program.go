package scan

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"syscall"
)

// A Program is what an interpreter is told to run: Text, a File, a Module or its Stdin.
type Program struct {
	Language    string // shell, python, javascript, perl, ruby, php and so on
	Interpreter string // bash, zsh, python, bun…
	Text        string
	File        string // absolute
	Module      string
	Stdin       bool
	Args        []string // what follows the program
}

// An interpreter says how one takes its program.
type interpreter struct {
	language string
	grammar  Grammar
	text     string // options whose value is the program
	inert    string // options with which nothing runs
}

func interpreterNamed(name string) (interpreter, bool) {
	switch name {
	case "bash", "sh", "dash", "gshell", "zsh", "ksh", "mksh", "ash", "yash", "rbash":
		return interpreter{"shell", Grammar{Values: "-o -O --rcfile --init-file"}, "", "-n --version"}, true
	case "fish", "csh", "tcsh", "nu", "pwsh":
		return interpreter{"shell", Grammar{Values: "-c --command"}, "-c --command", "-n --version"}, true
	case "python", "pypy":
		return interpreter{"python", Grammar{Values: "-c -m -W -X --check-hash-based-pycs", Last: "-c -m"}, "-c", "-V --version -h"}, true
	case "node", "nodejs", "bun", "tsx", "ts-node", "deno":
		const values = "-e --eval -p --print -r --require --import --loader --experimental-loader --env-file --input-type -C --conditions --cwd --preload"
		return interpreter{"javascript", Grammar{Values: values}, "-e --eval -p --print", "-v --version -c --check -h"}, true
	case "perl":
		return interpreter{"perl", perlGrammar, "-e -E", "-v -c"}, true
	case "ruby":
		return interpreter{"ruby", rubyGrammar, "-e", "--version -c"}, true
	case "php":
		return interpreter{"php", Grammar{Values: "-r -d -c -S -t"}, "-r", "-v --version -l -S -m -i"}, true
	case "lua", "luajit", "Rscript", "julia", "osascript":
		return interpreter{name, Grammar{Values: "-e -l"}, "-e", "-v --version"}, true
	}
	return interpreter{}, false
}

var (
	perlGrammar = Grammar{Values: "-e -E -I", Attached: "-i -M -m -F -x -C -d -D", Ordered: true}
	rubyGrammar = Grammar{Values: "-e -I -r -C -E", Attached: "-i -F -x -W", Ordered: true}
)

// Tool is the program's name without a version or a variant's mark: python for
// python3.12, sed for gsed, find for bfs.
func (c *Command) Tool() string { return toolNamed(c.Name()) }

func toolNamed(name string) string {
	name = strings.TrimSuffix(name, ".exe") // under WSL or Mono
	const (
		versioned Words = "python pypy pip perl ruby php lua node bash ksh"
		gnu       Words = "grm gmv gcp gln gsed gtar gfind gxargs gdd gtee gtruncate gshred gchmod gchown ginstall gcat genv gtimeout gawk"
	)
	switch bare := strings.TrimRight(name, "0123456789."); {
	case len(bare) < len(name) && versioned.Has(bare):
		return bare
	case gnu.Has(name):
		return name[1:]
	case strings.HasPrefix(name, "ld-linux") || strings.HasPrefix(name, "ld-musl"):
		return "ld.so"
	case name == "bfs":
		return "find"
	case name == "fdfind":
		return "fd"
	case name == "bsdtar":
		return "tar"
	}
	return name
}

// IsInterpreter reports whether the command's name is that of a shell or another interpreter.
func (c *Command) IsInterpreter() bool {
	_, ok := interpreterNamed(c.Tool())
	return ok
}

// Program returns what the command would interpret, if it is an interpreter or
// a file with a #! line that names one.
func (c *Command) Program() (Program, bool) {
	name := c.Tool()
	in, ok := interpreterNamed(name)
	if !ok {
		return c.hashbang()
	}
	words := c.Argv[1:]
	if in.language == "shell" {
		words = dashed(words)
	} else if len(words) > 0 && (name == "node" && words[0] == "-pe" || name == "deno" && words[0] == "eval") {
		words = slices.Concat([]string{"-e"}, words[1:])
	}
	in.grammar.Ordered = true
	p := Program{Language: in.language, Interpreter: name}
	args := in.grammar.Parse(words)
	p.Args = args.Operands
	if (name == "bun" || name == "deno") && args.Operand(0) == "run" {
		p.Args = in.grammar.Parse(p.Args[1:]).Operands
	}
	switch {
	case args.Has("--help " + in.inert):
		return Program{}, false
	case args.Has(in.text):
		p.Text = strings.Join(args.Values(in.text), "\n")
	case in.language == "python" && args.Has("-m"):
		p.Module = args.Value("-m")
	case len(p.Args) == 0 || in.language == "shell" && args.Has("-s") && !args.Has("-c"):
		p.Stdin = true
	case in.language == "shell" && args.Has("-c"):
		p.Text, p.Args = p.Args[0], p.Args[1:]
	case p.Args[0] == "-" || p.Args[0] == "/dev/stdin":
		p.Stdin, p.Args = true, p.Args[1:]
	default:
		p.File, p.Args = c.Abs(p.Args[0]), p.Args[1:]
	}
	return p, true
}

// dashed writes a shell's leading +x as -x, which is parsed alike.
func dashed(words []string) []string {
	if i := slices.IndexFunc(words, func(w string) bool { return w == "+o" || w == "+O" || w == "+e" || w == "+x" }); i >= 0 {
		return slices.Concat(words[:i], []string{"-" + words[i][1:]}, dashed(words[i+1:]))
	}
	return words
}

// hashbang reads the first line of the file that the command would execute.
func (c *Command) hashbang() (Program, bool) {
	path := c.Path
	if path == "" && len(c.Argv) > 0 && strings.Contains(c.Argv[0], "/") {
		path = c.Abs(c.Argv[0])
	}
	f, err := openScript(path)
	if err != nil {
		return Program{}, false
	}
	defer f.Close()
	head := make([]byte, 256)
	n, _ := f.Read(head)
	line, _, _ := bytes.Cut(head[:n], []byte("\n"))
	words := strings.Fields(strings.TrimPrefix(string(line), "#!"))
	if !bytes.HasPrefix(line, []byte("#!")) {
		if n == 0 || bytes.IndexByte(head[:n], 0) >= 0 {
			return Program{}, false
		}
		words = []string{"sh"} // as shells do with a text file
	}
	for _, word := range words { // the interpreter may follow env, or a runner such as uv
		name := toolNamed(baseName(word))
		if name == "uv" {
			name = "python"
		}
		if in, ok := interpreterNamed(name); ok {
			return Program{Language: in.language, Interpreter: name, File: path, Args: c.Argv[1:]}, true
		}
	}
	return Program{}, false
}

// MaxScript is the size of the largest script that is read in advance.
const MaxScript = 1 << 20

// ReadScript reads a regular file of at most MaxScript bytes.
func ReadScript(path string) (string, error) {
	f, err := openScript(path)
	if err != nil {
		return "", err
	}
	defer f.Close()
	text, err := io.ReadAll(io.LimitReader(f, MaxScript+1))
	if len(text) > MaxScript {
		return "", fmt.Errorf("%s is larger than 1 MB", path)
	}
	return strings.TrimPrefix(string(text), "\uFEFF"), err
}

// ErrNotRegular is returned for a pipe or a device, where reading would take the data away.
var ErrNotRegular = errors.New("not a regular file")

func openScript(path string) (*os.File, error) {
	if path == "" || !Known(path) {
		return nil, os.ErrNotExist
	}
	info, err := os.Stat(path)
	if err != nil {
		return nil, err
	}
	if !info.Mode().IsRegular() || strings.HasPrefix(path, "/dev/fd/") || strings.HasPrefix(path, "/proc/self/") {
		return nil, fmt.Errorf("%s: %w", path, ErrNotRegular)
	}
	return os.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK, 0)
}

// LookPath finds the program on the command's PATH, or returns "".
func (c *Command) LookPath() string {
	if strings.Contains(c.Argv[0], "/") {
		return c.Abs(c.Argv[0])
	}
	for folder := range strings.SplitSeq(c.Variable("PATH"), ":") {
		path := c.Abs(folder + "/" + c.Argv[0])
		if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() && info.Mode()&0o111 != 0 {
			return path
		}
	}
	return ""
}
