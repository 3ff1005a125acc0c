package integration

import (
	"cmp"
	"io"
	"strings"

	"gshell/guard/review"
	"gshell/scan"
)

// pi has a setting for its shell, which no option overrides. Where that names
// another shell, the extension rewrites each command.
type pi struct{}

// piSend is shared with Oh My Pi, whose extensions are much the same.
const piSend = `
const send = async (ctx, event) => {
  const { sessionManager: s, cwd } = ctx;
  const reply = await hook({ session: s.getSessionId(), transcript: s.getSessionFile(), cwd, ...event });
  if (reply.notice) ctx.ui.notify(reply.notice, "info");
  return reply;
};
`

const piExtension = `import { createLocalBashOperations } from "@earendil-works/pi-coding-agent";
` + piSend + `
export default function (pi) {
  pi.on("input", async ({ text, source }, ctx) => {
    if (source !== "extension") await send(ctx, { prompt: text });
  });
  pi.on("tool_call", async ({ toolName, input }, ctx) => {
    const reply = await send(ctx, { tool: toolName, input });
    if (reply.refusal) return { block: true, reason: reply.refusal };
    Object.assign(input, reply.input);
  });
  pi.on("user_bash", async ({ command }, ctx) => {
    const { input } = await send(ctx, { typed: command });
    const local = createLocalBashOperations({ shellPath: "/bin/sh" });
    if (input) return { operations: { exec: (_, ...rest) => local.exec(input.command, ...rest) } };
  });
}
`

func (pi) Name() string { return "pi" }

func (pi) dir(h Host) string { return h.folder("PI_CODING_AGENT_DIR", ".pi/agent") }

func (p pi) protected(h Host) []string {
	return []string{p.dir(h) + "/settings.json", p.dir(h) + "/extensions", ".pi/settings.json", ".pi/extensions"}
}

func (p pi) wiring(h Host) []edit {
	return []edit{
		jsonFile(p.dir(h)+"/settings.json", shellEntry(h, "shellPath")),
		ownFile(p.dir(h)+"/extensions/gshell.js", plugin(h, p, piExtension), 0o644),
	}
}

func (p pi) launch(h Host, l *Launch) error {
	path, err := h.runFile("pi.js", plugin(h, p, piExtension))
	l.options("--extension", path)
	return err
}

func (p pi) decode(h Host, data []byte) (*Event, error) {
	e, _, err := decodePlugin(data)
	input := membersOf(e.input)
	path := strings.TrimPrefix(input.text("path"), "@")
	switch e.tool {
	case "bash":
		if !e.human {
			// A project's settings count only once it is trusted, so both must agree.
			user := jsonString(p.dir(h)+"/settings.json", "shellPath")
			project := cmp.Or(jsonString(e.Dir+"/.pi/settings.json", "shellPath"), user)
			e.commands, e.routed = []string{input.text("command")}, h.isShell(user) && h.isShell(project)
		}
	case "write", "edit":
		e.touch(h, scan.Overwrite, path)
	case "read", "grep":
		e.touch(h, scan.Read, path)
	}
	return e, err
}

func (pi) encode(e *Event, r Reply) object { return encodePlugin(e, r) }

func (pi) example(sessionID, dir, command string) object {
	return pluginExample(sessionID, dir, command)
}

func (pi) transcript(r io.Reader) ([]review.Entry, error) {
	type line struct {
		Message struct {
			message
			Attribution string // Oh My Pi's
			Synthetic   bool
		}
	}
	var t entries
	err := eachLine(r, func(l line) {
		if m := l.Message; m.Role != "user" || !m.Synthetic && cmp.Or(m.Attribution, "user") == "user" {
			t.addMessage(m.message, untagged)
		}
	})
	return t, err
}
