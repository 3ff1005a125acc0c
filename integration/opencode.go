package integration

import (
	"encoding/json"
	"io"
	"net/url"
	"strings"

	"gshell/audit"
	"gshell/guard/review"
	"gshell/guard/session"
	"gshell/scan"
)

// opencode has a setting for its shell. It keeps conversations in a database, so
// its plugin hands them over while the reviewer is on.
type opencode struct{}

const opencodePlugin = `
export const Gshell = async ({ client, directory }) => {
  let shell, wanted;
  const root = async (id) => {
    const parent = (await client.session.get({ path: { id } })).data?.parentID;
    return parent ? root(parent) : id;
  };
  const send = async (id, event) => {
    const session = await root(id);
    const messages = wanted ? (await client.session.messages({ path: { id: session } })).data : undefined;
    const reply = await hook({ session, subagent: id === session ? "" : id, cwd: directory, shell, messages, ...event });
    wanted = reply.transcript;
    if (reply.notice) client.tui.showToast({ body: { message: reply.notice, variant: "info" } });
    return reply;
  };
  return {
    config: async (config) => { shell = config.shell; },
    "chat.message": async ({ sessionID }, { parts }) => {
      await send(sessionID, { prompt: parts.filter((p) => p.type === "text" && !p.synthetic).map((p) => p.text).join("\n") });
    },
    "shell.env": async ({ sessionID }, { env }) => {
      if (sessionID) env.` + session.IDVariable + ` = "opencode:" + (await root(sessionID));
    },
    "tool.execute.before": async ({ sessionID, tool }, { args }) => {
      const reply = await send(sessionID, { tool, input: args });
      if (reply.refusal) throw new Error(reply.refusal);
      Object.assign(args, reply.input);
    },
  };
};
`

func (opencode) Name() string { return "opencode" }

func (opencode) dir(h Host) string { return h.folder("XDG_CONFIG_HOME", ".config") + "/opencode" }

func (o opencode) protected(h Host) []string {
	return []string{o.dir(h) + "/opencode.json", o.dir(h) + "/opencode.jsonc", o.dir(h) + "/plugins", ".opencode/plugins", ".opencode/plugin"}
}

func (o opencode) wiring(h Host) []edit {
	settings := o.dir(h) + "/opencode.json"
	if exists(settings + "c") {
		settings += "c" // read last, so it wins
	}
	return []edit{
		jsonFile(settings, shellEntry(h, "shell")),
		ownFile(o.dir(h)+"/plugins/gshell.js", plugin(h, o, opencodePlugin), 0o644),
	}
}

func (o opencode) launch(h Host, l *Launch) error {
	const variable = "OPENCODE_CONFIG_CONTENT"
	path, err := h.runFile("opencode.js", plugin(h, o, opencodePlugin))
	if err != nil {
		return err
	}
	address := url.URL{Scheme: "file", Path: path}
	settings, err := jsonFile(variable, shellEntry(h, "shell"), jsonEntry{kind: item, key: "plugin", value: toJSON(address.String())}).
		add(h.Getenv(variable), values{})
	if err != nil {
		return needsSetup(o, variable+" is "+err.Error())
	}
	l.setenv(variable, settings)
	return nil
}

func (opencode) decode(h Host, data []byte) (*Event, error) {
	e, in, err := decodePlugin(data)
	switch input := membersOf(e.input); e.tool {
	case "bash":
		// A project's settings can name another shell.
		e.commands, e.routed = []string{input.text("command")}, h.isShell(in.Shell)
	case "write", "edit", "multiedit":
		e.edit(h, input.text("filePath"), h.folder("XDG_DATA_HOME", ".local/share")+"/opencode", "plans")
	case "apply_patch", "patch":
		e.patch(h, input.text("patchText"))
	case "read":
		e.touch(h, scan.Read, input.text("filePath"))
	case "grep":
		e.touch(h, scan.Read, input.text("path"))
	}
	e.entries = opencodeEntries(in.Messages)
	return e, err
}

func opencodeEntries(data json.RawMessage) (t entries) {
	var messages []struct {
		Info  struct{ Role string }
		Parts []struct {
			Type, Text, Tool string
			Synthetic        bool
			State            struct {
				Input         json.RawMessage
				Output, Error string
			}
		}
	}
	_ = json.Unmarshal(data, &messages) // what does not fit is passed over
	for _, m := range messages {
		for _, p := range m.Parts {
			switch {
			case p.Type == "tool":
				t.add(review.ToolCall, p.Tool+" "+string(p.State.Input))
				t.add(review.ToolResult, p.State.Output+p.State.Error)
			case p.Type != "text" || p.Synthetic:
			case m.Info.Role == "user":
				t.add(review.User, untagged(p.Text))
			default:
				t.add(review.Assistant, p.Text)
			}
		}
	}
	return t
}

func (opencode) encode(e *Event, r Reply) object { return encodePlugin(e, r) }

func (opencode) example(sessionID, dir, command string) object {
	return pluginExample(sessionID, dir, command)
}

// storedEntries is the file in which gshell keeps opencode's transcript.
type storedEntries struct {
	Version int            `json:"version"`
	Entries []review.Entry `json:"entries"`
}

func storeEntries(path string, entries []review.Entry) error {
	stored := storedEntries{Version: conversationVersion}
	for _, entry := range entries {
		stored.Entries = append(stored.Entries, review.Entry{Role: entry.Role, Text: audit.Mask(entry.Text)})
	}
	return session.Replace(path, []byte(toJSON(stored)))
}

func (opencode) transcript(r io.Reader) ([]review.Entry, error) {
	var stored storedEntries
	if err := json.NewDecoder(r).Decode(&stored); err != nil || stored.Version != conversationVersion {
		return nil, err
	}
	return stored.Entries, nil
}

// unwrapOpencode knows a person's command by the shell's arguments: the agent's
// has only -c before it and nothing after it.
func unwrapOpencode(args []string, script string) Wrapper {
	if len(args) != 6 || args[1] != "-l" || args[4] != "opencode" {
		return Wrapper{Text: script}
	}
	// Its last line is eval with the text as a JSON string.
	_, quoted, _ := strings.Cut(script, " eval ")
	var text string
	if json.Unmarshal([]byte(quoted), &text) != nil || strings.TrimSpace(text) == "" {
		return Wrapper{Text: script, Human: true}
	}
	last := strings.Count(strings.TrimRight(script, " \n"), "\n") + 1
	return Wrapper{Text: text, Wrapped: true, Human: true, first: last, last: last}
}
