package main

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/ticktree/ticktree/internal/engine/stock"
	"github.com/ticktree/ticktree/internal/load/project"
	"github.com/ticktree/ticktree/internal/text/outfile"
	"github.com/ticktree/ticktree/internal/tree/spec"
)

func fmtCommand() *cobra.Command {
	var write bool
	cmd := &cobra.Command{
		Use:   "fmt TREE.xml...",
		Short: "Print or rewrite tree files as clean version 4",
		Long: `Print tree files as clean version 4 XML, or rewrite them with -w. A folder stands
for the tree files in and below it.

Comments, the order of attributes and editors' notes are kept. Version 3 files are
upgraded without changing what they do; what version 4 has no way to say is kept,
with a notice on standard error.`,
		Example: `  bt fmt patrol.xml
  bt fmt -w trees/`,
		Args: func(cmd *cobra.Command, paths []string) error {
			if len(paths) == 0 {
				return usageError(cmd, errors.New("name a tree file or a folder"))
			}
			return nil
		},
		ValidArgsFunction: completeTreeFiles,
		RunE: func(cmd *cobra.Command, paths []string) error {
			setup, err := stock.SetupFor(paths, stock.Overrides{Target: targetOf(cmd)})
			if err != nil {
				return err
			}
			if target := setup.Options.Catalog.Target(); target.In(spec.Version3) {
				return fmt.Errorf("bt fmt writes version 4, which %v cannot load; leave these files as they are", target)
			}
			files, failures := project.Format(paths, setup.Options)
			for _, file := range files {
				printNotes(cmd, "notice", file.Notices)
				if !write {
					if _, err := cmd.OutOrStdout().Write(file.Text); err != nil {
						return err
					}
				} else if err := outfile.Rewrite(file.Name, file.Text); err != nil {
					failures = errors.Join(failures, err)
				}
			}
			return failures
		},
	}
	cmd.Flags().BoolVarP(&write, "write", "w", false, "rewrite the files instead of printing them")
	return cmd
}
