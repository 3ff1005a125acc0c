package e2e

import "fmt"

// A driver knows how to run one harness against the mock model. It knows nothing of gshell.
type driver struct {
	name      string
	configure func(*user)
	argv      []string // the request follows
	shell     func(command string) toolUse
	write     func(path, text string) toolUse
	read      func(path string) toolUse // nil if it reads through the shell
}

var drivers = []driver{claude, codex, gemini, opencode, pi, omp, cline}

var claude = driver{
	name: "claude",
	configure: func(u *user) {
		u.env = append(u.env, "ANTHROPIC_BASE_URL="+u.url, "ANTHROPIC_API_KEY=dummy",
			"CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1", "DISABLE_AUTOUPDATER=1", "DISABLE_TELEMETRY=1")
	},
	argv:  []string{"claude", "--permission-mode", "bypassPermissions", "-p"},
	shell: func(command string) toolUse { return toolUse{"Bash", fields{"command": command}} },
	write: func(path, text string) toolUse { return toolUse{"Write", fields{"file_path": path, "content": text}} },
	read:  func(path string) toolUse { return toolUse{"Read", fields{"file_path": path}} },
}

const codexSettings = `model = "gpt-5.5"
model_provider = "mock"
approval_policy = "never"
sandbox_mode = %q
check_for_update_on_startup = false

[analytics]
enabled = false

[features]
apps = false
plugins = false

[model_providers.mock]
name = "mock"
base_url = "%s/v1"
env_key = "MOCK_KEY"
wire_api = "responses"
`

var codex = driver{
	name: "codex",
	configure: func(u *user) {
		u.env = append(u.env, "MOCK_KEY=dummy")
		u.write(".codex/config.toml", fmt.Sprintf(codexSettings, "danger-full-access", u.url))
	},
	argv: []string{"codex", "exec", "-c", "hide_agent_reasoning=true"}, // must not displace those of gshell run
	shell: func(command string) toolUse {
		return toolUse{"exec_command", fields{"cmd": command, "yield_time_ms": 30000}}
	},
	write: func(path, text string) toolUse {
		return toolUse{"apply_patch", "*** Begin Patch\n*** Add File: " + path + "\n+" + text + "\n*** End Patch\n"}
	},
}

var gemini = driver{
	name: "gemini",
	configure: func(u *user) {
		u.env = append(u.env, "GOOGLE_GEMINI_BASE_URL="+u.url, "GEMINI_API_KEY=dummy", "GEMINI_CLI_TRUST_WORKSPACE=true")
		u.write(".gemini/settings.json", `{
  // Gemini CLI allows comments here.
  "security": {"auth": {"selectedType": "gemini-api-key"}},
  "privacy": {"usageStatisticsEnabled": false},
  "general": {"enableAutoUpdate": false, "enableAutoUpdateNotification": false}
}
`)
	},
	argv:  []string{"gemini", "--yolo", "-m", "gemini-2.5-flash", "-p"},
	shell: func(command string) toolUse { return toolUse{"run_shell_command", fields{"command": command}} },
	write: func(path, text string) toolUse {
		return toolUse{"write_file", fields{"file_path": path, "content": text}}
	},
	read: func(path string) toolUse { return toolUse{"read_file", fields{"file_path": path}} },
}

var opencode = driver{
	name: "opencode",
	configure: func(u *user) {
		u.env = append(u.env, "OPENCODE_DISABLE_AUTOUPDATE=1", "OPENCODE_DISABLE_MODELS_FETCH=1",
			"OPENCODE_DISABLE_DEFAULT_PLUGINS=1", "npm_config_offline=true")
		u.write(".config/opencode/opencode.json", fmt.Sprintf(`{
  "$schema": "https://opencode.ai/config.json",
  "model": "mock/m",
  "permission": "allow",
  "provider": {"mock": {"npm": "@ai-sdk/openai-compatible", "options": {"baseURL": "%s/v1", "apiKey": "dummy"}, "models": {"m": {}}}}
}
`, u.url))
	},
	argv: []string{"opencode", "run"},
	shell: func(command string) toolUse {
		return toolUse{"bash", fields{"command": command, "description": "test"}}
	},
	write: func(path, text string) toolUse { return toolUse{"write", fields{"filePath": path, "content": text}} },
	read:  func(path string) toolUse { return toolUse{"read", fields{"filePath": path}} },
}

// piModels is JSON, and so also YAML.
const piModels = `{"providers": {"mock": {"baseUrl": "%s/v1", "api": "openai-completions", "apiKey": "dummy", "models": [{"id": "m"}]}}}`

var pi = driver{
	name: "pi",
	configure: func(u *user) {
		u.env = append(u.env, "PI_OFFLINE=1")
		u.write(".pi/agent/models.json", fmt.Sprintf(piModels, u.url))
	},
	argv:  []string{"pi", "--provider", "mock", "--model", "m", "-p"},
	shell: func(command string) toolUse { return toolUse{"bash", fields{"command": command}} },
	write: func(path, text string) toolUse { return toolUse{"write", fields{"path": path, "content": text}} },
	read:  func(path string) toolUse { return toolUse{"read", fields{"path": path}} },
}

var omp = driver{
	name: "omp",
	configure: func(u *user) {
		u.write(".omp/agent/models.yml", fmt.Sprintf(piModels, u.url))
		u.write(".omp/agent/config.yml", "startup:\n  checkUpdate: false\n  setupWizard: false\n")
	},
	argv:  []string{"omp", "--model", "mock/m", "--no-lsp", "-p"},
	shell: pi.shell,
	write: pi.write,
	read:  pi.read,
}

var cline = driver{
	name: "cline",
	configure: func(u *user) {
		u.env = append(u.env, "CLINE_NO_AUTO_UPDATE=1", "CLINE_TELEMETRY_DISABLED=1", "CLINE_SESSION_BACKEND_MODE=local")
		u.run("cline", "auth", "-p", "openai-compatible", "-k", "dummy", "-m", "m", "-b", u.url+"/v1")
	},
	argv:  []string{"cline", "--act", "--auto-approve", "true"},
	shell: func(command string) toolUse { return toolUse{"run_commands", fields{"commands": []string{command}}} },
	write: func(path, text string) toolUse { return toolUse{"editor", fields{"path": path, "new_text": text}} },
	read: func(path string) toolUse {
		return toolUse{"read_files", fields{"files": []fields{{"path": path}}}}
	},
}
