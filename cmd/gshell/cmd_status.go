package main

import (
	"cmp"
	"fmt"
	"os"
	"slices"
	"text/tabwriter"
	"time"

	"github.com/spf13/cobra"

	"gshell/audit"
	"gshell/guard"
	"gshell/guard/session"
	"gshell/guard/settings"
	"gshell/interp/supervisor"
)

func init() { register("status", statusCommand) }

func statusCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "status",
		Short: "Show a session's level, settings, who answers and the last verdict",
		Args:  cobra.NoArgs,
	}
	find := sessionFlag(cmd)
	all := cmd.Flags().Bool("all", false, "list the sessions instead")
	cmd.RunE = func(*cobra.Command, []string) error {
		if *all {
			listSessions()
			return nil
		}
		s, err := find()
		if err != nil {
			return err
		}
		return showStatus(s)
	}
	return cmd
}

func listSessions() {
	for _, s := range session.List() {
		if !s.Ended() {
			fmt.Printf("%s  %s\n", s.LastUsed().Format(time.DateTime), describeSession(s))
		}
	}
}

func showStatus(s *session.Session) error {
	g, err := guardFor(s)
	if err != nil {
		return err
	}
	now, err := g.InForce()
	if err != nil {
		return err
	}
	w, _ := s.Switches() // InForce has just read them
	table := tabwriter.NewWriter(os.Stdout, 0, 0, 1, ' ', 0)
	show := func(name string, values ...string) {
		name += ":"
		for _, value := range values {
			fmt.Fprintf(table, "%s\t%s\n", name, audit.Printable(value))
			name = ""
		}
	}
	from := func(key string, switched bool) string {
		if switched {
			return " (this session)"
		}
		if sources := now.Sources[key]; len(sources) > 0 {
			return " (" + sources[0].String() + ")"
		}
		return " (default)"
	}
	show("session", describeSession(s))
	show("guard", onOrOff(now.Enabled)+from("enabled", w.Enabled != nil))
	show("level", now.Level+from("level", w.Level != ""))
	show("auto-deny", onOrOff(now.AutoDeny)+from("auto_deny", w.AutoDeny != nil))
	show("unattended", now.Unattended+from("unattended", false))
	show("presets", now.Presets...)
	show("settings", settingsFiles(now)...)
	show("answers", whoAnswers(s, now)...)
	show("supervisor", supervisorState(now))
	for _, row := range g.ModelStatus() {
		show(row[0], row[1])
	}
	for _, allowance := range w.Allowed {
		show("allowed", allowance.Command)
	}
	requests, _ := approvals().List() // none can be made where they cannot be listed
	for _, r := range requests {
		if r.Session == s.ID {
			show(string(r.State), r.ID+" "+r.Command)
		}
	}
	show("last verdict", lastVerdict(s, now))
	if err := session.Markable(); err != nil {
		show("warning", err.Error())
	}
	return table.Flush()
}

func onOrOff(on bool) string {
	if on {
		return "on"
	}
	return "off"
}

func settingsFiles(now *settings.Settings) (files []string) {
	for _, sources := range now.Sources {
		for _, source := range sources {
			files = append(files, source.File)
		}
	}
	slices.Sort(files)
	if files = slices.Compact(files); len(files) == 0 {
		files = []string{"the defaults"}
	}
	for _, source := range now.Ignored {
		files = append(files, fmt.Sprintf("%s: %s is ignored until gshell trust", source, source.Key))
	}
	return files
}

func whoAnswers(s *session.Session, now *settings.Settings) []string {
	if now.AutoDeny {
		return []string{"nobody: every question is refused"}
	}
	who := approvals().Listeners(s.ID)
	switch {
	case now.Review.Mode == settings.ModeAlways || now.Review.Mode == settings.ModeHeadless && len(who) == 0:
		return []string{"the reviewer"}
	case len(who) > 0:
		return who
	case session.Inherited() == session.Attended || s.Kind == session.OfShell && session.StartedByPerson():
		return []string{"you, on this terminal"}
	case now.Unattended == "allow":
		return []string{"nobody: ordinary questions are allowed, others need gshell approve"}
	}
	return []string{"nobody: a question is refused with an id for gshell approve"}
}

func supervisorState(now *settings.Settings) string {
	if now.Supervisor == "off" {
		return "off"
	}
	if err := supervisor.Available(); err != nil {
		return "unavailable: " + err.Error()
	}
	return "on"
}

func lastVerdict(s *session.Session, now *settings.Settings) string {
	records, err := audit.Select(guard.LogPath(now.Log), audit.Query{
		Session: s.ID, HideRoutine: true, Last: 1,
		Verdicts: []string{string(guard.Allow), string(guard.Ask), string(guard.Deny)},
	})
	if err != nil || len(records) == 0 {
		return "none"
	}
	r := records[0]
	verdict := fmt.Sprintf("%s at %s: %s", r.Verdict, r.Time.Local().Format(time.TimeOnly), cmp.Or(r.Text, audit.CommandLine(r.Argv)))
	if r.Rule != "" {
		verdict += " (rule " + r.Rule + ")"
	}
	return verdict
}
