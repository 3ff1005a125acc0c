package main

import (
	"cmp"
	"encoding/json"
	"io"
	"net/url"
	"path/filepath"
	"slices"

	"gshell/guard"
	"gshell/guard/rules"
)

// The part of SARIF 2.1.0 that code-scanning services need.
type (
	sarifLog struct {
		Schema  string     `json:"$schema"`
		Version string     `json:"version"`
		Runs    []sarifRun `json:"runs"`
	}
	sarifRun struct {
		Tool struct {
			Driver struct {
				Name  string      `json:"name"`
				Rules []sarifRule `json:"rules"`
			} `json:"driver"`
		} `json:"tool"`
		Invocations [1]struct {
			Successful    bool                `json:"executionSuccessful"`
			Notifications []sarifNotification `json:"toolExecutionNotifications,omitempty"`
		} `json:"invocations"`
		Results []sarifResult `json:"results"`
	}
	sarifRule struct {
		ID          string    `json:"id"`
		Description sarifText `json:"shortDescription"`
		Help        sarifText `json:"help,omitzero"`
	}
	sarifNotification struct {
		Level   string    `json:"level"`
		Message sarifText `json:"message"`
	}
	sarifResult struct {
		RuleID string `json:"ruleId"`
		sarifNotification
		Locations [1]struct {
			Physical struct {
				Artifact struct {
					URI string `json:"uri"`
				} `json:"artifactLocation"`
				Region struct {
					StartLine int `json:"startLine"`
				} `json:"region"`
			} `json:"physicalLocation"`
		} `json:"locations"`
	}
	sarifText struct {
		Text string `json:"text"`
	}
)

func writeSARIF(w io.Writer, scanned *scanResult) error {
	levels := map[guard.Verdict]string{guard.Deny: "error", guard.Ask: "warning", guard.Unknown: "note"}
	run := sarifRun{Results: []sarifResult{}}
	driver, invocation := &run.Tool.Driver, &run.Invocations[0]
	driver.Name, driver.Rules, invocation.Successful = "gshell", []sarifRule{}, len(scanned.Errors) == 0
	for _, message := range scanned.Errors {
		invocation.Notifications = append(invocation.Notifications, sarifNotification{"error", sarifText{message}})
	}
	for _, r := range scanned.Findings {
		result := sarifResult{RuleID: cmp.Or(r.Rule, string(r.Verdict))}
		result.Level, result.Message.Text = levels[r.Verdict], remarkText(r)
		uri := url.URL{Path: filepath.Clean(r.File)}
		if filepath.IsAbs(r.File) {
			uri.Scheme = "file"
		}
		place := &result.Locations[0].Physical
		place.Artifact.URI, place.Region.StartLine = uri.String(), r.Line
		run.Results = append(run.Results, result)

		if !slices.ContainsFunc(driver.Rules, func(known sarifRule) bool { return known.ID == result.RuleID }) {
			description := r.Why
			if rule := rules.ByID(r.Rule); rule != nil {
				description = rule.Reason("…")
			}
			driver.Rules = append(driver.Rules, sarifRule{result.RuleID, sarifText{description}, sarifText{r.Instead}})
		}
	}
	return json.NewEncoder(w).Encode(sarifLog{"https://json.schemastore.org/sarif-2.1.0.json", "2.1.0", []sarifRun{run}})
}
