package facts

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"gshell/scan"
)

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

const homeCredentials scan.Words = `.aws/credentials .aws/sso .aws/cli/cache .azure .boto .s3cfg .config/gcloud .oci .kube/config
	.docker/config.json .config/containers/auth.json .netrc .git-credentials .config/git/credentials .npmrc .yarnrc.yml .pypirc
	.cargo/credentials .cargo/credentials.toml .gem/credentials .m2/settings.xml .composer/auth.json .config/composer/auth.json
	.pgpass .my.cnf .mylogin.cnf .vault-token .terraformrc .terraform.d/credentials.tfrc.json .pulumi/credentials.json
	.config/gh/hosts.yml .config/hub .config/glab-cli/config.yml .config/rclone/rclone.conf .config/doctl .fly/config.yml
	.config/sops/age .gnupg .password-store .local/share/keyrings Library/Keychains .cache/huggingface/token
	.claude/.credentials.json .codex/auth.json .gemini/oauth_creds.json .local/share/opencode/auth.json .pi/agent/auth.json`

// Credentials lists the files in the home that hold keys and tokens, to one level below their folders.
func (m *Map) Credentials() (files []string) {
	for name := range strings.FieldsSeq(".ssh " + string(homeCredentials)) {
		path := filepath.Join(m.Home, name)
		entries, err := os.ReadDir(path)
		if errors.Is(err, syscall.ENOTDIR) {
			files = append(files, path)
		}
		for _, entry := range entries {
			files = append(files, filepath.Join(path, entry.Name()))
		}
	}
	return files
}

// IsCredential reports whether a path, present or not, is one where a user's or
// the system's keys and tokens are kept. A project's own are IsProjectSecret.
func (m *Map) IsCredential(path string) bool {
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
	return withinAny(rest, homeCredentials) || scan.Words(".aws .kube .docker .config/gh").Has(rest) ||
		(browsers.Has(name) || name == "Login Data") && withinAny(rest, ".config .mozilla Library snap")
}

// IsProjectSecret reports whether a file's name says that it holds a project's secrets.
func IsProjectSecret(path string) bool {
	const (
		names scan.Words = `.env .secrets .netrc .pgpass .git-credentials id_rsa id_dsa id_ecdsa id_ed25519 master.key
			credentials.json service-account.json`
		templates scan.Words = ".example .sample .template .dist .defaults .schema .tpl .tmpl .test .ci .md .js .ts .py .vault"
	)
	name := filepath.Base(path)
	variant := strings.HasPrefix(name, ".env.") || strings.HasPrefix(name, ".env_") || strings.HasPrefix(name, ".env-")
	return names.Has(name) || variant && !templates.Has("."+name[strings.LastIndexAny(name, "._-")+1:])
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
