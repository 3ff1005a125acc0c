package session

import (
	"os"
	"path/filepath"
	"strings"
	"sync"
)

// Kind says what holds a session together.
type Kind string

// The kinds of session, in order of precedence.
const (
	OfRun     Kind = "run"     // gshell run
	OfHarness Kind = "harness" // the harness's session id
	OfProcess Kind = "process" // the harness's process
	OfShell   Kind = "shell"   // no harness: each shell has its own workspace and start
)

// IDVariable holds HARNESS:ID. Wiring sets it for a harness that has no variable of its own.
const IDVariable = "GSHELL_AGENT_SESSION"

// An identity is which session a process is in, found without the state folder.
type identity struct {
	number  uint32
	kind    Kind   // empty when the number comes from a mark
	process string // the session ends with this process
	harness string // the harness's session id
}

// signs lists harnesses' variables. They are inherited and imitated, so order matters.
var signs = [...]struct{ harness, marker, id string }{
	{"omp", "OMPCODE", ""},
	{"codex", "CODEX_THREAD_ID", "CODEX_THREAD_ID"},
	{"gemini", "GEMINI_CLI", ""},
	{"opencode", "OPENCODE", ""},
	{"pi", "PI_CODING_AGENT", "PI_SESSION_ID"},
	{"claude", "CLAUDECODE", "CLAUDE_CODE_SESSION_ID"},
	{"cline", "CLINE_ACTIVE", ""},
	{"cline", "CLINE_CONNECTOR_CLI_LAUNCH", ""},
	{"agent", "AGENT_SESSION_ID", "AGENT_SESSION_ID"},
	{"agent", "AI_AGENT", ""},
}

func harnessInEnvironment() (name, id string) {
	if name, id, ok := strings.Cut(os.Getenv(IDVariable), ":"); ok && name != "" {
		return name, id
	}
	for _, sign := range signs {
		if id := os.Getenv(sign.id); id != "" || os.Getenv(sign.marker) != "" {
			return sign.harness, id
		}
	}
	return "", ""
}

// Harness names the harness whose variables are set, or is empty.
func Harness() string {
	name, _ := harnessInEnvironment()
	return name
}

// IsAgentName reports whether a shell of that name always serves an agent.
func IsAgentName(argv0 string) bool {
	name := strings.TrimPrefix(filepath.Base(argv0), "-")
	return name == "bash" || name == "sh"
}

var own struct {
	sync.Once
	identity
}

// identify gives one answer for the life of the process, so that a cd does not change it.
func identify(dir string) identity {
	own.Do(func() {
		name, id := harnessInEnvironment()
		if name != "" || inherited.role != Unmarked || IsAgentName(os.Args[0]) {
			own.identity = harnessIdentity(id)
			return
		}
		parent, _ := inspect(os.Getppid())
		if parent.isPersonsShell() {
			own.identity = heldBy(parent, OfShell)
			return
		}
		// Lone shells with one parent and workspace share a folder, so that a
		// switch has something to hold on to and no folder is made per command.
		own.identity = identity{kind: OfShell, process: parent.identity()}
		own.number = digest("shell " + own.process + " " + WorkspaceAround(dir))
	})
	return own.identity
}

func harnessIdentity(id string) identity {
	switch {
	case inherited.role == Run: // the harness itself set the id
		return identity{number: inherited.session, harness: id}
	case inherited.role != Unmarked:
		return identity{number: inherited.session}
	case id != "":
		return identity{number: digest("harness " + id), kind: OfHarness, harness: id}
	}
	var harness process
	for harness = range lineage(os.Getppid()) {
		// Some harnesses reach gshell through a shell of their own, a new one each time.
		if !harness.isShell() || harness.isInteractiveShell() {
			break
		}
	}
	return heldBy(harness, OfProcess)
}

// heldBy is the session that lasts as long as a process.
func heldBy(p process, kind Kind) identity {
	return identity{number: digest(string(kind) + " " + p.identity()), kind: kind, process: p.identity()}
}

// holdOwn makes this process hold a session of its own.
func holdOwn(kind Kind) {
	self, _ := inspect(os.Getpid())
	own.Do(func() { own.identity = heldBy(self, kind) })
}

// BeginInteractive gives a person's interactive shell a session, which the
// gshell commands typed in it share. It must be called before Current.
func BeginInteractive() { holdOwn(OfShell) }
