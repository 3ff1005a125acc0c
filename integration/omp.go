package integration

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"mvdan.cc/sh/v3/syntax"

	"gshell/guard/review"
	"gshell/scan"
)

// omp is Oh My Pi. It runs commands in a shell of its own, with rm and mv built
// in, so the extension rewrites each one.
type omp struct{}

const ompExtension = piSend + `
export default function (omp) {
  omp.on("before_agent_start", async ({ prompt }, ctx) => void (await send(ctx, { prompt })));
  omp.on("tool_call", async ({ toolName, input }, ctx) => {
    const reply = await send(ctx, { tool: toolName, input });
    return reply.refusal ? { block: true, reason: reply.refusal } : { input: reply.input };
  });
  omp.on("input", async ({ text, source }, ctx) => {
    const [, bangs, typed] = /^(!!?)\s*(.+)/s.exec(text) ?? [];
    const input = typed && source === "interactive" && (await send(ctx, { typed })).input;
    if (input) return { text: bangs + input.command };
  });
}
`

func (omp) Name() string { return "omp" }

func (omp) dir(h Host) string {
	return h.folder("PI_CODING_AGENT_DIR", cmp.Or(h.Getenv("PI_CONFIG_DIR"), ".omp")+"/agent")
}

func (o omp) protected(h Host) []string {
	return []string{o.dir(h) + "/config.yml", o.dir(h) + "/extensions", ".omp/config.yml", ".omp/settings.json", ".omp/extensions"}
}

func (o omp) wiring(h Host) []edit {
	return []edit{ownFile(o.dir(h)+"/extensions/gshell-omp.js", plugin(h, o, ompExtension), 0o644)}
}

func (o omp) launch(h Host, l *Launch) error {
	path, err := h.runFile("omp.js", plugin(h, o, ompExtension))
	l.options("--extension", path)
	return err
}

func (o omp) decode(h Host, data []byte) (*Event, error) {
	e, _, err := decodePlugin(data)
	o.findMainAgent(e)
	input := membersOf(e.input)
	switch e.tool {
	case "bash":
		if !e.human {
			e.commands = []string{o.exports(input) + input.text("command")}
		}
	case "hub":
		if input.text("op") == "start" {
			argv := append([]string{input.text("application")}, stringsOf(input["args"])...)
			e.commands = []string{o.exports(input) + "exec " + quoteAll(argv)}
		}
	case "eval":
		e.cell = &cell{input.text("language"), input.text("code")}
	case "write":
		e.touch(h, scan.Overwrite, o.file(h, e, input.text("path")))
	case "edit", "apply_patch":
		o.decodeEdit(h, e, input)
	case "ast_edit":
		for _, path := range stringsOf(input["paths"]) {
			e.touch(h, scan.Overwrite, o.file(h, e, path))
		}
	case "read", "grep":
		for path := range strings.SplitSeq(input.text("path"), ";") {
			e.touch(h, scan.Read, o.file(h, e, strings.TrimSpace(path)))
		}
	}
	return e, err
}

// findMainAgent goes by a subagent's transcript, which lies in a folder that is
// named after its parent's: TIME_ID/NAME.jsonl beside TIME_ID.jsonl.
func (omp) findMainAgent(e *Event) {
	for filepath.IsAbs(e.transcript) && exists(filepath.Dir(e.transcript)+".jsonl") {
		if e.subagent == "" {
			e.subagent, e.childLog = e.session, e.transcript
		}
		_, e.session, _ = strings.Cut(filepath.Base(filepath.Dir(e.transcript)), "_")
		e.transcript = filepath.Dir(e.transcript) + ".jsonl"
	}
}

// exports turns a tool's variables into shell text. Left in the environment,
// they could point gshell itself at other settings.
func (omp) exports(input members) (text string) {
	env := membersOf(input["env"])
	for _, name := range slices.Sorted(maps.Keys(env)) {
		text += "export " + quote(name) + "=" + quote(env.text(name)) + "; "
	}
	return text
}

// file returns the file that a path names, without a selector such as ":1-20".
// It is empty for an address such as local://notes.md.
func (omp) file(h Host, e *Event, path string) string {
	path = strings.TrimLeft(path, "@:")
	if strings.Contains(path, "://") && !strings.HasPrefix(path, "file://") {
		return ""
	}
	// A tagged path, as in [src/app.py#A1B2], is understood too.
	if inner, ok := strings.CutPrefix(path, "["); ok && !exists(e.resolve(h, path)) {
		if m := ompPatterns().section.FindStringSubmatch("[" + inner); m != nil && m[2] != "" {
			path = m[1]
		}
	}
	if name, _, selected := strings.Cut(path, ":"); selected && name != "file" && !exists(e.resolve(h, path)) {
		return name
	}
	return path
}

var ompPatterns = sync.OnceValue(func() (p struct{ section, target, address *regexp.Regexp }) {
	p.section = regexp.MustCompile(`^(?:\[|¶+)\s*["']?(.+?)["']?(#[0-9A-Fa-f]{4})?\s*\]?$`)
	p.target = regexp.MustCompile(`^<SM:EDIT\b.*?\bpath=["']?([^"'>]+)`)
	p.address = regexp.MustCompile(`^["']?((?:skill|agent|artifact|plan|memory|rule|local|attachment)://[^\s"'$` + "`" + `\\]+)["']?$`)
	return p
})

// decodeEdit understands each of the edit tool's modes.
func (o omp) decodeEdit(h Host, e *Event, input members) {
	path := o.file(h, e, input.text("path", "_path"))
	e.touch(h, scan.Overwrite, path)
	for _, item := range listOf(input["edits"]) {
		if edit := membersOf(item); edit.text("op") == "delete" {
			e.touch(h, scan.Delete, path)
		} else if to := edit.text("rename"); to != "" {
			e.move(h, path, to)
		}
	}
	text := strings.TrimPrefix(input.text("input", "_input"), "\ufeff")
	if e.patch(h, text); strings.Contains(text, "*** Update File:") {
		return // its context lines could pass for sections
	}
	for line := range strings.Lines(text) {
		line = strings.TrimSpace(line)
		header := ompPatterns().section.FindStringSubmatch(line)
		if strings.HasPrefix(strings.TrimSpace(text), "<") {
			header = ompPatterns().target.FindStringSubmatch(line)
		}
		if to, moved := strings.CutPrefix(line, "MV "); moved {
			e.move(h, path, strings.Trim(to, ` "'`))
		} else if line == "REM" {
			e.touch(h, scan.Delete, path)
		} else if header != nil {
			path = o.file(h, e, header[1])
			e.touch(h, scan.Overwrite, path)
		}
	}
}

func (o omp) encode(e *Event, r Reply) object {
	out := encodePlugin(e, r)
	switch {
	case r.commands == nil || e.human:
	case e.tool == "hub":
		out["input"] = e.with(object{"application": "/bin/sh", "args": []string{"-c", "exec env " + r.commands[0]}, "env": nil})
	default:
		command, env := o.liftAddresses(e.commands[0])
		out["input"] = e.with(object{"command": e.viaShell(command), "env": env})
	}
	return out
}

// liftAddresses moves words such as skill://name/run.py to variables. Oh My Pi
// turns them into paths there, as it would not within the quoted command.
func (omp) liftAddresses(command string) (string, map[string]string) {
	var lifted strings.Builder
	var done uint
	env := map[string]string{}
	for _, s := range statements(command) {
		syntax.Walk(s, func(node syntax.Node) bool {
			word, ok := node.(*syntax.Word)
			if !ok || word.Pos().Offset() < done {
				return true
			}
			m := ompPatterns().address.FindStringSubmatch(command[word.Pos().Offset():min(word.End().Offset(), uint(len(command)))])
			if m != nil {
				name := fmt.Sprint("OMP_PATH_", len(env))
				env[name] = m[1]
				lifted.WriteString(command[done:word.Pos().Offset()] + `"$` + name + `"`)
				done = word.End().Offset()
			}
			return true
		})
	}
	return lifted.String() + command[done:], env
}

func (omp) example(sessionID, dir, command string) object {
	return pluginExample(sessionID, dir, command)
}

func (omp) transcript(r io.Reader) ([]review.Entry, error) { return pi{}.transcript(r) }
