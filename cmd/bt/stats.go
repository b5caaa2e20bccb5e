package main

import (
	"errors"
	"io"

	"github.com/spf13/cobra"

	"github.com/ticktree/ticktree/internal/record"
	"github.com/ticktree/ticktree/internal/study/stats"
	"github.com/ticktree/ticktree/internal/text/term"
)

func statsCommand() *cobra.Command {
	var format string
	cmd := &cobra.Command{
		Use:   "stats TRACE",
		Short: "Sum up a trace, and find actions that flap",
		Long: `Sum up a trace: each node's ticks, results, halts and time, the nodes visited in a tick,
and overruns. An action that is halted again and again without finishing is reported
as flapping, with the condition to blame and a cure.

` + traceHelp,
		Example: `  bt stats run.jsonl
  bt run --scenario low-battery.yaml --format json | bt stats -`,
		Args: func(cmd *cobra.Command, args []string) error {
			if len(args) != 1 {
				return usageError(cmd, errors.New("name one trace"))
			}
			return nil
		},
		ValidArgsFunction: completeTrace,
		RunE:              func(cmd *cobra.Command, args []string) error { return printStats(cmd, args[0], format) },
	}
	formatFlag(cmd, &format, "text", "json")
	recordingFlags(cmd)
	return cmd
}

func printStats(cmd *cobra.Command, path, format string) error {
	source, done, err := openRecording(cmd, path)
	if err != nil {
		return err
	}
	defer done()
	counter := stats.New(source.Header())
	for {
		tick, err := source.Next()
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return err
		}
		counter.Add(tick)
	}
	out := cmd.OutOrStdout()
	if format == "text" {
		_, err = io.WriteString(out, counter.Report().Text(source.Header(), term.Columns(out)))
		return err
	}
	report := counter.Report()
	nodes := report.Nodes
	report.Nodes = []stats.Node{}
	return record.WriteWithNodes(out, report, nodes, "  ")
}
