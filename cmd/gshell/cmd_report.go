package main

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"gshell/audit"
	"gshell/guard"
	"gshell/guard/session"
	"gshell/guard/settings"
	"gshell/interp"
	"gshell/scan"
)

func init() { register("report", reportCommand) }

func reportCommand() *cobra.Command {
	var sessionID, auditID, output string
	cmd := &cobra.Command{
		Use:   "report",
		Short: "Write a web page about a session or an audit",
		Long: `Writes one self-contained HTML page: the stops and approvals, what can be undone,
a timeline and the command tree.`,
		Example: "  gshell report -o session.html\n  gshell report --audit last -o audit.html",
		Args:    cobra.NoArgs,
	}
	cmd.Flags().StringVar(&sessionID, "session", "", "the session's `ID` (default: the latest in this workspace)")
	cmd.Flags().StringVar(&auditID, "audit", "", "the `ID` that gshell audit printed, or last")
	cmd.Flags().StringVarP(&output, "output", "o", "", "write the page to `FILE`, and not to standard output")
	cmd.MarkFlagsMutuallyExclusive("session", "audit")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		if output == "" && term.IsTerminal(int(os.Stdout.Fd())) {
			return errors.New("the report is a web page; name a file for it with -o")
		}
		read, id := sessionAccount, sessionID
		if auditID != "" {
			read, id = auditAccount, auditID
		}
		account, err := read(id)
		if err != nil {
			return err
		}
		saved, err := undoable(account)
		if err != nil {
			return err
		}
		out := os.Stdout
		if output != "" {
			if out, err = createOutput(cmd, output); err != nil {
				return err
			}
		}
		_, err = io.WriteString(out, account.Report(saved))
		return errors.Join(err, out.Close())
	}
	return cmd
}

func auditAccount(id string) (*audit.Account, error) {
	for _, run := range slices.Backward(audit.Runs(session.StateDir())) {
		if id == "last" || id == run.ID() {
			return run.Account()
		}
	}
	return nil, fmt.Errorf("no audit %q is kept; gshell audit SCRIPT makes one", id)
}

func sessionAccount(id string) (*audit.Account, error) {
	path, err := logPath()
	if err != nil {
		return nil, err
	}
	if id == "" {
		if id, err = latestSession(path); err != nil {
			return nil, err
		}
	}
	records, err := audit.Select(path, audit.Query{Session: loggedSession(id), HideRoutine: true})
	if err != nil {
		return nil, err
	}
	if len(records) == 0 {
		return nil, fmt.Errorf("the log has no record of session %q; see gshell log", id)
	}
	if slices.ContainsFunc(records, func(r *audit.Record) bool { return r.Session != records[0].Session }) {
		return nil, fmt.Errorf("several sessions begin with %q; give more of the id", id)
	}
	return audit.NewAccount(records), nil
}

// latestSession asks the log, which also knows the sessions that have ended.
func latestSession(log string) (id string, err error) {
	here, err := session.Current(physicalDir())
	if err != nil {
		return "", err
	}
	latest, err := audit.Select(log, audit.Query{Within: here.Workspace, Last: 1})
	if err != nil {
		return "", err
	}
	if len(latest) == 0 {
		return "", errors.New("the log has no record of this workspace; name a session from gshell log with --session")
	}
	return latest[0].Session, nil
}

// undoable lists what the account's commands lost and the undo store still has.
func undoable(account *audit.Account) (saved []audit.Undoable, err error) {
	s, err := settings.Load("")
	if err != nil {
		return nil, err
	}
	entries, err := guard.UndoStore(s.Undo).List()
	for _, entry := range slices.Backward(entries) {
		if entry.Restored || !slices.Contains(account.Summary.Undo, entry.ID) {
			continue
		}
		u := audit.Undoable{ID: entry.ID, Time: entry.Time(), Command: string(entry.Command)}
		for _, item := range entry.Items {
			u.Lost = append(u.Lost, strings.TrimSpace(string(item.Path+" "+item.Ref)))
		}
		saved = append(saved, u)
	}
	return saved, err
}

// createOutput opens the private file that -o names. For an agent the guard
// judges it like a redirection, so that -o is no way round a refusal.
func createOutput(cmd *cobra.Command, name string) (*os.File, error) {
	if session.InsideAgent() {
		g, err := openGuard()
		if err != nil {
			return nil, err
		}
		path, err := filepath.Abs(name)
		if err != nil {
			return nil, err
		}
		if _, err := g.Decide(&guard.Action{
			Command: scan.Command{Argv: []string{cmd.CommandPath()}, Builtin: true, Dir: physicalDir()},
			Effects: []scan.Effect{{Op: scan.Overwrite, Path: path}}, Actor: guard.Agent,
		}); err != nil {
			fmt.Fprint(cmd.ErrOrStderr(), err)
			return nil, exitStatus(interp.StopStatus)
		}
		name = path
	}
	return os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
}
