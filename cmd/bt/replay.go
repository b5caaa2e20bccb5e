package main

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/ticktree/ticktree/internal/record"
	"github.com/ticktree/ticktree/internal/record/nav2log"
	"github.com/ticktree/ticktree/internal/record/rosbag"
	"github.com/ticktree/ticktree/internal/run/replay"
)

func replayCommand() *cobra.Command {
	var main string
	cmd := &cobra.Command{
		Use:   "replay TRACE TREE.xml...",
		Short: "Feed a trace to an edited tree, and show where it acts differently",
		Long: `Run a tree on the leaf results, writes, times and halts of a trace, and show the first
tick in which it acts differently: it starts, ticks or halts other actions, gives a
leaf another input, asks one for a result that was never recorded, returns another
status, or leaves another value in a root entry. Writes and inputs follow the edited
tree's ports and remappings. What the trace cannot settle gets a notice.

TRACE comes from 'bt run --format json' or from a program's recorder; - is standard input.
It may be a ROS 2 bag, whose trees --xml names; without that they are taken to be TREE.xml.
It may begin in the middle of a run, or be a log of BehaviorTree.CPP.
` + treesHelp + `

It exits 0 if there is no difference, 1 if there is one, and 2 if a file cannot be used.`,
		Example: `  bt replay run.jsonl patrol.xml`,
		Args: func(cmd *cobra.Command, args []string) error {
			if len(args) < 2 {
				return usageError(cmd, errors.New("name a trace, and then the tree's files"))
			}
			return nil
		},
		ValidArgsFunction: completeRecordingsAndTrees,
		RunE: func(cmd *cobra.Command, args []string) error {
			outcome, err := replayFiles(cmd, args[0], args[1:], main)
			if err != nil {
				return exitOnDeparture(args[0], err)
			}
			printNotes(cmd, "notice", outcome.Notices)
			if _, err = fmt.Fprint(cmd.OutOrStdout(), outcome.Text()); err != nil {
				return err
			}
			switch {
			case outcome.Departure != "":
				return exitWith(exitNotHeld, fmt.Errorf("%s: %s", args[0], outcome.Departure))
			case outcome.Difference == nil:
				return nil
			}
			return exitWith(exitNotHeld, fmt.Errorf("the tree does not match the trace from tick %d", outcome.Difference.Tick))
		},
	}
	treeFlag(cmd, &main)
	recordingFlags(cmd)
	return cmd
}

func replayFiles(cmd *cobra.Command, trace string, trees []string, main string) (replay.Outcome, error) {
	if rosbag.Is(trace) {
		return replayBag(cmd, trace, trees, main)
	}
	source, done, err := openRecording(cmd, trace)
	if err != nil {
		return replay.Outcome{}, err
	}
	defer done()
	p, err := loadForRecording(cmd, trace, source.Header(), trees)
	if err != nil {
		return replay.Outcome{}, err
	}
	if record.IsLog(source) {
		return replay.RunLog(source, p, main)
	}
	return replay.Run(source, p, main)
}

func replayBag(cmd *cobra.Command, bag string, paths []string, main string) (replay.Outcome, error) {
	edited, err := loadBagTrees(cmd, paths, main)
	if err != nil {
		return replay.Outcome{}, err
	}
	ran, isNamed := edited, cmd.Flags().Changed("xml")
	if isNamed {
		if ran, err = loadBagTrees(cmd, xmlPaths(cmd), main); err != nil {
			return replay.Outcome{}, err
		}
	}
	options := bagOptions(cmd, ran)
	options.IsLoose = !isNamed // another order of the nodes is then a difference to show
	source, done, err := openWith(cmd, bag, options)
	if errors.Is(err, nav2log.ErrMisfit) && !isNamed {
		return replay.Outcome{}, fmt.Errorf("%w; name the tree that ran with --xml", err)
	} else if err != nil {
		return replay.Outcome{}, err
	}
	defer done()
	if !isNamed {
		printNotices(cmd, bag, []string{"without --xml the tree is taken for the one that ran, so a change to a leaf's ports cannot show"})
	}
	outcome, err := replay.RunBag(source, ran, edited)
	if len(ran) != 1 || len(edited) != 1 || err == nil && outcome.Difference == nil && outcome.Stopped == "" {
		return outcome, err
	}
	again, failed := nav2log.Open(bag, bagOptions(cmd, ran))
	if failed != nil { // the edited tree was taken for the one that ran, and does not fit
		return outcome, err
	}
	return replay.Reconsider(outcome, err, again, edited[0].Project, main)
}
