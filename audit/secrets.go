package audit

import (
	"os"
	"slices"
	"strings"
	"sync"
)

// tokenShapes are how services' credentials begin, with the least that follows.
var tokenShapes = [...]struct {
	prefix string
	rest   int
}{
	{"ghp_", 20}, {"gho_", 20}, {"ghu_", 20}, {"ghs_", 20}, {"ghr_", 20}, {"github_pat_", 20}, // GitHub
	{"glpat-", 16}, {"glrt-", 16}, {"gldt-", 16}, // GitLab
	{"sk-", 20}, {"gsk_", 20}, {"xai-", 32}, {"hf_", 30}, {"r8_", 30}, {"pplx-", 30}, // model providers
	{"sk_live_", 12}, {"sk_test_", 12}, {"rk_live_", 12}, {"whsec_", 20}, // Stripe
	{"xoxb-", 15}, {"xoxp-", 15}, {"xoxa-", 15}, {"xoxs-", 15}, {"xapp-", 15}, // Slack
	{"AKIA", 16}, {"ASIA", 16}, // AWS
	{"AIza", 30}, {"ya29.", 20}, {"GOCSPX-", 20}, // Google
	{"npm_", 36}, {"pypi-", 50}, {"rubygems_", 40}, {"dckr_pat_", 20}, // registries
	{"dop_v1_", 40}, {"hvs.", 24}, {"SG.", 40}, {"shpat_", 30}, {"tskey-", 20}, {"lin_api_", 30},
	{"AGE-SECRET-KEY-", 40},
	{"eyJ", 30}, // JSON web tokens
}

const shortestToken = 20

// findToken hides a known shape of token in a run of name characters.
func (m *masking) findToken(start, end int) {
	for i := start; end-i >= shortestToken; i++ {
		// A token may follow \n or %3D as well as punctuation.
		if i > start && isAlnum(m.text[i-1]) && (i < 2 || m.text[i-2] != '\\') && (i < 3 || m.text[i-3] != '%') {
			continue
		}
		for _, shape := range &tokenShapes {
			if shape.prefix[0] != m.text[i] {
				continue
			}
			rest, ok := strings.CutPrefix(m.text[i:end], shape.prefix)
			if ok && len(rest) >= shape.rest && looksRandom(rest[:shape.rest]) {
				m.hide(i, end)
				return
			}
		}
	}
}

// looksRandom tells a token from a name made of words, such as sk-learn-model-selection.
func looksRandom(text string) bool {
	return strings.ContainsAny(text, "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ") || !strings.ContainsAny(text, "-_.")
}

// secretName reports whether a variable, key, header or option of this name holds a secret.
func secretName(name string) bool {
	secret, previous := false, ""
	for rest := name; rest != ""; {
		var part string
		if part, rest = cutPart(rest); part == "" {
			continue
		}
		var buffer [32]byte
		word := buffer[:0]
		for _, c := range []byte(part[max(0, len(part)-len(buffer)):]) {
			word = append(word, c|0x20)
		}
		switch string(word) {
		case "file", "path", "dir", "name", "id", "url", "uri", "endpoint", "type", "stdin", "env", "helper", "command", "cmd",
			"sock", "count", "limit", "length", "size", "ttl", "mode", "method", "enabled", "user", "username", "arn", "ref":
			secret = false // it says something about a secret
		case "no", "ask", "max":
			return false
		case "pass", "auth", "authorization", "cookie", "credential", "credentials", "sshpass", "jwt", "dsn", "sig":
			secret = true
		case "pwd", "pat", "pw":
			secret = secret || previous != ""
		case "key":
			secret = secret || previous != "" && part == "KEY" && !equalsAny(previous, "public", "cache", "sort", "primary") ||
				equalsAny(previous, "api", "access", "private", "account", "auth", "license", "master", "signing", "encryption", "subscription")
		default:
			for _, ending := range [...]string{"password", "passwd", "passphrase", "secret", "token", "apikey", "accesskey", "secretkey"} {
				secret = secret || len(word) >= len(ending) && string(word[len(word)-len(ending):]) == ending
			}
		}
		previous = part
	}
	return secret
}

// cutPart splits off the first word of a name in snake, kebab or camel case.
func cutPart(name string) (part, rest string) {
	for i := range len(name) {
		if !isLetter(name[i]) {
			return name[:i], name[i+1:]
		}
		if i > 0 && isUpper(name[i]) && !isUpper(name[i-1]) {
			return name[:i], name[i:]
		}
	}
	return name, ""
}

func equalsAny(word string, choices ...string) bool {
	return slices.ContainsFunc(choices, func(c string) bool { return strings.EqualFold(word, c) })
}

func isAuthorization(name string) bool {
	return equalsAny(name, "authorization", "proxy-authorization")
}

func isScheme(word string) bool {
	return equalsAny(word, "bearer", "basic", "token", "digest", "negotiate", "apikey", "bot", "key", "oauth")
}

// known holds the values of the secret-looking variables that this process has seen.
var known struct {
	sync.RWMutex
	environment sync.Once
	values      []string
}

const (
	shortestKnown = 6 // a shorter value would mask ordinary words
	mostKnown     = 256
)

// Remember has a variable's value masked wherever it appears from now on, if
// its name looks secret. The process's environment is remembered unasked.
func Remember(name, value string) {
	if len(value) >= shortestKnown && secretName(name) && !isOrdinary(value) {
		RememberSecrets(value)
	}
}

// RememberEnvironment calls Remember for each NAME=value.
func RememberEnvironment(variables []string) {
	for _, variable := range variables {
		name, value, _ := strings.Cut(variable, "=")
		Remember(name, value)
	}
}

// RememberSecrets has values masked wherever they appear from now on.
func RememberSecrets(values ...string) {
	known.Lock()
	defer known.Unlock()
	for _, value := range values {
		if len(value) < shortestKnown || slices.Contains(known.values, value) {
			continue
		}
		if len(known.values) == mostKnown {
			// The earlier half stays, as it holds the environment's.
			known.values = slices.Delete(known.values, mostKnown/2, mostKnown/2+1)
		}
		known.values = append(known.values, value)
	}
}

// Remembered returns the values that are masked, for another process that records the same commands.
func Remembered() []string {
	known.RLock()
	defer known.RUnlock()
	return slices.Clone(known.values)
}

// isOrdinary reports whether a value is a setting or a file's name, whatever its variable is called.
func isOrdinary(value string) bool {
	if value[0] == '/' || strings.HasPrefix(value, "./") {
		_, err := os.Lstat(value)
		return err == nil
	}
	return equalsAny(value, "enabled", "disabled", "default", "required", "optional")
}

func (m *masking) findKnownValues() {
	known.environment.Do(func() { RememberEnvironment(os.Environ()) })
	known.RLock()
	defer known.RUnlock()
	for _, value := range known.values {
		m.each(value, func(end int) int {
			m.hide(end-len(value), end)
			return end
		})
	}
}
