package main

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/ticktree/ticktree/internal/project"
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
			files, failures := project.Format(paths, project.Options{})
			for _, file := range files {
				printNotes(cmd, "notice", file.Notices)
				if !write {
					if _, err := cmd.OutOrStdout().Write(file.Text); err != nil {
						return err
					}
				} else if err := replaceFile(file.Name, file.Text); err != nil {
					failures = errors.Join(failures, fmt.Errorf("%s: cannot rewrite it: %w", file.Name, err))
				}
			}
			return failures
		},
	}
	cmd.Flags().BoolVarP(&write, "write", "w", false, "rewrite the files instead of printing them")
	return cmd
}

// replaceFile gives a file new text in one step, so that no reader and no crash finds half of it.
func replaceFile(name string, text []byte) error {
	target, err := filepath.EvalSymlinks(name)
	if err != nil {
		return err
	}
	info, err := os.Stat(target)
	if err != nil {
		return err
	}
	if !info.Mode().IsRegular() {
		return errors.New("it is not a regular file")
	}
	if old, err := os.ReadFile(target); err != nil || bytes.Equal(old, text) {
		return err
	}
	draft, err := os.CreateTemp(filepath.Dir(target), ".bt-fmt-*")
	if err != nil {
		return err
	}
	_, err = draft.Write(text)
	if err = errors.Join(err, draft.Chmod(info.Mode().Perm()), draft.Sync(), draft.Close()); err == nil {
		err = os.Rename(draft.Name(), target)
	}
	if err != nil {
		return errors.Join(err, os.Remove(draft.Name()))
	}
	return nil
}
