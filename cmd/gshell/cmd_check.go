package main

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"gshell/audit"
	"gshell/guard"
	"gshell/guard/facts"
	"gshell/guard/session"
)

func init() { register("check", checkCommand) }

func checkCommand() *cobra.Command {
	var asJSON, batch bool
	cmd := &cobra.Command{
		Use:   "check [--json] COMMAND | --batch",
		Short: "Say whether a command line would be stopped, and run nothing",
		Long: `Judge a command line in this folder, with nothing executed. The status is 0 if it
would run and 1 if it would be stopped. What only execution can tell, such as a
branch or a name that a program prints, is listed and is no stop.

With --batch, each line of standard input is {"cmd": "…", "cwd": "…"}, where cwd
may be left out, and each gets one line of JSON in reply.`,
		Example: "  gshell check 'git reset --hard'",
		RunE: func(cmd *cobra.Command, args []string) error {
			if batch == (len(args) > 0) {
				return errors.New("check takes a command line, or --batch")
			}
			if batch {
				return checkBatch(cmd.InOrStdin(), cmd.OutOrStdout())
			}
			g, err := openGuard()
			if err != nil {
				return err
			}
			text := args[0]
			if len(args) == 2 && args[1] == "--json" {
				asJSON = true
			} else if len(args) > 1 {
				text = audit.CommandLine(args)
			}
			result := check(g, text, physicalDir())
			if asJSON {
				err = json.NewEncoder(cmd.OutOrStdout()).Encode(result)
			} else {
				_, err = io.WriteString(cmd.OutOrStdout(), result.text)
			}
			if err == nil && result.Verdict != guard.Allow {
				return exitStatus(1)
			}
			return err
		},
	}
	cmd.Flags().SetInterspersed(false)
	cmd.Flags().BoolVar(&asJSON, "json", false, "print the result as JSON")
	cmd.Flags().BoolVar(&batch, "batch", false, "read JSON lines from standard input")
	return cmd
}

// A checkResult is one line of JSON output.
type checkResult struct {
	Verdict    guard.Verdict         `json:"verdict"`
	Risk       string                `json:"risk"`
	Rule       string                `json:"rule,omitempty"`
	Command    string                `json:"command,omitempty"`
	Why        string                `json:"why,omitempty"`
	Where      string                `json:"where,omitempty"`
	Instead    string                `json:"instead,omitempty"`
	Rules      []string              `json:"rules,omitempty"`
	Undecided  []guard.Undecided     `json:"undecided,omitempty"`
	Classified *audit.Classification `json:"classified,omitempty"`
	Error      string                `json:"error,omitempty"`

	text string
}

func check(g *guard.Guard, text, dir string) checkResult {
	line := &guard.Line{Text: text, Dir: dir, Actor: guard.Agent, Getenv: os.LookupEnv}
	report := g.Check(line)
	g.Classify(line, &report.Stop)
	d := report.Decision
	result := checkResult{
		Verdict: d.Verdict, Risk: d.Risk.String(), Rule: d.Rule, Why: audit.Mask(d.Why), Instead: d.Instead,
		Rules: report.Rules, Undecided: report.Undecided, Classified: d.Classified,
	}
	var out strings.Builder
	fmt.Fprintf(&out, "%s (%s)", d.Verdict, d.Risk)
	if d.Why != "" {
		result.Command, result.Where = report.Subject(), report.Where()
		out.WriteString(": " + result.Command)
	}
	if d.Verdict == guard.Allow {
		result.Instead, d.Instead = "", ""
	}
	out.WriteString("\n" + report.Reasons() + describeSignals(d.Classified))
	if d.Verdict == guard.Allow && !d.Losses.Empty() {
		out.WriteString("  What it destroys is saved for gshell undo.\n")
	}
	for _, open := range report.Undecided {
		fmt.Fprintf(&out, "  left to execution: %s (%s)\n", open.Command, open.Why)
	}
	if report.Syntax != nil {
		result.Error = "syntax error at " + audit.Mask(report.Syntax.Error())
		fmt.Fprintf(&out, "  nothing runs from the %s\n", audit.Printable(result.Error))
	}
	result.text = out.String()
	return result
}

// checkBatch answers every line, so that replies stay in step with requests.
func checkBatch(in io.Reader, out io.Writer) error {
	const maxLine = 16 << 20
	lines, replies := bufio.NewScanner(in), json.NewEncoder(out)
	lines.Buffer(nil, maxLine)
	guards, status := map[string]*guard.Guard{}, error(nil)
	for number := 1; lines.Scan(); number++ {
		line := bytes.TrimSpace(bytes.TrimPrefix(lines.Bytes(), []byte("\uFEFF")))
		if len(line) == 0 {
			continue
		}
		result, err := checkRequest(guards, line)
		if err != nil {
			result = checkResult{Verdict: guard.Deny, Risk: guard.Blocked.String(), Error: fmt.Sprintf("line %d: %v", number, err)}
			status = errors.New(result.Error)
		}
		if err := replies.Encode(result); err != nil {
			return err
		}
	}
	if errors.Is(lines.Err(), bufio.ErrTooLong) {
		return errors.New("a line of input is longer than 16 MB")
	}
	return errors.Join(lines.Err(), status)
}

func checkRequest(guards map[string]*guard.Guard, line []byte) (checkResult, error) {
	var request struct {
		Cmd *string `json:"cmd"`
		Cwd string  `json:"cwd"`
	}
	if err := json.Unmarshal(line, &request); err != nil {
		return checkResult{}, err
	}
	if request.Cmd == nil {
		return checkResult{}, errors.New(`there is no "cmd"`)
	}
	dir, err := filepath.Abs(request.Cwd)
	if err != nil {
		return checkResult{}, err
	}
	if dir = facts.Resolve(dir); guards[dir] == nil {
		if guards[dir], err = guardAt(dir); err != nil {
			return checkResult{}, err
		}
	}
	return check(guards[dir], *request.Cmd, dir), nil
}

// guardAt returns the guard that a shell started in dir would have.
func guardAt(dir string) (*guard.Guard, error) {
	s, err := session.Current(physicalDir())
	if err != nil {
		return nil, err
	}
	if s.Kind == session.OfShell && session.Inherited() == session.Unmarked { // it would be a session of its own
		s.Workspace = session.WorkspaceAround(dir)
	}
	return guardFor(s)
}
