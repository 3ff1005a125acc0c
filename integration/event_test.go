package integration

import (
	"encoding/json"
	"os/exec"
	"slices"
	"strings"
	"testing"
)

// summary lists what an event's tool would do, with paths relative to /w.
func summary(e *Event) string {
	var parts []string
	for _, effect := range e.effects {
		parts = append(parts, strings.TrimSpace(strings.ReplaceAll(string(effect.Op)+" "+effect.Path+" "+effect.To, "/w/", "")))
	}
	for _, command := range e.commands {
		parts = append(parts, "$ "+command)
	}
	return strings.Join(parts, ", ")
}

// toolEvent holds the names that every protocol gives to a tool call.
func toolEvent(tool, input string) []byte {
	call := json.RawMessage(input)
	return []byte(toJSON(object{
		"cwd": "/w", "workspaceRoots": []string{"/w"}, "tool": tool, "input": call,
		"tool_name": tool, "tool_input": call, "tool_call": object{"name": tool, "input": call},
	}))
}

var toolCalls = []struct {
	adapter           Adapter
	tool, input, want string
}{
	{claude{}, "NotebookEdit", `{"notebook_path": "/w/a.ipynb"}`, "overwrite a.ipynb"},
	{claude{}, "Write", `{"file_path": "x/../a", "FILE_PATH": "b"}`, "overwrite a"},
	{claude{}, "Grep", `{"pattern": "key", "path": ".env"}`, "read .env"},
	{claude{}, "Grep", `{"pattern": "key"}`, ""},
	{claude{}, "WebFetch", `{"url": 1}`, ""},
	{codex{}, "apply_patch", `{"command": "*** Begin Patch\r\n*** Update File: a b\r\n*** Move to: c\r\n+*** Add File: no\r\n *** Delete File: d:e\r\n*** End Patch"}`, "overwrite a b, move a b c, delete d:e"},
	{codex{}, "Bash", `{"command": "cd x && apply_patch <<'E'\n*** Add File: a\n+$(x)\nE"}`, ""},
	{codex{}, "Bash", `{"command": "apply_patch <<E\n$(x)\nE"}`, "$ apply_patch <<E\n$(x)\nE"},
	{codex{}, "Bash", `{"command": "apply_patch <<'E'; rm a\nb\nE"}`, "$ apply_patch <<'E'; rm a\nb\nE"},
	{gemini{}, "read_many_files", `{"include": ["a", "b"]}`, "read a, read b"},
	{opencode{}, "apply_patch", `{"patchText": "*** Delete File: a"}`, "delete a"},
	{pi{}, "read", `{"path": "@file:///w/a%20b"}`, "read a b"},
	{omp{}, "read", `{"path": ".env:1-20:raw"}`, "read .env"},
	{omp{}, "read", `{"path": "skill://pdf"}`, ""},
	{omp{}, "grep", `{"path": "a; :/w/b"}`, "read a, read b"},
	{omp{}, "write", `{"path": "[a#1A2B]"}`, "overwrite a"},
	{omp{}, "write", `{"path": "[id].tsx"}`, "overwrite [id].tsx"},
	{omp{}, "edit", `{"input": "[a#1A2B]\nPUT 1.=1:\n+[no#1A2B]\n+<SM:EDIT\nMV \"b c\"\n[app/[id]/d#FFFF]\nREM"}`, "overwrite a, move a b c, overwrite app/[id]/d, delete app/[id]/d"},
	{omp{}, "edit", `{"input": "*** Begin Patch\n*** Update File: a\n [section]\n*** End Patch"}`, "overwrite a"},
	{omp{}, "edit", `{"input": "<SM:EDIT path=\"a\">\n[section]\n</SM:EDIT>"}`, "overwrite a"},
	{omp{}, "edit", `{"path": "a", "edits": [{"op": "update", "rename": "b"}]}`, "overwrite a, move a b"},
	{omp{}, "bash", `{"command": "ls", "env": {"XDG_CONFIG_HOME": "/tmp/a b"}}`, "$ export XDG_CONFIG_HOME='/tmp/a b'; ls"},
	{omp{}, "hub", `{"op": "start", "application": "rm", "args": ["a b"]}`, "$ exec rm 'a b'"},
	{cline{}, "run_commands", `{"commands": ["a", {"command": "rm", "args": ["b c"]}]}`, "$ a, $ rm 'b c'"},
	{cline{}, "run_commands", `{"commands": "a"}`, "$ a"},
	{cline{}, "run_commands", `{"cmd": "a"}`, "$ a"},
	{cline{}, "run_commands", `"a"`, "$ a"},
	{cline{}, "read_files", `{"files": [{"filePath": "a"}, "b"]}`, "read a, read b"},
	{cline{}, "read_files", `["a"]`, "read a"},
	{cline{}, "apply_patch", `"*** Add File: a"`, "overwrite a"},
}

func TestDecode(t *testing.T) {
	h := newHost(t, nil)
	for _, test := range toolCalls {
		e, err := Decode(h, test.adapter, toolEvent(test.tool, test.input))
		if err != nil || summary(e) != test.want {
			t.Errorf("%s %s %s:\ngot  %q, %v\nwant %q", test.adapter.Name(), test.tool, test.input, summary(e), err, test.want)
		}
	}
}

func TestOmpAddresses(t *testing.T) {
	command, env := omp{}.liftAddresses(`python skill://pdf/run.py "see local://a" >'local://out'`)
	if command != `python "$OMP_PATH_0" "see local://a" >"$OMP_PATH_1"` || env["OMP_PATH_0"] != "skill://pdf/run.py" || env["OMP_PATH_1"] != "local://out" {
		t.Errorf("got %s with %q", command, env)
	}
}

func TestOmpSubagent(t *testing.T) {
	h := newHost(t, map[string]string{"today_main.jsonl": "", "today_main/Scout.jsonl": ""})
	e, err := Decode(h, omp{}, []byte(toJSON(object{"session": "child", "transcript": h.Home + "/today_main/Scout.jsonl"})))
	if err != nil || e.SessionID() != "omp:main" || e.subagent != "child" || e.transcript != h.Home+"/today_main.jsonl" {
		t.Errorf("got %+v, %v", e, err)
	}
}

// A rewritten command passes through the harness's own shell, which must run none of it.
func TestQuote(t *testing.T) {
	words := []string{"", "plain", "a b", "it's", `\'`, "$(exit 1)`exit 1`", "a\nb", "\xff\x1b[2J", "*", "~", "a=b", "!!", "{a,b}", "#"}
	out, err := exec.Command("/bin/sh", "-c", `printf '%s\0' `+quoteAll(words)).Output()
	if got := strings.Split(strings.TrimSuffix(string(out), "\x00"), "\x00"); err != nil || !slices.Equal(got, words) {
		t.Errorf("got %q, %v", got, err)
	}
}

// FuzzHookInput checks that any input gets a valid answer.
func FuzzHookInput(f *testing.F) {
	for _, test := range toolCalls {
		f.Add(toolEvent(test.tool, test.input))
	}
	h := newHost(f, nil)
	f.Fuzz(func(t *testing.T, input []byte) {
		for _, a := range Adapters() {
			e, err := Decode(h, a, input)
			reply := Reply{commands: e.commands}
			if err != nil {
				reply = Refuse(err)
			}
			if output := e.Output(reply); !json.Valid([]byte(output)) {
				t.Errorf("%s answers %q", a.Name(), output)
			}
		}
	})
}
