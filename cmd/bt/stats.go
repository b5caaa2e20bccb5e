package main

import (
	"errors"
	"io"

	"github.com/spf13/cobra"

	"github.com/ticktree/ticktree/internal/record"
	"github.com/ticktree/ticktree/internal/record/moment"
	"github.com/ticktree/ticktree/internal/study/stats"
	"github.com/ticktree/ticktree/internal/text/term"
)

func statsCommand() *cobra.Command {
	var format string
	var ticks moment.Range
	cmd := &cobra.Command{
		Use:   "stats TRACE",
		Short: "Sum up a trace, and find actions that flap",
		Long: `Sum up a trace: each node's ticks, results, halts and time, the nodes visited in a tick,
and overruns. An action that is halted again and again without finishing is reported
as flapping, with the condition to blame and a cure.

` + traceHelp + `

` + timeHelp,
		Example: `  bt stats run.jsonl
  bt stats run.jsonl --from 14:03 --to 14:05
  bt run --scenario low-battery.yaml --format json | bt stats -`,
		Args: func(cmd *cobra.Command, args []string) error {
			if len(args) != 1 {
				return usageError(cmd, errors.New("name one trace"))
			}
			return nil
		},
		ValidArgsFunction: completeTrace,
		RunE:              func(cmd *cobra.Command, args []string) error { return printStats(cmd, args[0], format, ticks) },
	}
	formatFlag(cmd, &format, "text", "json")
	rangeFlags(cmd, &ticks)
	recordingFlags(cmd)
	return cmd
}

func printStats(cmd *cobra.Command, path, format string, ticks moment.Range) error {
	source, done, err := openRecording(cmd, path)
	if err != nil {
		return err
	}
	defer done()
	counter := stats.New(source.Header())
	if err := counter.Read(source, ticks); err != nil {
		return err
	}
	out, report := cmd.OutOrStdout(), counter.Report()
	report.Goals = record.GoalsOf(source)
	if format == "text" {
		_, err = io.WriteString(out, report.Text(source.Header(), term.Columns(out)))
		return err
	}
	nodes := report.Nodes
	report.Nodes = []stats.Node{}
	return record.WriteWithNodes(out, report, nodes, "  ")
}
