package main

import (
	"encoding/json"
	"errors"
	"io"

	"github.com/spf13/cobra"

	"github.com/ticktree/ticktree/internal/load/project"
	"github.com/ticktree/ticktree/internal/run/scenario"
	"github.com/ticktree/ticktree/internal/run/trials"
)

func (flags *runFlags) runMany(cmd *cobra.Command, p *project.Project, sc *scenario.Scenario, trees []string) error {
	if flags.worst != "" {
		if err := outputFile("--worst", flags.worst, counterexample).Check(); err != nil {
			return err
		}
	}
	show, erase := progressLine(cmd.ErrOrStderr())
	report, err := trials.Run(p, sc, trials.Options{
		Runs: flags.runs, Sim: flags.options, Progress: func(begun int) { show("running: %d of %d", begun, flags.runs) },
	})
	if erase(); err != nil {
		return err
	}
	printNotes(cmd, "notice", report.Notices)
	if flags.format == "json" {
		err = json.NewEncoder(cmd.OutOrStdout()).Encode(report)
	} else {
		_, err = io.WriteString(cmd.OutOrStdout(), report.Text())
	}
	if flags.worst != "" {
		err = errors.Join(err, writeRun(flags.worst, report.WorstLine(), *report.Worst.Scenario, trees))
	}
	switch {
	case err != nil:
		return err
	case report.Faulted.Runs > 0:
		return exitWith(exitFault, errReported)
	case report.Unmet.Runs > 0:
		return exitWith(exitNotHeld, errReported)
	}
	return nil
}
