package main

import (
	"encoding/json"
	"io"
	"strings"

	"github.com/ticktree/ticktree/internal/run/verify"
)

type jsonAnswer struct {
	Name        string             `json:"name,omitempty"`
	Property    string             `json:"property,omitempty"`
	Verdict     string             `json:"verdict"`
	Summary     string             `json:"summary"`
	States      int                `json:"states"`
	Depth       int                `json:"depth"`
	Stopped     string             `json:"stopped,omitempty"`
	Warnings    []string           `json:"warnings,omitempty"`
	Findings    []jsonProofFinding `json:"findings"`
	Assumptions []string           `json:"assumptions"`
}

type jsonProofFinding struct {
	Kind     string            `json:"kind"`
	Message  string            `json:"message,omitempty"`
	Node     string            `json:"node,omitempty"`
	File     string            `json:"file,omitempty"`
	Line     int               `json:"line,omitempty"`
	Ticks    int               `json:"ticks,omitempty"`
	Scenario string            `json:"scenario,omitempty"`
	Holds    []map[string]bool `json:"holds,omitempty"`
}

var verdictNames = [...]string{verify.Holds: "holds", verify.Violated: "violated", verify.Faults: "not_proved", verify.Unknown: "unknown"}

func printResultsJSON(w io.Writer, results []*verify.Result) error {
	var report struct {
		Answers []jsonAnswer `json:"answers"`
	}
	for _, r := range results {
		answer := jsonAnswer{
			Verdict: verdictNames[r.Verdict], Summary: r.Headline(), States: r.States, Depth: r.Depth, Stopped: r.Stopped,
			Findings: []jsonProofFinding{}, Assumptions: r.Assumptions, Warnings: r.Warnings,
		}
		if r.Property != nil {
			answer.Name, answer.Property = r.Property.Name, r.Property.Claim()
		}
		for _, finding := range r.Findings() {
			described, err := describeFinding(r, finding)
			if err != nil {
				return err
			}
			answer.Findings = append(answer.Findings, described)
		}
		report.Answers = append(report.Answers, answer)
	}
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	return encoder.Encode(report)
}

func describeFinding(r *verify.Result, f verify.Finding) (jsonProofFinding, error) {
	described := jsonProofFinding{Kind: f.Kind, Message: f.Text}
	if f.UID != 0 {
		n := r.Nodes[f.UID-1]
		described.Node, described.File, described.Line = n.Path.String(), n.File, n.Line
	}
	if f.Run == nil {
		return described, nil
	}
	if len(f.Run.Facts[0]) > 0 {
		described.Holds = f.Run.Facts
	}
	var text strings.Builder
	err := f.Run.Scenario.Write(&text)
	described.Ticks, described.Scenario = f.Run.Scenario.Ticks, text.String()
	return described, err
}
