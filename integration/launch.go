package integration

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// A Launch is how gshell run starts a program.
type Launch struct {
	Argv   []string
	Env    []string // complete
	Notice string   // what will not be guarded, if anything
}

// Prepare points one run of a program at gshell, and changes none of its settings.
// It is an error if the program is a harness for which that cannot be done.
func Prepare(h Host, argv []string) (*Launch, error) {
	if err := h.Link(); err != nil {
		return nil, err
	}
	l := &Launch{Argv: slices.Clone(argv), Env: os.Environ()}
	l.setenv("PATH", strings.TrimSuffix(h.bin()+":"+h.Getenv("PATH"), ":"))
	for _, name := range []string{"SHELL", claudeShellVariable, "GOOSE_SHELL"} {
		l.setenv(name, h.Shell())
	}
	program := filepath.Base(argv[0])
	if a, err := Named(program); err == nil {
		if a == (codex{}) {
			// Its shared server would run the commands outside this run, or outlive it.
			l.options("--no-daemon")
		}
		if Wired(h, a) {
			return l, nil
		}
		return l, a.launch(h, l)
	}
	if r, ok := RecipeFor(program); ok && r.Gap != "" {
		l.Notice = fmt.Sprintf("%s See: gshell setup %s", r.Gap, r.Name)
	}
	for _, a := range Adapters() {
		if slices.ContainsFunc(argv, func(word string) bool { return mentions(word, a) }) && !Wired(h, a) {
			l.Notice = fmt.Sprintf("if this starts %[1]s, that is not fully guarded: start it directly, or first run gshell setup %[1]s", a.Name())
		}
	}
	return l, nil
}

// mentions recognises a harness behind a launcher, as in npx @openai/codex@latest.
func mentions(word string, a Adapter) bool {
	parts := strings.FieldsFunc(filepath.Base(word), func(r rune) bool { return strings.ContainsRune("-@. ", r) })
	return len(parts) > 0 && parts[0] == a.Name() && !strings.HasPrefix(word, "-")
}

func (l *Launch) setenv(name, value string) {
	l.Env = slices.DeleteFunc(l.Env, func(entry string) bool { return strings.HasPrefix(entry, name+"=") })
	l.Env = append(l.Env, name+"="+value)
}

// options puts arguments ahead of the user's.
func (l *Launch) options(words ...string) { l.Argv = slices.Insert(l.Argv, 1, words...) }

// runFile saves a file that a launch refers to, and returns its path.
func (h Host) runFile(name, text string) (string, error) {
	path := h.data() + "/run/" + name
	return path, writeFile(path, text, 0o600)
}

// needsSetup is the error of a launch that cannot be guarded.
func needsSetup(a Adapter, why string) error {
	return fmt.Errorf("cannot guard %[1]s for just one run, because %[2]s; first run: gshell setup %[1]s", a.Name(), why)
}
