package main

import (
	"bytes"
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/ticktree/ticktree/internal/study/lint"
	"github.com/ticktree/ticktree/internal/text/outfile"
	"github.com/ticktree/ticktree/internal/text/plural"
	"github.com/ticktree/ticktree/internal/text/term"
)

// isStream reports whether a path is a pipe or a device, which can be neither read twice nor rewritten.
func isStream(path string) bool {
	info, err := os.Stat(path)
	return err == nil && !info.IsDir() && !info.Mode().IsRegular()
}

// fixFiles goes on after a file that it cannot write.
func fixFiles(cmd *cobra.Command, paths []string, o lint.Options) error {
	files, failures := lint.FixAll(paths, o)
	for _, file := range files {
		isAsRead := func() error {
			if now, err := os.ReadFile(file.Name); err != nil || !bytes.Equal(now, file.Old) {
				return fmt.Errorf("cannot fix %s: it changed while it was being checked", file.Name)
			}
			return nil
		}
		if err := (outfile.File{Name: file.Name, Guard: isAsRead}).WriteBytes(file.New); err != nil {
			failures = errors.Join(failures, err)
		} else {
			cmd.PrintErrf("%s: fixed %s\n", term.Safe(file.Name), plural.Count(file.Fixes, "mistake"))
		}
	}
	return failures
}

// fixStdin fixes the one unsaved text in o, and prints it whether or not it changed.
func fixStdin(cmd *cobra.Command, paths []string, o lint.Options) error {
	fixed, err := lint.FixAll(paths, o)
	for name := range o.Unsaved {
		if len(fixed) > 0 {
			o.Unsaved[name] = fixed[0].New
		}
		if err == nil {
			_, err = cmd.OutOrStdout().Write(o.Unsaved[name])
		}
	}
	return err
}
