package scan

import (
	"slices"
	"strings"
)

// xargs launches its command with Unknown in place of what it will read.
func (c *Command) xargs() []Launch {
	args := Grammar{
		Values: `-a --arg-file -d --delimiter -E -I -J -L -n --max-args -P --max-procs -s --max-chars
			--process-slot-var`,
		Attached: "-i -e -l", Ordered: true, Abbreviations: true,
	}.Parse(c.Argv[1:])
	if len(args.Operands) == 0 || args.Has("--help --version") {
		return nil
	}
	mark := args.Value("-I -J -i --replace")
	if mark == "" && args.Has("-i --replace") {
		mark = "{}"
	}
	inner := c.With(fill(args.Operands, mark, Unknown)...)
	inner.Input = nil
	return []Launch{{Command: inner, Index: 1 + args.Index(0), Open: true}}
}

// fd launches the command after -x or -X.
func (c *Command) fd() []Launch {
	at := 1 + slices.IndexFunc(c.Argv, Words("-x -X --exec --exec-batch").Has)
	if at == 0 || at == len(c.Argv) || slices.Contains(c.Argv[at:], ";") {
		return nil
	}
	return []Launch{{Command: c.With(fill(fill(c.Argv[at:], "{}", Unknown), "", Unknown)...), Index: at, Open: true}}
}

// Fed returns an open launch's command for one item of input.
func (l Launch) Fed(item string) *Command { return l.With(fill(l.Argv, Unknown, item)...) }

// fill puts item where mark stands in the words, or after them if mark is "".
func fill(words []string, mark, item string) []string {
	if mark == "" {
		return append(slices.Clip(words), item)
	}
	filled := make([]string, len(words))
	for i, word := range words {
		filled[i] = strings.ReplaceAll(word, mark, item)
	}
	return filled
}

// parallel launches GNU parallel's command for each argument after ":::".
func (c *Command) parallel() (launches []Launch) {
	args := Grammar{Values: "-j --jobs -n -N -a -S --sshlogin --joblog --halt --timeout --colsep", Ordered: true}.Parse(c.Argv[1:])
	if args.Has("--dry-run --dryrun --help --version") {
		return nil
	}
	words, items := args.Operands, []string{"$1"} // a word that is not known
	if i := slices.Index(words, ":::"); i >= 0 {
		words, items = words[:i], words[i+1:]
	}
	text := strings.Join(words, " ")
	for _, item := range items {
		if len(words) > 0 && item != "$1" {
			item = Quote([]string{item})
		}
		if !strings.Contains(text, "{}") {
			text += " {}"
		}
		launches = append(launches, c.shellText(strings.ReplaceAll(text, "{}", item))...)
	}
	return launches
}

// A Find is a find command, taken apart.
type Find struct {
	command *Command
	Roots   []string
	Actions []FindAction
	Outputs []string // files that -fprint and its kind write
	inert   []span   // actions that a search for facts must leave out
}

// A FindAction is a -delete, or an -exec or one of its kind.
type FindAction struct {
	span
	Argv  []string // with "{}" for the file; "rm -d {}" for -delete
	InDir bool
}

type span struct{ from, to int }

// ParseFind takes a find command apart.
func ParseFind(c *Command) *Find {
	const withValue Words = `-name -iname -path -ipath -wholename -iwholename -regex -iregex -lname -ilname -newer
		-type -xtype -user -group -perm -size -regextype -samefile -mtime -mmin -atime -amin -ctime -cmin`
	f, argv := &Find{command: c}, c.Argv
	i := 1
	for i < len(argv) && (Words("-H -L -P -E -s -x -X -d --").Has(argv[i]) || strings.HasPrefix(argv[i], "-O")) {
		i++
	}
	for ; i < len(argv) && !strings.HasPrefix(argv[i], "-") && argv[i] != "(" && argv[i] != "!"; i++ {
		f.Roots = append(f.Roots, argv[i])
	}
	if len(f.Roots) == 0 {
		f.Roots = []string{"."}
	}
	for ; i < len(argv); i++ {
		from := i
		switch word := argv[i]; word {
		case "-delete", "-rm":
			f.Actions = append(f.Actions, FindAction{span: span{i, i + 1}, Argv: []string{"rm", "-d", "{}"}})
		case "-exec", "-execdir", "-ok", "-okdir":
			for i++; i < len(argv) && argv[i] != ";" && (argv[i] != "+" || argv[i-1] != "{}"); {
				i++
			}
			if i < len(argv) && i > from+1 {
				f.Actions = append(f.Actions, FindAction{span{from, i + 1}, argv[from+1 : i], strings.HasSuffix(word, "dir")})
			}
		case "-fprint", "-fprint0", "-fls", "-fprintf":
			if i++; i < len(argv) {
				f.Outputs = append(f.Outputs, argv[i])
			}
			if word == "-fprintf" {
				i++
			}
			f.inert = append(f.inert, span{from, i + 1})
		case "-printf":
			i++
			fallthrough
		case "-print", "-print0", "-ls":
			f.inert = append(f.inert, span{from, i + 1})
		case "--help", "-help", "--version", "-version":
			return &Find{command: c}
		default:
			if withValue.Has(word) {
				i++
			}
		}
	}
	return f
}

func (f *Find) launches() (launches []Launch) {
	for _, action := range f.Actions {
		if action.Deletes() {
			continue
		}
		inner := f.command.With(fill(action.Argv, "{}", Unknown)...)
		if action.InDir {
			inner.Dir = Unknown
		}
		launches = append(launches, Launch{Command: inner, Index: action.Index(), Open: true})
	}
	return launches
}

// Index is where the action's command begins in find's Argv.
func (a FindAction) Index() int { return a.from + 1 }

// Deletes reports whether the action is find's own -delete.
func (a FindAction) Deletes() bool { return a.to == a.from+1 }

// On returns the action's command for one file.
func (f *Find) On(action FindAction, file string) *Command {
	return f.command.With(fill(action.Argv, "{}", f.command.Abs(file))...)
}

// Search returns find's arguments for listing, with no other effect, the files
// that an action would be given. Other commands are taken to succeed. exact is
// false if the list may be too long because of that.
func (f *Find) Search(action FindAction) (args []string, exact bool) {
	exact = true
	silenced := slices.Clone(f.inert)
	for _, other := range f.Actions {
		silenced = append(silenced, other.span)
		exact = exact && (other.from >= action.from || other.Deletes())
	}
	for i := 1; i < len(f.command.Argv); i++ {
		at := slices.IndexFunc(silenced, func(s span) bool { return s.from == i })
		switch {
		case at < 0:
			args = append(args, f.command.Argv[i])
			continue
		case i != action.from:
			args = append(args, "-true")
		case action.Deletes():
			args = append(args, "-depth", "-print0")
		default:
			args = append(args, "-print0")
		}
		i = silenced[at].to - 1
	}
	return args, exact
}
