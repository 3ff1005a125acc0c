package main

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"gshell/guard/session"
	"gshell/interp"
)

func TestMain(m *testing.M) {
	if session.IsAgentName(os.Args[0]) || interp.IsChild() { // the link that harnesses are given, or a child shell
		main()
	}
	testscript.Main(m, map[string]func(){"gshell": main})
}

// TestScripts runs testdata/*.txtar. Each starts in the folder work of its own home.
func TestScripts(t *testing.T) { testscript.Run(t, scriptParams("testdata")) }

func scriptParams(dir string) testscript.Params {
	return testscript.Params{
		Dir: dir,
		Setup: func(env *testscript.Env) error {
			env.Setenv("HOME", env.WorkDir)
			env.Setenv("GIT_CONFIG_NOSYSTEM", "1")
			for _, role := range []string{"AUTHOR", "COMMITTER"} {
				env.Setenv("GIT_"+role+"_NAME", "Test")
				env.Setenv("GIT_"+role+"_EMAIL", "test@example.invalid")
			}
			env.Cd = filepath.Join(env.WorkDir, "work")
			return os.MkdirAll(env.Cd, 0o755)
		},
	}
}
