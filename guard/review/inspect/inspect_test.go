package inspect

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"gshell/guard/review/chat"
)

// fixture makes a workspace, work, and beside it files of which only named is a root.
func fixture(t *testing.T) (Files, string) {
	top, err := filepath.EvalSymlinks(t.TempDir())
	for name, text := range map[string]string{
		"work/a.txt": "one\ntwo\n", "work/sub/b.go": "package b // two\n", "work/sub/.hidden": "", "work/.git/HEAD": "two",
		"work/binary": "two\x00", "work/.env": "two FORBIDDEN", "work/.ssh/key": "two FORBIDDEN",
		"work/conf": "DB_PASSWORD=FORBIDDEN\n-----BEGIN PRIVATE KEY-----\nFORBIDDENFORBIDDEN\n-----END PRIVATE KEY-----\n",
		"named":     "by the action\n", "outside/c.txt": "two FORBIDDEN", "work-old/d.txt": "FORBIDDEN",
	} {
		path := filepath.Join(top, name)
		err = errors.Join(err, os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(text), 0o600))
	}
	for link, target := range map[string]string{
		"work/out": "../outside", "work/sub/env": "../.env", "work/sub/in": top + "/work/a.txt", "named-link": "outside",
	} {
		err = errors.Join(err, os.Symlink(target, filepath.Join(top, link)))
	}
	if err = errors.Join(err, syscall.Mkfifo(top+"/work/sub/pipe", 0o600)); err != nil {
		t.Fatal(err)
	}
	return Files{
		Dir:    top + "/work",
		Roots:  []string{"", top + "/work", top + "/named", top + "/named-link", "/proc"},
		Secret: func(path string) bool { return filepath.Base(path) == ".env" || strings.Contains(path, "/.ssh") },
	}, top
}

func run(t *testing.T, files Files, tool, arguments string) (string, error) {
	return files.Run(t.Context(), chat.Call{Name: tool, Arguments: json.RawMessage(arguments)})
}

func TestInspections(t *testing.T) {
	files, top := fixture(t)
	for _, test := range [][3]string{
		{"read", `{"path":"a.txt"}`, "1: one\n2: two\n"},
		{"read", `{"path":"sub/in","line":2}`, "2: two\n"},
		{"read", `{"path":"../named"}`, "1: by the action\n"},
		{"read", `{"path":"conf","line":2}`, "2: -----BEGIN PRIVATE KEY-----[masked]-----END PRIVATE KEY-----\n"},
		{"grep", `{"pattern":"tw."}`, "a.txt:2: two\nsub/b.go:1: package b // two\n"},
		{"grep", `{"pattern":"two","path":"a.txt"}`, "a.txt:2: two\n"},
		{"grep", `{"pattern":"FORB"}`, ""},
		{"glob", `{"pattern":"*"}`, ".git/\na.txt (8 bytes)\nbinary (4 bytes)\nconf (95 bytes)\nout (a link or special file)\nsub/\n"},
		{"glob", `{"pattern":"**/*.go"}`, "sub/b.go (17 bytes)\n"},
		{"glob", `{"pattern":"./*/*.txt"}`, ""},
		{"glob", `{"pattern":"*den","path":"sub"}`, "sub/.hidden (0 bytes)\n"},
	} {
		got, err := run(t, files, test[0], test[1])
		if got = strings.ReplaceAll(got, top+"/work/", ""); got != test[2] || err != nil {
			t.Errorf("%s %s gives %q, %v; want %q", test[0], test[1], got, err, test[2])
		}
	}
}

func TestRefusals(t *testing.T) {
	files, top := fixture(t)
	for path, want := range map[string]string{
		top + "/outside/c.txt": "outside", top + "/outside/missing": "outside", "../outside/c.txt": "outside", "..": "outside",
		"out/c.txt": "outside", "out": "outside", "../work-old/d.txt": "outside", "../named-link/c.txt": "outside",
		"../named-link/missing": "outside", "../named/../outside": "outside", "/proc/self/environ": "outside",
		"out/missing": "escapes", ".env": "credentials", "sub/env": "credentials", ".ssh": "credentials",
		"https://example.invalid/x": "only local", "file:///etc/passwd": "only local", "missing": "no such file",
	} {
		for _, tool := range Tools() {
			got, err := run(t, files, tool.Name, fmt.Sprintf(`{"path":%q,"pattern":".*"}`, path))
			if got != "" || err == nil || !strings.Contains(err.Error(), want) {
				t.Errorf("%s of %s gives %q, %v; want the error %q", tool.Name, path, got, err, want)
			}
		}
	}
	for _, test := range [][3]string{
		{"read", `{"path":"sub/pipe"}`, "not a regular file"},
		{"read", `{"path":"binary"}`, "not a text file"},
		{"read", `{"path":7}`, "cannot unmarshal"},
		{"grep", `{"pattern":"("}`, "missing closing"},
		{"grep", `{}`, "pattern is required"},
		{"glob", `{"pattern":"../outside/*"}`, "must be relative"},
	} {
		if _, err := run(t, files, test[0], test[1]); err == nil || !strings.Contains(err.Error(), test[2]) {
			t.Errorf("%s %s gives %v, want %q", test[0], test[1], err, test[2])
		}
	}
}

func TestOutputIsBounded(t *testing.T) {
	files, top := fixture(t)
	if err := os.WriteFile(top+"/work/big", []byte(strings.Repeat(strings.Repeat("x ", 5000)+"\n", 200)), 0o600); err != nil {
		t.Fatal(err)
	}
	for _, tool := range []string{"read", "grep"} {
		got, err := run(t, files, tool, `{"path":"big","pattern":"x"}`)
		if len(got) > maxOutput+2*maxLine || !strings.HasSuffix(got, "(line cut)\n(stopped early; there is more)\n") {
			t.Errorf("%s gives %d bytes, %v", tool, len(got), err)
		}
	}
}
