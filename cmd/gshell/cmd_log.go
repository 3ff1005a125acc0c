package main

import (
	"bufio"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"gshell/audit"
	"gshell/guard"
	"gshell/guard/session"
	"gshell/guard/settings"
)

func init() { register("log", logCommand) }

func logCommand() *cobra.Command {
	var query audit.Query
	var all, follow, verify, asJSON bool
	cmd := &cobra.Command{
		Use:   "log",
		Short: "Show what ran and what was stopped",
		Long: `Shows the latest command lines, programs, writes and stops, oldest first.

A TIME is how long ago (30m, 2h, 7d), or a local date and time (2025-03-01,
"2025-03-01 14:30", 14:30), or is in RFC 3339 form.`,
		Example: "  gshell log --verdict ask,deny --since 2h\n  gshell log --grep 'git push' -n 0",
		Args:    cobra.NoArgs,
	}
	flags := cmd.Flags()
	flags.IntVarP(&query.Last, "number", "n", 20, "show the last `N` records, or all with 0")
	flags.StringVar(&query.Session, "session", "", "only the session whose id begins with `ID`")
	flags.Func("since", "only from this `TIME` on", timeFlag(&query.Since))
	flags.Func("until", "only up to this `TIME`", timeFlag(&query.Until))
	flags.StringSliceVar(&query.Verdicts, "verdict", nil, "only these `VERDICTS`: allow, ask, deny")
	flags.StringVar(&query.Text, "grep", "", "only records whose command, files, rule or reason contain `TEXT`")
	flags.BoolVar(&all, "all", false, "include a harness's own wrapper and the classifier's all-clears, as --json does")
	flags.BoolVarP(&follow, "follow", "f", false, "keep showing new records")
	flags.BoolVar(&asJSON, "json", false, "print a JSON object on each line")
	flags.BoolVar(&verify, "verify", false, "check the whole log's hash chain; exit 1 if it is broken")
	for _, name := range []string{"number", "session", "since", "until", "verdict", "grep", "all", "follow"} {
		cmd.MarkFlagsMutuallyExclusive("verify", name)
	}
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		if query.Last < 0 {
			return errors.New("-n must not be negative; 0 shows all records")
		}
		for _, verdict := range query.Verdicts {
			if !slices.Contains([]guard.Verdict{guard.Allow, guard.Ask, guard.Deny}, guard.Verdict(verdict)) {
				return fmt.Errorf("%q is not a verdict; use allow, ask or deny", verdict)
			}
		}
		path, err := logPath()
		if err != nil {
			return err
		}
		if verify {
			return verifyLog(cmd.OutOrStdout(), path, asJSON)
		}
		query.Session, query.HideRoutine = loggedSession(query.Session), !all && !asJSON
		if follow {
			return audit.Follow(cmd.Context(), path, query, recordPrinter(cmd.OutOrStdout(), asJSON))
		}
		records, err := audit.Select(path, query)
		out := bufio.NewWriter(cmd.OutOrStdout())
		show := recordPrinter(out, asJSON)
		for _, r := range records {
			err = cmp.Or(err, show(r))
		}
		return cmp.Or(err, out.Flush())
	}
	return cmd
}

// logPath reads only the user's settings, as a project has no say in the log.
func logPath() (string, error) {
	s, err := settings.Load("")
	if err != nil {
		return "", err
	}
	if s.Log.Path == settings.NoLog {
		return "", errors.New(`the log is off: the settings have path = "none" under [log]`)
	}
	path := guard.LogPath(s.Log)
	if path == "" {
		return "", errors.New("there is no log, because there is no home folder; set HOME")
	}
	return path, nil
}

// loggedSession turns a harness's own id for a session into gshell's.
func loggedSession(id string) string {
	if s, err := session.ByID(id); id != "" && err == nil {
		return s.ID
	}
	return id
}

func recordPrinter(out io.Writer, asJSON bool) func(*audit.Record) error {
	if asJSON {
		return func(r *audit.Record) error { return json.NewEncoder(out).Encode(r) }
	}
	return func(r *audit.Record) error { return r.WriteRow(out) }
}

func verifyLog(out io.Writer, path string, asJSON bool) error {
	found, err := audit.Verify(path)
	if err != nil {
		return err
	}
	if asJSON {
		err = json.NewEncoder(out).Encode(found)
	} else {
		_, err = fmt.Fprintln(out, found)
	}
	if err == nil && len(found.Faults) > 0 {
		return exitStatus(1)
	}
	return err
}

func timeFlag(to *time.Time) func(string) error {
	return func(text string) (err error) {
		*to, err = parseTime(text, time.Now())
		return err
	}
}

func parseTime(text string, now time.Time) (time.Time, error) {
	if ago, err := time.ParseDuration(text); err == nil {
		return now.Add(-ago), nil
	}
	if count, ok := strings.CutSuffix(text, "d"); ok {
		if days, err := strconv.Atoi(count); err == nil {
			return now.AddDate(0, 0, -days), nil
		}
	}
	for _, layout := range []string{time.RFC3339, time.DateTime, "2006-01-02 15:04", "2006-01-02T15:04:05", "2006-01-02T15:04", time.DateOnly} {
		for _, full := range []string{text, now.Format(time.DateOnly) + " " + text} {
			if t, err := time.ParseInLocation(layout, full, now.Location()); err == nil {
				return t, nil
			}
		}
	}
	return time.Time{}, errors.New(`write a time as 30m, 2h, 7d, 14:30, 2025-03-01 or "2025-03-01 14:30"`)
}
