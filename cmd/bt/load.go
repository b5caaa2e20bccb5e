package main

import (
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/ticktree/ticktree/bt"
	"github.com/ticktree/ticktree/internal/inside"
	"github.com/ticktree/ticktree/internal/project"
	"github.com/ticktree/ticktree/internal/source"
	"github.com/ticktree/ticktree/internal/term"
	"github.com/ticktree/ticktree/nav2"
)

// loadProject loads files and folders, and prints their warnings.
func loadProject(cmd *cobra.Command, paths []string) (*project.Project, error) {
	p, err := readProject(paths)
	if err != nil {
		return nil, err
	}
	printNotes(cmd, "warning", p.Warnings)
	return p, nil
}

func readProject(paths []string) (*project.Project, error) {
	types := nav2.Types()
	return project.Load(paths, project.Options{Known: func(id string) bool {
		return slices.ContainsFunc(types, func(n bt.Node) bool { return inside.Def(n).Type == id })
	}})
}

// printNotes prints what does not stop a command, as "file:line:column: severity: message".
func printNotes(cmd *cobra.Command, severity string, notes []*source.Error) {
	for _, note := range notes {
		cmd.PrintErrln(term.Safe(source.Errorf(note.Pos, "%s: %w", severity, note.Err).Error()))
	}
}

// treeFlag adds --tree, which completes to the IDs in the files named so far.
func treeFlag(cmd *cobra.Command, id *string) {
	cmd.Flags().StringVar(id, "tree", "", "the `ID` of the main tree, if the files leave it open")
	completeFlag(cmd, "tree", func(_ *cobra.Command, paths []string, _ string) ([]string, cobra.ShellCompDirective) {
		var ids []string
		if p, err := readProject(paths); err == nil {
			for _, id := range p.Order {
				ids = append(ids, term.Safe(id))
			}
		}
		return ids, cobra.ShellCompDirectiveNoFileComp
	})
}

// completeTreeFiles is the ValidArgsFunction of a command that takes tree files.
var completeTreeFiles = cobra.FixedCompletions([]string{"xml", "btproj"}, cobra.ShellCompDirectiveFilterFileExt)

func completeFlag(cmd *cobra.Command, name string, complete cobra.CompletionFunc) {
	if err := cmd.RegisterFlagCompletionFunc(name, complete); err != nil {
		panic(fmt.Sprintf("bt %s: %v", cmd.Name(), err)) // the flag is misspelled in this program
	}
}
