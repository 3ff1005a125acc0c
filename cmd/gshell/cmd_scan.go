package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"gshell/audit"
	"gshell/guard"
	"gshell/scan"
)

func init() { register("scan", scanCommand) }

func scanCommand() *cobra.Command {
	var format, failOn string
	var asJSON, asSARIF bool
	cmd := &cobra.Command{
		Use:   "scan [--format text|json|sarif] PATH...",
		Short: "Report what scripts would be stopped for, and run nothing",
		Long: `Read shell, Python and JavaScript files, and the ones in folders, and judge every
command and deletion in them, whether or not it is certain to run.

The status is 0 if nothing would be stopped, 1 if something would, and 2 if a
script could not be read.`,
		Example: "  gshell scan scripts/\n  gshell scan --format sarif . > gshell.sarif",
		Args:    cobra.MinimumNArgs(1),
		RunE: func(cmd *cobra.Command, paths []string) error {
			if asJSON {
				format = "json"
			} else if asSARIF {
				format = "sarif"
			}
			write := map[string]func(io.Writer, *scanResult) error{"text": writeScanText, "json": writeScanJSON, "sarif": writeSARIF}[format]
			if write == nil {
				return fmt.Errorf("--format takes text, json or sarif, not %q", format)
			}
			verdicts := []guard.Verdict{guard.Unknown, guard.Ask, guard.Deny}
			least := slices.Index(verdicts, guard.Verdict(failOn))
			if least < 0 {
				return fmt.Errorf("--fail-on takes unknown, ask or deny, not %q", failOn)
			}
			g, err := openGuard()
			if err != nil {
				return err
			}
			result := scanPaths(g, paths)
			for _, message := range result.Errors {
				cmd.PrintErrln("gshell:", message)
			}
			switch err := write(cmd.OutOrStdout(), result); {
			case err != nil:
				return err
			case len(result.Errors) > 0:
				return exitStatus(2)
			case slices.ContainsFunc(result.Findings, func(r guard.Remark) bool { return slices.Contains(verdicts[least:], r.Verdict) }):
				return exitStatus(1)
			}
			return nil
		},
	}
	cmd.Flags().StringVar(&format, "format", "text", "text, json or sarif")
	cmd.Flags().BoolVar(&asJSON, "json", false, "short for --format json")
	cmd.Flags().BoolVar(&asSARIF, "sarif", false, "short for --format sarif")
	cmd.Flags().StringVar(&failOn, "fail-on", "ask", "the mildest verdict that gives status 1: unknown, ask or deny")
	cmd.MarkFlagsMutuallyExclusive("format", "json", "sarif")
	return cmd
}

type scanResult struct {
	Version  int            `json:"version"`
	Scripts  int            `json:"scripts"`
	Findings []guard.Remark `json:"findings"`
	Errors   []string       `json:"errors"`
}

func scanPaths(g *guard.Guard, paths []string) *scanResult {
	const othersCode scan.Words = ".git .hg .svn node_modules .venv venv site-packages .tox __pycache__"
	result, dir := &scanResult{Version: 1, Findings: []guard.Remark{}, Errors: []string{}}, physicalDir()
	note := func(err error) {
		if err != nil {
			result.Errors = append(result.Errors, audit.Printable(audit.Mask(err.Error())))
		}
	}
	inspect := func(path string) error {
		remarks, err := g.Inspect(path, dir)
		if result.Findings = append(result.Findings, remarks...); err == nil {
			result.Scripts++
		}
		return err
	}
	for _, root := range paths {
		info, err := os.Stat(root)
		if err == nil && info.IsDir() {
			// The slash makes the walk follow a link that was named.
			err = filepath.WalkDir(root+"/", func(path string, entry fs.DirEntry, err error) error {
				if err == nil && entry.IsDir() && path != root+"/" && othersCode.Has(entry.Name()) {
					return fs.SkipDir
				}
				if err == nil && entry.Type().IsRegular() {
					err = inspect(path)
				}
				if !errors.Is(err, guard.ErrNotScript) {
					note(err)
				}
				return nil
			})
		} else if err == nil {
			err = inspect(root)
		}
		note(err)
	}
	return result
}

func writeScanText(w io.Writer, result *scanResult) error {
	var text strings.Builder
	counts := map[guard.Verdict]int{}
	for _, r := range result.Findings {
		counts[r.Verdict]++
		fmt.Fprintf(&text, "%s:%d: %s: %s\n", audit.Printable(r.File), r.Line, r.Verdict, remarkText(r))
	}
	fmt.Fprintf(&text, "scripts: %d, deny: %d, ask: %d, unknown: %d\n", result.Scripts, counts[guard.Deny], counts[guard.Ask], counts[guard.Unknown])
	_, err := io.WriteString(w, text.String())
	return err
}

func remarkText(r guard.Remark) string {
	text := r.Why
	if r.Command != "" {
		text = r.Command + ": " + text
	}
	if r.Call != "" {
		text = r.Call + ": " + text
	}
	if r.Rule != "" {
		text += " (rule " + r.Rule + ")"
	}
	return text
}

func writeScanJSON(w io.Writer, result *scanResult) error { return json.NewEncoder(w).Encode(result) }
