package main

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/spf13/cobra"

	"github.com/ticktree/ticktree/internal/engine/stock"
	"github.com/ticktree/ticktree/internal/record"
	"github.com/ticktree/ticktree/internal/record/nav2log"
	"github.com/ticktree/ticktree/internal/record/recording"
	"github.com/ticktree/ticktree/internal/record/rosbag"
	"github.com/ticktree/ticktree/internal/text/term"
	"github.com/ticktree/ticktree/internal/tree/catalog"
	"github.com/ticktree/ticktree/internal/tree/spec"
)

// recordingFlags adds the flags of every command that reads a recording. openRecording reads them.
func recordingFlags(cmd *cobra.Command) {
	cmd.Flags().String("run", "", "read run `N` of a recording that holds several, counted from 1, or the durable run that has this ID")
	numberFlag(cmd, new(int), "edition", 0, "read a durable run's ticks under edition `N` of its tree, and not the last")
	completeNothing(cmd, "run", "edition")
	bagFlags(cmd)
}

// openRecording opens a trace or a log; "-" is standard input. Calling done closes it and prints its notes.
func openRecording(cmd *cobra.Command, path string) (source record.Source, done func(), err error) {
	if _, err := os.Stat(path); hasBagFlags(cmd) && (err == nil || path == recording.Stdin) && !rosbag.Is(path) {
		return nil, nil, fmt.Errorf("--xml and --topic are for a ROS 2 bag, and %s is none", path)
	}
	trees, err := loadBagTrees(cmd, xmlPaths(cmd), "")
	if err != nil {
		return nil, nil, err
	}
	return openWith(cmd, path, bagOptions(cmd, trees))
}

func openWith(cmd *cobra.Command, path string, bag nav2log.Options) (source record.Source, done func(), err error) {
	o, err := recordingOptions(cmd, path, bag)
	if err != nil {
		return nil, nil, err
	}
	meter := newMeter(cmd)
	o.Meter = meter.watch
	r, err := recording.Open(path, o)
	if err != nil {
		meter.erase()
		return nil, nil, err
	}
	noticeTarget(cmd, r)
	return r.Source, func() {
		meter.erase()
		r.Close()
		for _, note := range r.Source.Notes() {
			printNotice(cmd, r.Name, note)
		}
	}, nil
}

func recordingOptions(cmd *cobra.Command, path string, bag nav2log.Options) (recording.Options, error) {
	run, edition, err := chosenRun(cmd, path)
	if err != nil {
		return recording.Options{}, usageError(cmd, err)
	}
	streamsTicks.Store(true)
	return recording.Options{
		Run: run, ID: cmd.Flag("run").Value.String(), Edition: edition, Stdin: cmd.InOrStdin(), BeforeSpecs: stock.BeforeSpecs, Bag: bag,
		LogTypes: func() (*catalog.Catalog, error) {
			target, err := targetAt(cmd, path)
			return stock.For(target), err
		},
	}, nil
}

// chosenRun leaves the run 0 for a database of durable runs, which go by their IDs.
func chosenRun(cmd *cobra.Command, path string) (run, edition int, err error) {
	flags, isDurable := cmd.Flags(), recording.HoldsRuns(path)
	edition = int(*cmd.Flag("edition").Value.(*decimal))
	switch text := cmd.Flag("run").Value.String(); {
	case flags.Changed("edition") && !isDurable:
		err = errors.New("--edition is for a database of durable runs")
	case flags.Changed("edition") && edition < 1:
		err = errors.New("--edition must be 1 or more")
	case isDurable || !flags.Changed("run"):
	case (*decimal)(&run).Set(text) != nil:
		err = fmt.Errorf("--run takes a whole number, not %q, since %s is no database of durable runs", text, path)
	case run < 1:
		err = errors.New("--run must be 1 or more")
	}
	return run, edition, err
}

func newMeter(cmd *cobra.Command) *progress {
	meter := &progress{due: time.Now().Add(progressEvery)}
	if term.IsTerminal(cmd.ErrOrStderr()) {
		meter.out = cmd.ErrOrStderr()
	}
	return meter
}

func noticeTarget(cmd *cobra.Command, r *recording.Recording) {
	if asked, ran := targetOf(cmd), r.Source.Header().Target; r.IsTrace && asked != spec.NoTarget && asked.String() != ran {
		printNotice(cmd, r.Name, fmt.Sprintf("it was recorded for %s, not for %v", cmp.Or(ran, "no target"), asked))
	}
}

func printNotice(cmd *cobra.Command, name, text string) {
	cmd.PrintErrln(term.Safe(name + ": notice: " + text))
}
