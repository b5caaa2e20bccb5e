package main

import (
	"bytes"
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/ticktree/ticktree/internal/engine/stock"
	"github.com/ticktree/ticktree/internal/load/project"
	"github.com/ticktree/ticktree/internal/text/outfile"
	"github.com/ticktree/ticktree/internal/text/plural"
	"github.com/ticktree/ticktree/internal/text/term"
	"github.com/ticktree/ticktree/internal/tree/spec"
)

func fmtCommand() *cobra.Command {
	var write, check bool
	cmd := &cobra.Command{
		Use:   "fmt TREE.xml...",
		Short: "Print or rewrite tree files as clean version 4",
		Long: `Print tree files as clean version 4 XML, or rewrite them with -w. A folder stands
for the tree files in and below it, and - for standard input. With --check, it lists
the files that -w would change, and exits 1 if there are any.

Comments, the order of attributes and editors' notes are kept. Version 3 files are
upgraded without changing what they do; what version 4 has no way to say is kept,
with a notice on standard error.`,
		Example: `  bt fmt patrol.xml
  bt fmt -w trees/
  bt fmt --check trees/
  bt fmt - --stdin-filename trees/patrol.xml < draft.xml`,
		Args: func(cmd *cobra.Command, paths []string) error {
			if len(paths) == 0 {
				return usageError(cmd, errors.New("name a tree file or a folder"))
			}
			if write && check {
				return usageError(cmd, errors.New("--check changes no file, so it cannot go with -w"))
			}
			if write && slices.Contains(paths, stdinArg) {
				return usageError(cmd, errors.New("-w cannot rewrite standard input; without it the result is printed"))
			}
			return nil
		},
		ValidArgsFunction: completeTreeFiles,
		RunE: func(cmd *cobra.Command, paths []string) error {
			paths, unsaved, err := withStdin(cmd, paths)
			if err != nil {
				return err
			}
			setup, err := stock.SetupFor(paths, stock.Overrides{Target: targetOf(cmd), Unsaved: unsaved})
			if err != nil {
				return err
			}
			if target := setup.Options.Catalog.Target(); target.In(spec.Version3) {
				return fmt.Errorf("bt fmt writes version 4, which %v cannot load; leave these files as they are", target)
			}
			files, failures := project.Format(paths, setup.Options)
			if check {
				return listUnformatted(cmd, files, setup.Options.Disk, failures)
			}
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
	cmd.Flags().BoolVar(&check, "check", false, "list the files that are not formatted, and change none")
	stdinFlag(cmd)
	return cmd
}

func listUnformatted(cmd *cobra.Command, files []project.Formatted, disk project.Disk, failures error) error {
	unformatted := 0
	for _, file := range files {
		old, err := disk.Reread(file.Name)
		if failures = errors.Join(failures, err); err != nil || bytes.Equal(old, file.Text) {
			continue
		}
		unformatted++
		if _, err := fmt.Fprintln(cmd.OutOrStdout(), term.Safe(file.Name)); err != nil {
			return err
		}
	}
	if failures == nil && unformatted > 0 {
		return exitWith(exitNotHeld, fmt.Errorf("bt fmt -w would change %s", plural.Count(unformatted, "file")))
	}
	return failures
}
