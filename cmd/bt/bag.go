package main

import (
	"github.com/spf13/cobra"

	"github.com/ticktree/ticktree/internal/engine/bagtrees"
	"github.com/ticktree/ticktree/internal/record/nav2log"
	"github.com/ticktree/ticktree/internal/text/term"
)

func bagFlags(cmd *cobra.Command) {
	cmd.Flags().StringArray("xml", nil, "the `TREE.xml` that ran, which a ROS 2 bag does not hold; may be repeated, or a folder")
	cmd.Flags().String("topic", "", "the `NAME` of the topic to read, if several in a ROS 2 bag hold a tree's log")
	completeFlag(cmd, "xml", completeTreeFiles)
	completeNothing(cmd, "topic")
}

func hasBagFlags(cmd *cobra.Command) bool {
	return cmd.Flags().Changed("xml") || cmd.Flags().Changed("topic")
}

func xmlPaths(cmd *cobra.Command) []string {
	paths, _ := cmd.Flags().GetStringArray("xml") // bagFlags has added it
	return paths
}

// loadBagTrees loads the trees that may have run, and names those that it cannot use.
func loadBagTrees(cmd *cobra.Command, paths []string, main string) ([]bagtrees.Tree, error) {
	if len(paths) == 0 {
		return nil, nil
	}
	trees, notes, err := bagtrees.Load(paths, targetOf(cmd), main)
	for _, note := range notes {
		cmd.PrintErrln(term.Safe("notice: " + note))
	}
	return trees, err
}

func bagOptions(cmd *cobra.Command, trees []bagtrees.Tree) nav2log.Options {
	o := nav2log.Options{Topic: cmd.Flag("topic").Value.String()}
	for _, t := range trees {
		o.Trees = append(o.Trees, t.Tree)
	}
	return o
}
