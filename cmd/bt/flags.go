package main

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/ticktree/ticktree/internal/engine/stock"
	"github.com/ticktree/ticktree/internal/record/recording"
	"github.com/ticktree/ticktree/internal/run/scenario"
	"github.com/ticktree/ticktree/internal/text/term"
	"github.com/ticktree/ticktree/internal/tree/spec"
)

// The help on arguments that several commands take.
const (
	treesHelp = "TREE.xml may also be a folder, or a .btproj of Groot2."
	traceHelp = `TRACE comes from 'bt run --format json' or from a program's recorder, or is a
.btlog, .db3 or .fbl of BehaviorTree.CPP; - is standard input. It may also be a
ROS 2 bag with Nav2's behavior_tree_log, whose trees --xml names, or a database
of durable runs, of which --run names one.`
)

var (
	completeTreeFiles     = completeFiles("xml", "btproj")
	completeScenarioFiles = completeFiles("yaml", "yml", "json")
)

func completeFiles(extensions ...string) cobra.CompletionFunc {
	return cobra.FixedCompletions(extensions, cobra.ShellCompDirectiveFilterFileExt)
}

// completeTrace is for a command whose first argument is a trace, and whose others are no files.
func completeTrace(_ *cobra.Command, args []string, _ string) ([]string, cobra.ShellCompDirective) {
	if len(args) > 0 {
		return nil, cobra.ShellCompDirectiveNoFileComp
	}
	return recording.Extensions, cobra.ShellCompDirectiveFilterFileExt
}

func completeFlag(cmd *cobra.Command, name string, complete cobra.CompletionFunc) {
	if err := cmd.RegisterFlagCompletionFunc(name, complete); err != nil {
		panic(fmt.Sprintf("bt %s: %v", cmd.Name(), err)) // the flag is misspelled in this program
	}
}

// completeNothing keeps the shell from offering files as the values of these flags.
func completeNothing(cmd *cobra.Command, names ...string) {
	for _, name := range names {
		completeFlag(cmd, name, cobra.NoFileCompletions)
	}
}

// treeFlag adds --tree, which completes to the IDs in the files named so far.
func treeFlag(cmd *cobra.Command, id *string) {
	cmd.Flags().StringVar(id, "tree", "", "the `ID` of the main tree, if the files leave it open")
	completeFlag(cmd, "tree", func(_ *cobra.Command, paths []string, _ string) ([]string, cobra.ShellCompDirective) {
		var ids []string
		if p, err := stock.Load(paths, spec.NoTarget); err == nil {
			for _, id := range p.Order {
				ids = append(ids, term.Safe(id))
			}
		}
		return ids, cobra.ShellCompDirectiveNoFileComp
	})
}

// scenarioFlag adds --scenario, and --case, which caseOf reads.
func scenarioFlag(cmd *cobra.Command, file *string) {
	cmd.Flags().StringVar(file, "scenario", "", "the YAML `FILE` that scripts the mocks")
	completeFlag(cmd, "scenario", completeScenarioFiles)
	cmd.Flags().String("case", "", "the `NAME` of the case to take, if the scenario has several")
	completeFlag(cmd, "case", func(*cobra.Command, []string, string) (names []string, _ cobra.ShellCompDirective) {
		if sc, err := scenario.Load(*file); err == nil {
			for _, c := range sc.Cases {
				names = append(names, term.Safe(c.Case))
			}
		}
		return names, cobra.ShellCompDirectiveNoFileComp
	})
}

func caseOf(cmd *cobra.Command) (string, error) {
	name := cmd.Flags().Lookup("case").Value.String()
	if name != "" && !cmd.Flags().Changed("scenario") {
		return "", usageError(cmd, errors.New("--case needs a --scenario"))
	}
	return name, nil
}

func modelFlag(cmd *cobra.Command, files *[]string) {
	cmd.Flags().StringArrayVar(files, "model", nil, "an XML `FILE` with the models of your node types; may be repeated")
	completeFlag(cmd, "model", completeTreeFiles)
}
