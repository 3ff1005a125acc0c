package guard

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"gshell/audit"
	"gshell/scan"
	"gshell/scan/script"
)

// Unknown is the verdict of [Guard.Inspect] on what only execution can tell.
const Unknown Verdict = "unknown"

// A Remark is one finding in a script that was read and not run. Its texts are masked.
type Remark struct {
	File    string  `json:"file"`
	Line    int     `json:"line"`
	Verdict Verdict `json:"verdict"`
	Rule    string  `json:"rule,omitempty"`
	Call    string  `json:"call,omitempty"` // the library's function, in Python or JavaScript
	Command string  `json:"command"`
	Why     string  `json:"why"`
	Instead string  `json:"instead,omitempty"`
}

// ErrNotScript is returned for a file in a language that gshell does not read.
var ErrNotScript = errors.New("neither its #! line nor its name says shell, Python or JavaScript")

// Inspect judges every command in a script, certain to run or not, as if it were started in dir.
// What it finds in the scripts that this one runs is reported at the line that runs them.
func (g *Guard) Inspect(path, dir string) ([]Remark, error) {
	// The script may be run with any variables, by a user whose home is like this one's.
	c := scan.Command{Argv: []string{path}, Dir: dir, Getenv: func(name string) (string, bool) {
		if name == "HOME" {
			return os.LookupEnv(name)
		}
		return scan.Unknown, true
	}}
	p, ok := scriptAt(c.Abs(path))
	if !ok {
		return nil, fmt.Errorf("%s: %w", path, ErrNotScript)
	}
	var err error
	if p.Text, err = scan.ReadScript(p.File); err != nil {
		return nil, err
	}
	j := g.newJudgement(&Action{Command: c, Actor: Agent})
	j.thorough, j.inAdvance = true, true
	if p.Language == "shell" {
		start := scan.Start{Dir: dir, Getenv: c.Getenv, Zsh: p.Interpreter == "zsh", Glob: true, Args: []string{p.File}}
		for range 9 {
			start.Args = append(start.Args, scan.Unknown)
		}
		if _, err = scan.ReadShell(p.Text, start); err != nil {
			err = fmt.Errorf("%s:%w", path, err)
		}
		j.shellFile(g.shortPath(p.File), p.Text, start)
	} else if err = j.script(&c, p); err != nil {
		err = fmt.Errorf("%s: %w", path, err)
	}
	return j.remarks(path), err
}

// scriptAt tells a file's language by its #! line, or else by its name.
func scriptAt(path string) (scan.Program, bool) {
	if p, ok := (&scan.Command{Argv: []string{"script"}, Path: path}).Program(); ok && hasHashbang(path) {
		return p, p.Language == "shell" && !scan.Words("fish csh tcsh nu pwsh").Has(p.Interpreter) || script.Reads(p.Language)
	}
	p := scan.Program{File: path}
	switch extension := strings.ToLower(filepath.Ext(path)); {
	case scan.Words(".sh .bash .ksh .bashrc .bash_profile .profile .envrc").Has(extension):
		p.Language, p.Interpreter = "shell", "bash"
	case scan.Words(".zsh .zshrc .zshenv .zprofile").Has(extension):
		p.Language, p.Interpreter = "shell", "zsh"
	case scan.Words(".py .pyw").Has(extension):
		p.Language = string(script.Python)
	case scan.Words(".js .mjs .cjs .jsx .ts .mts .cts .tsx").Has(extension):
		p.Language = string(script.JavaScript)
	}
	return p, p.Language != ""
}

func hasHashbang(path string) bool {
	f, err := os.Open(path)
	if err != nil {
		return false
	}
	defer f.Close()
	var head [2]byte
	_, err = f.Read(head[:])
	return err == nil && string(head[:]) == "#!"
}

func (j *judgement) remarks(file string) []Remark {
	var remarks []Remark
	add := func(origin audit.Origin, r Remark) {
		if len(origin) == 0 {
			return
		}
		inner, outer := origin[0], origin[len(origin)-1]
		if inner.File != "" && inner.File != outer.File {
			r.Why += fmt.Sprintf(", at %s:%d", inner.File, inner.Line)
		}
		r.File, r.Line, r.Call, r.Why = file, outer.Line, outer.Name, shown(audit.Mask(r.Why))
		remarks = append(remarks, r)
	}
	for _, d := range j.found {
		if d.Verdict != Allow {
			add(d.Origin, Remark{Verdict: d.Verdict, Rule: d.Rule, Command: commandLine(d.Command), Why: d.Why, Instead: d.Instead})
		}
	}
	stopped := map[int]bool{}
	for _, r := range remarks {
		stopped[r.Line] = true
	}
	for _, open := range j.open {
		if len(open.Origin) > 0 && !stopped[open.Origin[len(open.Origin)-1].Line] {
			add(open.Origin, Remark{Verdict: Unknown, Command: open.Command, Why: open.Why})
		}
	}
	slices.SortFunc(remarks, func(a, b Remark) int {
		return cmp.Or(cmp.Compare(a.Line, b.Line), cmp.Compare(a.Command, b.Command), cmp.Compare(a.Rule, b.Rule), cmp.Compare(a.Why, b.Why))
	})
	return slices.Compact(remarks)
}
