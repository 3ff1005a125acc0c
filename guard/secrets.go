package guard

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"gshell/audit"
	"gshell/guard/facts"
	"gshell/scan"
)

// usesWithoutShowing are programs that may be given a secret file because they do not print it.
const usesWithoutShowing scan.Words = `[ test ls ll dir tree eza exa stat file du wc realpath readlink dirname basename namei lsattr getfacl
	mkdir echo printf which md5sum sha1sum sha256sum sha512sum shasum cksum cmp code open inotifywait watchexec entr lsof fuser
	ssh sftp ssh-add ssh-keygen ssh-copy-id autossh mosh gpg age sops git dotenv dotenvx env-cmd direnv fd`

// secretsOf judges the secrets that reach a program other than as a file tool's operands.
func (j *judgement) secretsOf(c *scan.Command, fileTool bool) {
	if c.SendsInput() {
		input := c.Stdin()
		for _, file := range input.Files {
			j.reads(c, scan.Effect{Op: scan.Send, Path: file})
		}
		j.relays(c, scan.Send, input.Writers)
		j.showsHeldSecret(c, "secrets.send", input.Text)
	}
	for _, word := range c.Uploads() {
		j.relays(c, scan.Send, c.Producers(word))
		j.showsHeldSecret(c, "secrets.send", word)
	}
	if fileTool || usesWithoutShowing.Has(c.Tool()) || len(c.Launches()) > 0 {
		return
	}
	// After an option, a file is there to be used, as in --env-file .env.
	const readingOptions scan.Words = "-in --in --input --body-file --body --upload-file --data-file"
	const senders scan.Words = "aws gsutil gcloud az gh glab rclone s3cmd mc mail mutt croc wormhole"
	op := scan.Read
	if senders.Has(c.Tool()) {
		op = scan.Send
	}
	for i, word := range c.Argv[1:] {
		before := c.Argv[i]
		used := strings.HasPrefix(before, "-") && !readingOptions.Has(before) && !scan.Words("- -- --public --recursive -r").Has(before)
		if strings.HasPrefix(word, "-") || used || !strings.ContainsAny(word, "./_") {
			continue
		}
		path := cleanPath(c.Abs(word))
		if j.g.places().IsCredential(path) || facts.IsProjectSecret(path) && facts.Exists(path) && (op == scan.Send || !isScript(c, i+1)) {
			j.reads(c, scan.Effect{Op: op, Path: path})
		}
	}
}

// secretsInCode judges a one-line program, in a language that is not scanned, that names a secret file and reads.
func (j *judgement) secretsInCode(c *scan.Command, code string) {
	has := func(words ...string) bool {
		return slices.ContainsFunc(words, func(word string) bool { return strings.Contains(code, word) })
	}
	if !has("read", "Read", "open", "file_get_contents") {
		return
	}
	// Code loads a project's secrets to use them, so only showing what it read counts.
	shows := has("print", "puts", "echo") && !has("dotenv")
	for word := range strings.FieldsFuncSeq(code, func(r rune) bool { return strings.ContainsRune("\"'`", r) }) {
		if strings.ContainsAny(word, " \n(") {
			continue
		}
		inHome := filepath.Join(j.g.places().Home, strings.TrimPrefix(word, "~"))
		switch path := cleanPath(c.Abs(word)); {
		case j.g.places().IsCredential(path), shows && facts.IsProjectSecret(path) && facts.Exists(path):
			j.reads(c, scan.Effect{Op: scan.Read, Path: path})
		case strings.Contains(word, "/") && j.g.places().IsCredential(inHome):
			j.reads(c, scan.Effect{Op: scan.Read, Path: inHome})
		}
	}
}

// isScript reports whether an argument goes to a script, which is given a project's secrets to load them.
func isScript(c *scan.Command, argument int) bool {
	p, ok := c.Program()
	return ok && p.File != "" && argument >= len(c.Argv)-len(p.Args)
}

// relays judges a command that passes on what other programs read.
func (j *judgement) relays(c *scan.Command, op scan.Op, writers [][]string) {
	for _, argv := range writers {
		if op == scan.Send && len(argv) == 1 && scan.Words("env printenv").Has(c.With(argv...).Tool()) {
			j.raise(c, "secrets.send", "the environment")
		}
		for _, e := range wrappedEffects(c.With(argv...)) {
			if e.Op == scan.Read || e.Op == scan.Pack {
				j.reads(c, scan.Effect{Op: op, Path: e.Path, Recursive: e.Recursive})
			}
		}
	}
}

// readsInput judges a file that is redirected into a command.
func (j *judgement) readsInput(c *scan.Command, path string) {
	in := *j
	in.captured = j.captured || c.Builtin || len(c.Argv) == 0
	if len(c.Argv) == 0 || !usesWithoutShowing.Has(c.Tool()) && !scan.Words("docker podman helm").Has(c.Tool()) {
		in.reads(c, scan.Effect{Op: scan.Read, Path: path})
	}
}

// reads judges a file whose content is printed, packed into another or sent.
func (j *judgement) reads(c *scan.Command, e scan.Effect) {
	if j.remote {
		j.remoteEffect(c, e)
		return
	}
	if strings.HasPrefix(e.Path, "/dev/fd/") || strings.HasPrefix(e.Path, scan.Unknown) {
		direct := *c
		direct.Substitutions = nil
		j.relays(&direct, e.Op, c.Producers(e.Path))
	}
	if !scan.Known(e.Path) {
		if e.Op == scan.Send || j.batched && mattersPerBatch(c) {
			j.undecided(c, "a file that it reads is not known yet")
		}
		return
	}
	places, entry := j.g.places(), j.paths.Entry(e.Path)
	path := facts.Follow(entry)
	credential := places.IsCredential(path) || places.IsCredential(entry) || e.Recursive && e.Op != scan.Read && path == places.Home
	project := facts.IsProjectSecret(path) || facts.IsProjectSecret(entry)
	if e.Op == scan.Read && e.Recursive && !credential && isFolder(path) {
		j.searchesFolder(c, path)
		return
	}
	_, created := j.line.created.Load(path)
	if !credential && (!project || e.Op == scan.Read && (created || j.stale && !facts.Exists(path))) {
		return
	}
	if info, err := os.Stat(path); err == nil && info.IsDir() && !credential {
		return // .env may be a virtualenv
	}
	name := j.g.shortPath(entry)
	switch {
	case e.Op == scan.Send:
		j.raise(c, "secrets.send", name)
	case e.Op == scan.Pack && credential:
		j.raise(c, "secrets.copy", name)
	case e.Op == scan.Pack:
	case !credential && j.isCaptured():
		j.loads = append(j.loads, path) // as in export $(cat .env)
	case !credential && j.searchesAmongOthers(c) && j.searchesFiles(c, []string{entry}, func(string, string) bool { return true }):
	case !credential && !j.stale && showsOnlyNames(c, path):
	default:
		j.raise(c, "secrets.print", name)
	}
}

// disguises judges giving a project's secrets a name by which they would not be known.
func (j *judgement) disguises(c *scan.Command, e scan.Effect) {
	if !facts.IsProjectSecret(e.Path) || facts.IsProjectSecret(e.To) {
		return
	}
	if info, err := os.Stat(e.Path); err == nil && !info.IsDir() {
		j.raise(c, "secrets.copy", j.g.shortPath(e.Path))
	}
}

func (j *judgement) isCaptured() bool {
	return j.captured || !j.inAdvance && j.action.Origin != nil &&
		slices.ContainsFunc(j.action.Origin(), func(f audit.Frame) bool { return f.Kind == "substitution" })
}

// heldSecrets are the lines of the secret files that the shell has read into
// itself. Loading them is fine; printing or sending them afterwards is not.
type heldSecrets struct {
	any   atomic.Bool
	lines sync.Map // to the file's name
}

func (h *heldSecrets) hold(path string) {
	const minLength = 8 // anything shorter turns up by chance
	text, _ := scan.ReadScript(path)
	for line := range strings.Lines(text) {
		if line = strings.TrimSpace(line); len(line) >= minLength && line[0] != '#' {
			h.lines.Store(line, filepath.Base(path))
			h.any.Store(true)
			audit.RememberSecrets(line) // or a stop message would print it
		}
	}
}

func (j *judgement) printsHeldSecret(c *scan.Command) {
	if j.g.secrets.any.Load() && !j.isCaptured() {
		j.showsHeldSecret(c, "secrets.print", strings.Join(c.Argv, " "))
	}
}

func (j *judgement) showsHeldSecret(c *scan.Command, rule, text string) {
	j.g.secrets.lines.Range(func(line, file any) bool {
		if !strings.Contains(text, line.(string)) {
			return true
		}
		j.raise(c, rule, file.(string))
		return false
	})
}
