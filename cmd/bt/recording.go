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
	numberFlag(cmd, new(int), "run", 0, "read run `N` of a recording that holds several, counted from 1")
	completeNothing(cmd, "run")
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
	run := int(*cmd.Flag("run").Value.(*decimal))
	if cmd.Flags().Changed("run") && run < 1 {
		return nil, nil, usageError(cmd, errors.New("--run must be 1 or more"))
	}
	streamsTicks.Store(true)
	meter := &progress{due: time.Now().Add(progressEvery)}
	if term.IsTerminal(cmd.ErrOrStderr()) {
		meter.out = cmd.ErrOrStderr()
	}
	r, err := recording.Open(path, recording.Options{
		Run: run, Stdin: cmd.InOrStdin(), Meter: meter.watch, BeforeSpecs: stock.BeforeSpecs, Bag: bag,
		LogTypes: func() (*catalog.Catalog, error) {
			target, err := targetAt(cmd, path)
			return stock.For(target), err
		},
	})
	if err != nil {
		meter.erase()
		return nil, nil, err
	}
	notice := func(text string) { cmd.PrintErrln(term.Safe(r.Name + ": notice: " + text)) }
	if asked, ran := targetOf(cmd), r.Source.Header().Target; r.IsTrace && asked != spec.NoTarget && asked.String() != ran {
		notice(fmt.Sprintf("it was recorded for %s, not for %v", cmp.Or(ran, "no target"), asked))
	}
	return r.Source, func() {
		meter.erase()
		r.Close()
		for _, note := range r.Source.Notes() {
			notice(note)
		}
	}, nil
}
