package main

import (
	"cmp"
	"encoding/json"
	"io"
	"os"

	"github.com/spf13/cobra"

	"github.com/ticktree/ticktree/internal/study/lint"
	"github.com/ticktree/ticktree/internal/text/plural"
	"github.com/ticktree/ticktree/internal/text/term"
)

func printFindings(cmd *cobra.Command, w io.Writer, format string, found []lint.Finding) error {
	var text string
	switch format {
	case "json":
		return json.NewEncoder(w).Encode(found)
	case "sarif":
		return lint.WriteSARIF(w, found, version())
	case "github":
		text = lint.GitHub(summariseRest(cmd, lint.WorstFirst(found)))
	default:
		text = lint.Text(found)
	}
	_, err := io.WriteString(w, text)
	return err
}

// annotationsPerStep is how many GitHub shows.
const annotationsPerStep = 10

// summariseRest returns the findings to annotate. If the step has a summary, the others go there.
func summariseRest(cmd *cobra.Command, found []lint.Finding) []lint.Finding {
	name := os.Getenv("GITHUB_STEP_SUMMARY")
	if name == "" || len(found) <= annotationsPerStep {
		return found
	}
	rest := found[annotationsPerStep:]
	if err := appendTo(name, lint.StepSummary(cmd.CommandPath(), rest)); err != nil {
		cmd.PrintErrln(term.Safe("cannot write the step's summary: " + err.Error()))
		return found
	}
	cmd.PrintErrf("the step's summary has %s\n", plural.Count(len(rest), "more finding"))
	return found[:annotationsPerStep]
}

func appendTo(name, text string) error {
	file, err := os.OpenFile(name, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o666)
	if err != nil {
		return err
	}
	_, err = file.WriteString(text)
	return cmp.Or(err, file.Close())
}
