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
	var write, check, upgradeOnly bool
	cmd := &cobra.Command{
		Use:   "fmt TREE.xml...",
		Short: "Print or rewrite tree files as clean version 4",
		Long: `Print tree files as clean version 4 XML, or rewrite them with -w. A folder stands
for the tree files in and below it, and - for standard input. With --check, it lists
the files that -w would change, and exits 1 if there are any.

Comments, the order of attributes and editors' notes are kept. Version 3 files are
upgraded without changing what they do. What cannot be converted is left, with a
warning on standard error, and makes --check exit 1. With --upgrade-only, every byte
that the upgrade does not need to change stays as it is.`,
		Example: `  bt fmt patrol.xml
  bt fmt -w trees/
  bt fmt -w --upgrade-only trees/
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
			rewrite := "bt fmt -w"
			if upgradeOnly {
				rewrite += " --upgrade-only"
				files, err = keepLayout(files, setup.Options.Disk)
				failures = errors.Join(failures, err)
			}
			if check {
				return listUnformatted(cmd, rewrite, files, setup.Options.Disk, failures)
			}
			for _, file := range files {
				printNotes(cmd, "notice", file.Notices)
				printNotes(cmd, "warning", file.Left)
				if !write {
					if _, err := cmd.OutOrStdout().Write(file.Text); err != nil {
						return err
					}
				} else if err := outfile.Rewrite(file.Name, file.Text); err != nil {
					failures = errors.Join(failures, err)
				}
			}
			if err := unfinished(files); err != nil {
				cmd.PrintErrln(err)
			}
			return failures
		},
	}
	cmd.Flags().BoolVarP(&write, "write", "w", false, "rewrite the files instead of printing them")
	cmd.Flags().BoolVar(&check, "check", false, "list the files that are not formatted, and change none")
	cmd.Flags().BoolVar(&upgradeOnly, "upgrade-only", false, "upgrade to version 4, and leave the layout as it is")
	stdinFlag(cmd)
	return cmd
}

// keepLayout gives each file the text that has only the upgrade's changes.
func keepLayout(files []project.Formatted, disk project.Disk) (upgraded []project.Formatted, failures error) {
	for _, file := range files {
		raw, err := disk.Reread(file.Name)
		if err == nil {
			file.Text, err = file.UpgradeOnly(raw)
		}
		if failures = errors.Join(failures, err); err == nil {
			upgraded = append(upgraded, file)
		}
	}
	return upgraded, failures
}

// unfinished counts the files in which something of version 3 is left, if there are any.
func unfinished(files []project.Formatted) error {
	count := 0
	for _, file := range files {
		count += min(len(file.Left), 1)
	}
	if count == 0 {
		return nil
	}
	return fmt.Errorf("the upgrade is not finished: change by hand what is left of version 3 in %s", plural.Count(count, "file"))
}

// listUnformatted is --check. rewrite is the command that would mend the files.
func listUnformatted(cmd *cobra.Command, rewrite string, files []project.Formatted, disk project.Disk, failures error) error {
	unformatted := 0
	for _, file := range files {
		printNotes(cmd, "warning", file.Left)
		old, err := disk.Reread(file.Name)
		if failures = errors.Join(failures, err); err != nil || bytes.Equal(old, file.Text) {
			continue
		}
		unformatted++
		if _, err := fmt.Fprintln(cmd.OutOrStdout(), term.Safe(file.Name)); err != nil {
			return err
		}
	}
	todo := unfinished(files)
	if unformatted > 0 {
		todo = errors.Join(fmt.Errorf("%s would change %s", rewrite, plural.Count(unformatted, "file")), todo)
	}
	if failures == nil && todo != nil {
		return exitWith(exitNotHeld, todo)
	}
	return failures
}
