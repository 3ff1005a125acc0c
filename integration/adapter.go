package integration

import (
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"gshell/guard/review"
	"gshell/guard/session"
)

// An Adapter is what gshell knows about one harness.
type Adapter interface {
	// Name is the harness's program, and its name in gshell's commands.
	Name() string

	// wiring lists the edits that make the harness use gshell.
	wiring(Host) []edit
	// protected lists the files and folders through which the wiring could be
	// undone: the user's by absolute path, and a project's relative to its root.
	protected(Host) []string
	// launch wires one run of a harness that has not been set up.
	launch(Host, *Launch) error

	// decode reads a hook's input.
	decode(Host, []byte) (*Event, error)
	// encode returns the hook's output, which is sent as JSON.
	encode(*Event, Reply) object
	// example is the hook's input for a command.
	example(sessionID, dir, command string) object
	// transcript reads the harness's record of a conversation.
	transcript(io.Reader) ([]review.Entry, error)
}

// Adapters lists every harness that gshell can wire.
func Adapters() []Adapter {
	return []Adapter{claude{}, codex{}, gemini{}, opencode{}, pi{}, omp{}, cline{}}
}

// Named returns the adapter of that name.
func Named(name string) (Adapter, error) {
	var names []string
	for _, a := range Adapters() {
		if a.Name() == name {
			return a, nil
		}
		names = append(names, a.Name())
	}
	return nil, fmt.Errorf("unknown harness %q: choose from %s", name, strings.Join(names, ", "))
}

// A Host is the user's account, as far as wiring depends on it.
type Host struct {
	session.Places
	Getenv func(string) string
}

// ThisHost describes the account of this process.
func ThisHost() (Host, error) {
	places, err := session.Where()
	return Host{places, os.Getenv}, err
}

// folder is the value of a variable that moves a folder, or else its usual place in the home.
func (h Host) folder(variable, usual string) string {
	if dir := h.Getenv(variable); filepath.IsAbs(dir) {
		return filepath.Clean(dir)
	}
	return filepath.Join(h.Home, usual)
}

// data holds the links, and what else wiring needs. It lies apart from the state
// folder, which sandboxes are told to leave writable.
func (h Host) data() string { return h.folder("XDG_DATA_HOME", ".local/share") + "/gshell" }

func (h Host) bin() string { return h.data() + "/bin" }

// Shell is the link named bash. Several harnesses ignore a shell of another name.
func (h Host) Shell() string { return h.bin() + "/bash" }

// program is the link that hooks call, so that no settings change when gshell moves.
func (h Host) program() string { return h.bin() + "/gshell" }

// hookFailure ends a hook's text. Harnesses go ahead when a hook fails, unless its status is 2.
const hookFailure = " || exit 2"

// hookLine is the shell text that runs a harness's hook.
func (h Host) hookLine(a Adapter) string {
	return quote(h.program()) + " hook " + a.Name() + hookFailure
}

// isShell reports whether a path leads to the same program as the link named bash.
func (h Host) isShell(path string) bool { return sameFile(path, h.Shell()) }

func sameFile(a, b string) bool {
	first, errA := os.Stat(a)
	second, errB := os.Stat(b)
	return errA == nil && errB == nil && os.SameFile(first, second)
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

func onPath(program string) bool {
	_, err := exec.LookPath(program)
	return err == nil
}

// Installed lists the harnesses that are on PATH or have left settings in the home.
func Installed(h Host) []Adapter {
	return slices.DeleteFunc(Adapters(), func(a Adapter) bool {
		return !onPath(a.Name()) && !slices.ContainsFunc(a.protected(h), func(path string) bool {
			return filepath.IsAbs(path) && exists(path)
		})
	})
}

// WiringFiles lists the user's files and folders that wire harnesses to gshell.
func WiringFiles(getenv func(string) string) []string {
	places, _ := session.Where()
	h := Host{places, getenv}
	if h.Home == "" {
		return nil
	}
	// The usual places stay protected when a variable names others.
	usual := Host{places, func(string) string { return "" }}
	files := slices.Concat(protected(h), protected(usual), []string{h.data(), usual.data()})
	files = slices.DeleteFunc(files, func(path string) bool { return !filepath.IsAbs(path) })
	slices.Sort(files)
	return slices.Compact(files)
}

// ProjectWiringFiles lists the files and folders, relative to a workspace, that
// can override the user's wiring.
func ProjectWiringFiles() []string {
	return slices.DeleteFunc(protected(Host{session.Places{Home: "/"}, os.Getenv}), filepath.IsAbs)
}

func protected(h Host) (files []string) {
	for _, a := range Adapters() {
		files = append(files, a.protected(h)...)
	}
	return files
}

// quote makes text one word for any POSIX shell.
func quote(text string) string {
	const plain = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+:,./@"
	if text != "" && strings.Trim(text, plain) == "" {
		return text
	}
	return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'"
}

func quoteAll(words []string) string {
	quoted := make([]string, len(words))
	for i, word := range words {
		quoted[i] = quote(word)
	}
	return strings.Join(quoted, " ")
}
