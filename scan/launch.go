package scan

import (
	"slices"
	"strings"
)

// A Launch is a command or a piece of shell text that another command starts.
type Launch struct {
	*Command        // has no Argv if Text is set
	Text     string // shell text
	// Index is where Argv begins in the outer command's, if it stands there to
	// be executed as it is. Otherwise it is 0.
	Index int
	// Open says that arguments are added or replaced at run time, as by xargs.
	Open bool
	// ByTool says that a tool such as npx chooses and starts the program.
	ByTool bool
	// Remote says that it runs on another machine or in a container.
	Remote bool
}

// Launches lists what the command starts, as far as its arguments tell.
func (c *Command) Launches() []Launch {
	if len(c.Argv) < 2 {
		return nil
	}
	name := c.Tool()
	if w, ok := wrapperNamed(name); ok {
		return w.launches(c, 1)
	}
	if subcommands, w := runnerNamed(name); subcommands != "" {
		return w.afterSubcommand(c, subcommands)
	}
	switch name {
	case "xargs":
		return c.xargs()
	case "find":
		return ParseFind(c).launches()
	case "fd":
		return c.fd()
	case "parallel":
		return c.parallel()
	case "su", "runuser", "script", "sg", "nix-shell":
		args := Grammar{Values: "-c --command --run"}.Parse(c.Argv[1:])
		return c.shellText(args.Value("-c --command --run"))
	case "nix", "mise":
		if i := slices.IndexFunc(c.Argv, Words("-c --command --").Has); i > 0 && Words("develop shell exec x").Has(c.Argv[1]) {
			return wrapper{byTool: true}.launches(c, i+1)
		}
	case "tmux", "screen":
		return c.multiplexer()
	case "python", "pypy", "php", "ruby", "node":
		return c.interpreted()
	case "ssh":
		return c.ssh()
	case "docker", "podman", "nerdctl", "docker-compose", "podman-compose":
		return c.containerExec()
	case "kubectl", "oc", "heroku", "fly", "flyctl", "gcloud", "vagrant":
		return c.hosted()
	}
	return nil
}

// launches reads the wrapper's arguments, which begin at c.Argv[first].
func (w wrapper) launches(c *Command, first int) []Launch {
	grammar := Grammar{Values: w.values, Ordered: true, Abbreviations: true}
	args := grammar.Parse(c.Argv[first:])
	if args.Has("--help --version " + w.inert) {
		return nil
	}
	if args.Has(w.text) {
		return c.shellText(args.Value(w.text))
	}
	at := len(c.Argv)
	if len(args.Operands) > 0 {
		at = first + args.Index(0)
	}
	if w.skip > 0 && at < len(c.Argv) {
		w.skip-- // options may follow a wrapper's own operand
		return w.launches(c, at+1)
	}
	words := c.Argv[at:]
	if c.Name() == "env" && args.Has("-S --split-string") {
		return c.shellText("env " + args.Value("-S --split-string") + " " + Quote(words))
	}
	inner := c.With()
	for len(words) > 0 && (strings.Contains(words[0], "=") && !w.joins || words[0] == "-" || words[0] == "--") {
		inner.assign(words[0])
		words, at = words[1:], at+1
	}
	if len(words) == 0 {
		return nil
	}
	if w.joins {
		return c.shellText(strings.Join(words, " "))
	}
	if dir := args.Value(w.dir); dir != "" {
		inner.Dir = c.Abs(dir)
	}
	inner.Argv = words
	if w.byTool {
		inner.Argv = slices.Concat(programOf(words[0]), words[1:])
		if c.Name() == "npm" { // it takes the "--" for itself
			inner.Argv = slices.DeleteFunc(inner.Argv, func(word string) bool { return word == "--" })
		}
		return []Launch{{Command: inner, ByTool: true}}
	}
	// Others change the user, close descriptors or look the name up themselves.
	const transparent Words = "builtin command exec env timeout nice ionice nohup setsid stdbuf time flock chrt taskset chronic caffeinate"
	if !transparent.Has(c.Tool()) {
		at = 0
	}
	inner.Builtin = c.Builtin && c.Name() != "exec" && builtins.Has(words[0])
	return []Launch{{Command: inner, Index: at}}
}

func (w wrapper) afterSubcommand(c *Command, subcommands Words) []Launch {
	w.byTool = true
	args := Grammar{Values: w.values, Ordered: true}.Parse(c.Argv[1:])
	if len(args.Operands) == 0 {
		return nil
	}
	moved, at := *c, 1+args.Index(0)
	if dir := args.Value(w.dir); dir != "" {
		moved.Dir = c.Abs(dir)
	}
	switch word := args.Operands[0]; {
	case subcommands.Has(word):
		return w.launches(&moved, at+1)
	case c.Name() == "uv" && word == "tool" && args.Operand(1) == "run":
		return w.launches(&moved, at+2)
	case Words("pnpm yarn bun").Has(c.Name()) && !ownCommands.Has(word):
		return w.launches(&moved, at) // they run a package's program by its bare name
	}
	return nil
}

// ownCommands are subcommands of JavaScript's package managers that are also the names of programs.
const ownCommands Words = "install rm unlink link env test patch pack init info cat-file find-hash"

// programOf returns the command that a runner makes of its first operand, such as prisma@5 or tidy.py.
func programOf(word string) []string {
	if i := strings.IndexAny(word[min(1, len(word)):], "@="); i >= 0 && !strings.ContainsAny(word[:1], "./") {
		word = word[:i+1]
	}
	switch {
	case strings.HasSuffix(word, ".py"):
		return []string{"python", word}
	case word == "@changesets/cli":
		return []string{"changeset"}
	case strings.HasPrefix(word, "@") && strings.HasSuffix(word, "/cli"):
		return []string{strings.TrimSuffix(word[1:], "/cli")}
	}
	return []string{word}
}

// assign gives the command the variable of a NAME=VALUE word.
func (c *Command) assign(word string) {
	assigned, value, _ := strings.Cut(word, "=")
	outer := c.Getenv
	c.Getenv = func(name string) (string, bool) {
		if name == assigned {
			return value, true
		}
		if outer == nil {
			return "", false
		}
		return outer(name)
	}
}

func (c *Command) shellText(text string) []Launch {
	if text == "" {
		return nil
	}
	return []Launch{{Command: c.With(), Text: text}}
}

// Quote joins words into shell text that expands to them.
func Quote(words []string) string {
	quoted := make([]string, len(words))
	for i, word := range words {
		quoted[i] = "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
	}
	return strings.Join(quoted, " ")
}

// interpreted treats a module, or a framework's entry script such as manage.py, as a program.
func (c *Command) interpreted() []Launch {
	p, _ := c.Program()
	name := p.Module
	if p.File != "" && Words("manage.py setup.py artisan console rails rake yii drush spark ace").Has(baseName(p.File)) {
		name = baseName(p.File)
	}
	if name == "" {
		return nil
	}
	return []Launch{{Command: c.With(slices.Concat([]string{name}, p.Args)...), ByTool: true}}
}

// multiplexer finds the command of a new tmux or screen session.
func (c *Command) multiplexer() []Launch {
	if c.Name() == "screen" {
		return wrapper{values: "-S -c -t -T -e -h -p", inert: "-r -X -x -R", byTool: true}.launches(c, 1)
	}
	args := Grammar{Values: "-s -n -c -t -e -x -y -L -S -f -F"}.Parse(c.Argv[1:])
	switch args.Operand(0) {
	case "new", "new-session", "new-window", "neww", "split-window", "splitw", "run-shell", "run":
		if len(args.Operands) > 1 {
			return c.shellText(strings.Join(c.Argv[1+args.Index(1):], " "))
		}
	case "send-keys", "send":
		return c.shellText(args.Operand(1))
	}
	return nil
}
