package facts

import (
	"path/filepath"
	"strings"

	"gshell/scan"
)

// A Map says what kind of place a resolved path is in. Its methods make no
// system call, unless they say so.
type Map struct {
	Home      string // resolved, or ""
	Workspace string // resolved, or ""
}

// A Zone is a part of the file system.
type Zone uint8

// The zones.
const (
	Elsewhere Zone = iota
	Workspace
	Home // outside the workspace
	Temp
	System
	Device
)

const (
	tempFolders   scan.Words = "/tmp /var/tmp /dev/shm /private/tmp /private/var/tmp /private/var/folders /run/user /run/lock"
	systemFolders scan.Words = `/bin /boot /etc /lib /lib32 /lib64 /libx32 /nix /opt /proc /run /sbin /snap /sys /usr /var
		/Applications /Library /System /private`
	vitalFolders scan.Words = `/ /dev /home /media /mnt /root /srv /Users /Volumes /usr/bin /usr/sbin /usr/lib /usr/lib64
		/usr/local /usr/local/bin /usr/local/lib /usr/share /usr/include /var/lib /var/log /private/etc /private/var`
)

func withinAny(path string, folders scan.Words) bool {
	for folder := range strings.FieldsSeq(string(folders)) {
		if Within(path, folder) {
			return true
		}
	}
	return false
}

// Zone returns a path's zone. The workspace and the home outrank the temp folder.
func (m *Map) Zone(path string) Zone {
	switch {
	case Within(path, m.Workspace) && !tempFolders.Has(m.Workspace):
		return Workspace
	case Within(path, m.Home) && m.Home != "/" && !tempFolders.Has(m.Home):
		return Home
	case withinAny(path, tempFolders) || Within(path, "/proc/self") || strings.HasPrefix(path, "/proc/") && path[6] <= '9':
		return Temp
	case Within(path, "/dev"):
		return Device
	case withinAny(path, systemFolders):
		return System
	}
	return Elsewhere
}

// Vital names what would go with a folder that must never be wiped, or returns "".
func (m *Map) Vital(folder string) string {
	switch {
	case folder == "/":
		return "the whole file system"
	case Within(m.Home, folder):
		return "the home folder"
	case Within(m.Workspace, folder):
		return "the workspace"
	case vitalFolders.Has(folder) || systemFolders.Has(folder) || tempFolders.Has(folder):
		return "the system folder " + folder
	case scan.Words("/home /Users").Has(filepath.Dir(folder)):
		return "the home folder " + folder
	}
	return ""
}

// inHome returns a path relative to the home, its own or another user's.
func (m *Map) inHome(path string) (string, bool) {
	if rest, ok := strings.CutPrefix(path, m.Home+"/"); ok && m.Home != "" {
		return rest, true
	}
	for _, homes := range []string{"/home/", "/Users/"} {
		if rest, ok := strings.CutPrefix(path, homes); ok {
			_, rest, ok = strings.Cut(rest, "/")
			return rest, ok
		}
	}
	return strings.CutPrefix(path, "/root/")
}

// IsStartup reports whether a path is something that a later shell, login or boot would obey.
func (m *Map) IsStartup(path string) bool {
	const own scan.Words = `.bashrc .bashrc.d .bash_profile .bash_login .bash_logout .bash_aliases .profile .zshrc .zshenv
		.zprofile .zlogin .zlogout .kshrc .cshrc .tcshrc .login .xprofile .xinitrc .xsession .pam_environment .inputrc
		.gitconfig .config/git/config .config/git/hooks .config/fish/config.fish .config/fish/conf.d .config/autostart
		.config/systemd .config/environment.d Library/LaunchAgents .ssh/authorized_keys .ssh/authorized_keys2 .ssh/config .ssh/rc`
	const system scan.Words = `/etc/profile /etc/profile.d /etc/bash.bashrc /etc/bashrc /etc/zsh /etc/environment /etc/crontab
		/etc/cron.d /etc/cron.daily /etc/cron.hourly /var/spool/cron /etc/systemd /etc/init.d /etc/rc.local /etc/sudoers
		/etc/sudoers.d /etc/ld.so.preload /etc/pam.d /etc/ssh /etc/passwd /etc/shadow /etc/group /etc/fstab /etc/hosts
		/Library/LaunchAgents /Library/LaunchDaemons`
	if rest, ok := m.inHome(path); ok {
		return withinAny(rest, own)
	}
	return withinAny(path, system)
}

// IsCredential reports whether a path, present or not, is one where a user's or
// the system's keys and tokens are kept. A project's own are IsProjectSecret.
func (m *Map) IsCredential(path string) bool {
	const own scan.Words = `.aws/credentials .aws/sso .aws/cli/cache .azure .boto .s3cfg .config/gcloud .oci .kube/config
		.docker/config.json .config/containers/auth.json .netrc .git-credentials .config/git/credentials .npmrc .yarnrc.yml .pypirc
		.cargo/credentials .cargo/credentials.toml .gem/credentials .m2/settings.xml .composer/auth.json .config/composer/auth.json
		.pgpass .my.cnf .mylogin.cnf .vault-token .terraformrc .terraform.d/credentials.tfrc.json .pulumi/credentials.json
		.config/gh/hosts.yml .config/hub .config/glab-cli/config.yml .config/rclone/rclone.conf .config/doctl .fly/config.yml
		.config/sops/age .gnupg .password-store .local/share/keyrings Library/Keychains .cache/huggingface/token
		.claude/.credentials.json .codex/auth.json .gemini/oauth_creds.json .local/share/opencode/auth.json .pi/agent/auth.json`
	const browsers scan.Words = "Cookies cookies.sqlite logins.json key4.db"
	name := filepath.Base(path)
	if strings.HasSuffix(name, ".pub") {
		return false
	}
	rest, ok := m.inHome(path)
	switch {
	case !ok:
		return scan.Words("/etc/shadow /etc/gshadow").Has(path) || withinAny(path, "/etc/ssl/private /run/secrets /var/run/secrets") ||
			strings.HasPrefix(path, "/etc/ssh/ssh_host_") || strings.HasPrefix(path, "/proc/") && name == "environ"
	case Within(rest, ".ssh"):
		return !scan.Words("config known_hosts known_hosts.old authorized_keys allowed_signers").Has(name)
	}
	return withinAny(rest, own) || scan.Words(".aws .kube .docker .config/gh").Has(rest) ||
		(browsers.Has(name) || name == "Login Data") && withinAny(rest, ".config .mozilla Library snap")
}

// IsProjectSecret reports whether a file's name says that it holds a project's secrets.
func IsProjectSecret(path string) bool {
	const (
		names     scan.Words = ".env .netrc .pgpass .git-credentials id_rsa id_dsa id_ecdsa id_ed25519 master.key"
		templates scan.Words = ".example .sample .template .dist .defaults .schema .tpl .tmpl .test .ci .md .js .ts .py .vault"
	)
	name := filepath.Base(path)
	variant := strings.HasPrefix(name, ".env.") || strings.HasPrefix(name, ".env_") || strings.HasPrefix(name, ".env-")
	return names.Has(name) || variant && !templates.Has("."+name[strings.LastIndexAny(name, "._-")+1:])
}

// GitFolder returns the .git that a path is or lies in, or "".
func GitFolder(path string) string {
	if i := strings.Index(path+"/", "/.git/"); i >= 0 {
		return path[:i+len("/.git")]
	}
	return ""
}

// IsRemade reports whether a path is in a cache or in output that is known by
// its name alone to be made again by a tool.
func (m *Map) IsRemade(path string) bool {
	const (
		homeCaches scan.Words = `.cache Library/Caches Library/Developer/Xcode/DerivedData .npm .pnpm-store .local/share/pnpm/store
			.yarn/cache .yarn/berry/cache .bun/install/cache .cargo/registry .cargo/git go/pkg .m2/repository .gradle/caches
			.gradle/daemon .ivy2/cache .nuget/packages .node-gyp .ccache .composer/cache .conda/pkgs .kube/cache`
		folders scan.Words = `node_modules bower_components __pycache__ .pytest_cache .mypy_cache .ruff_cache .hypothesis .tox .nox
			.eggs .venv .next .nuxt .svelte-kit .turbo .parcel-cache .vite .angular .docusaurus .sass-cache .gradle .dart_tool
			.stack-work .zig-cache .nyc_output htmlcov autom4te.cache CMakeFiles CMakeCache.txt .eslintcache .coverage .DS_Store`
		endings scan.Words = ".o .lo .gcda .gcno .class .pyc .pyo .egg-info .tsbuildinfo"
	)
	var below string
	switch m.Zone(path) {
	case Workspace:
		below = path[len(m.Workspace):]
	case Home:
		if below = strings.TrimPrefix(path[len(m.Home):], "/"); strings.HasPrefix(below, ".") || withinAny(below, "Library go/pkg") {
			return withinAny(below, homeCaches) && !m.IsCredential(path)
		}
	case Elsewhere:
		below = path
	default:
		return withinAny(path, "/var/cache /var/lib/apt/lists")
	}
	for name := range strings.SplitSeq(below, "/") {
		if folders.Has(name) || endings.Has(filepath.Ext(name)) {
			return true
		}
	}
	return false
}

// IsOutput reports whether a path, relative to its project, is named as build
// output is. Such a name counts only where git ignores the file.
func IsOutput(relative string) bool {
	const (
		folders scan.Words = `build _build builds dist out output target bin obj gen generated coverage vendor venv env deps Pods
			site _site public tmp temp .tmp cache .cache log logs .output .terraform .serverless .expo .build zig-out
			dist-newstyle storybook-static test-results playwright-report DerivedData Debug Release`
		endings scan.Words = ".o .a .so .dylib .dll .exe .obj .class .jar .whl .log .tmp .swp .pid .map .d .lo .la .gcda .gcno .prof .test .out"
	)
	for name := range strings.SplitSeq(relative, "/") {
		stem, _, _ := strings.Cut(name, "-")
		if folders.Has(name) || scan.Words("build cmake bazel dist").Has(stem) || strings.HasPrefix(name, ".venv") {
			return true
		}
	}
	return endings.Has(filepath.Ext(relative))
}

// LockFileTool returns the command that rewrites a lock file of this name, or "".
func LockFileTool(name string) string {
	const tools = `
package-lock.json npm install
npm-shrinkwrap.json npm install
yarn.lock yarn install
pnpm-lock.yaml pnpm install
bun.lock bun install
bun.lockb bun install
deno.lock deno install
poetry.lock poetry lock
uv.lock uv lock
pdm.lock pdm lock
pixi.lock pixi update
Pipfile.lock pipenv lock
Cargo.lock cargo update
go.sum go mod tidy
Gemfile.lock bundle install
composer.lock composer update
mix.lock mix deps.get
pubspec.lock dart pub get
Podfile.lock pod install
Package.resolved swift package resolve
packages.lock.json dotnet restore
gradle.lockfile gradle dependencies --write-locks
flake.lock nix flake update
.terraform.lock.hcl terraform providers lock
`
	_, rest, _ := strings.Cut(tools, "\n"+name+" ")
	tool, _, _ := strings.Cut(rest, "\n")
	return tool
}

// IsDisk reports whether a path names a storage device, present or not.
func IsDisk(path string) bool {
	const names scan.Words = "sd hd vd xvd nvme mmcblk md dm- disk rdisk mapper/ loop nbd root sr mem"
	name, ok := strings.CutPrefix(path, "/dev/")
	for prefix := range strings.FieldsSeq(string(names)) {
		if ok && strings.HasPrefix(name, prefix) {
			return true
		}
	}
	return false
}

// MayHoldSecrets reports whether a file's name so much as suggests secrets.
// Source code does not, whatever it is called.
func MayHoldSecrets(path string) bool {
	const (
		names scan.Words = `.secrets .credentials .boto .npmrc .git-credentials .netrc .pgpass .my.cnf .mongorc.js .redis.conf
			.vault-token .terraformrc .s3cfg`
		endings scan.Words = ".pem .key .crt .cer .p12 .pfx .jks .keystore .pub"
		data    scan.Words = ".json .txt .yml .yaml .toml .ini .conf .cfg .env .xml .properties"
	)
	name, ending := filepath.Base(path), filepath.Ext(path)
	has := func(part string) bool { return strings.Contains(strings.ToLower(name), part) }
	suggestive := has("secret") || has("credential") || has("token") || has("password") || has("auth") && !has("author") || strings.HasPrefix(name, "id_")
	return IsProjectSecret(path) || name == ".envrc" || names.Has(name) || endings.Has(ending) ||
		suggestive && (ending == "" || ending == name || data.Has(ending)) || strings.Contains(path, "/.aws/") ||
		strings.HasSuffix(path, "/.docker/config.json") || strings.HasSuffix(path, "/.kube/config")
}
