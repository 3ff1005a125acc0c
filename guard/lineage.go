package guard

import (
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"gshell/guard/facts"
	"gshell/scan"
)

// A Lineage is what the supervisor knows of the process behind a Descendant's action.
type Lineage interface {
	// Chain lists the process and then its parents. One that is about to exec
	// still runs its old program, which after a fork is its parent's.
	Chain() []Process
	// Gone reports whether the process has stopped waiting for the decision.
	Gone() bool
	// Confined reports whether it has a root folder of its own.
	Confined() bool
	// Guarded reports whether it is a gshell, which asks a guard of its own.
	Guarded() bool
	// Dir is its working folder.
	Dir() string
	// Program is the file that it is about to exec.
	Program() fs.FileInfo
	// Human reports whether a person gave the command that it descends from.
	Human() bool
}

// A Process is one step of a Lineage.
type Process struct {
	ID   string // no other process ever has it
	Name string
	Details
}

// Details are what is read about a Process only when a decision needs them.
type Details interface {
	Args() []string
	Executable() string
}

// script is the file or module that the process interprets, if it does.
func (p Process) script() (script string, inline bool) {
	args := p.Args()
	if len(args) == 0 {
		return "", false
	}
	program, _ := (&scan.Command{Argv: slices.Concat([]string{filepath.Base(args[0])}, args[1:]), Dir: "."}).Program()
	return program.File + program.Module, program.Language == "shell" && program.Text != ""
}

// isAny reports whether the process goes by one of the names. A name is easily
// taken, so this excuses only what is saved for undo or is a tool's own affair.
func (p Process) isAny(names scan.Words) bool {
	title, _, _ := strings.Cut(p.Name, " ") // npm calls itself "npm login"
	script, _ := p.script()
	script = filepath.Base(script)
	return names.Has(title) || names.Has(filepath.Base(p.Executable())) || names.Has(strings.TrimSuffix(script, filepath.Ext(script)))
}

// isGit reports whether a resolved path is git or one of the helpers that are installed with it.
func (g *Guard) isGit(path string) bool {
	return (filepath.Base(path) == "git" || filepath.Base(filepath.Dir(path)) == "git-core") && g.installed(path)
}

// startsGitHelper reports whether git is starting a part of itself. Hooks,
// aliases and editors are other programs, or are reached through a shell.
func (g *Guard) startsGitHelper(a *Action) bool {
	if !strings.HasPrefix(filepath.Base(a.Path), "git") {
		return false
	}
	chain := a.Lineage.Chain()
	return len(chain) > 0 && g.isGit(chain[0].Executable()) && g.isGit(facts.Resolve(a.Path))
}

// inGitScript reports whether the process is one of git's helpers that are shell scripts, such as git-submodule.
func (g *Guard) inGitScript(p Process) bool {
	script, _ := p.script()
	return filepath.IsAbs(script) && g.isGit(script)
}

// inOwnScript reports whether only shells and wrappers stand between a process and the
// command line, so that the agent or its scripts, and no installed tool, chose what runs.
func (g *Guard) inOwnScript(chain []Process) bool {
	return !slices.ContainsFunc(chain, func(p Process) bool {
		command := &scan.Command{Argv: p.Args(), Dir: "."}
		if len(command.Argv) == 0 {
			return true
		}
		if program, ok := command.Program(); ok && command.IsInterpreter() {
			return program.Language != "shell" || filepath.IsAbs(program.File) && g.installed(program.File)
		}
		launches := command.Launches()
		return len(launches) == 0 || launches[0].ByTool
	})
}

func isPackageManager(p Process) bool {
	const managers scan.Words = `dpkg apt apt-get aptitude rpm dnf dnf-3 dnf5 microdnf tdnf yum zypper pacman apk
		xbps-install emerge debootstrap mmdebstrap`
	program := p.Executable()
	if script, _ := p.script(); script != "" {
		program = script
	}
	return managers.Has(filepath.Base(program)) && isSystemProgram(program)
}

// hookRunners set work aside and bring it back as their job.
const hookRunners scan.Words = "pre-commit pre_commit prek lint-staged nano-staged lefthook husky overcommit"

// byHookRunner reports whether a hook runner itself starts the command, and not one of the hooks that it runs.
func byHookRunner(chain []Process) bool {
	for _, p := range chain {
		if _, inline := p.script(); !inline {
			return p.isAny(hookRunners)
		}
	}
	return false
}

// keepers lists, after a part of a path, the tools that keep their credentials or settings there.
const keepers = `
/.ssh/ ssh ssh-keygen ssh-agent
/.gnupg/ gpg gpg2 gpgsm gpgconf gpg-agent dirmngr keyboxd scdaemon
/.gitconfig git
/.config/git/ git
/.git-credentials git git-credential-store
/.aws/ aws aws-vault
/.azure/ az azure
/.config/gcloud/ gcloud gsutil bq
/.boto gcloud gsutil
/.oci/ oci
/.kube/ kubectl kubectx kubens kind k3d minikube helm oc aws eksctl gcloud az azure doctl
/.docker/ docker docker-buildx podman gcloud crane oras helm
/.config/containers/ podman buildah skopeo
/.npmrc npm npm-cli pnpm yarn bun
/.yarnrc yarn
/.netrc heroku wandb
/.cargo/ cargo
/.gem/ gem
composer/ composer
/.mylogin.cnf mysql_config_editor
/.vault-token vault
/.terraform terraform tofu
/.pulumi/ pulumi
/.config/gh/ gh
/.config/hub hub
/.config/glab-cli/ glab
/.config/rclone/ rclone
/.config/doctl/ doctl
/.fly/ fly flyctl
/.password-store/ pass gopass gpg
/keyrings/ gnome-keyring-daemon
/huggingface/ hf huggingface-cli
/.claude/ claude
/.codex/ codex
/.gemini/ gemini
/opencode/ opencode
/.pi/ pi
/.mozilla/ firefox firefox-esr firefox-bin
chrom chrome chromium
/.config/systemd/ systemctl
/etc/systemd/ systemctl
/var/spool/cron/ crontab
/etc/ssh/ ssh-keygen
/etc/ useradd userdel usermod groupadd groupdel groupmod gpasswd passwd chpasswd chage chsh chfn update-rc.d
`

// keeps reports whether a file of credentials or settings is the process's own.
func (p Process) keeps(path string) bool {
	for line := range strings.Lines(keepers) {
		if part, tools, ok := strings.Cut(line, " "); ok && strings.Contains(path+"/", part) && p.isAny(scan.Words(tools)) {
			return true
		}
	}
	return false
}
