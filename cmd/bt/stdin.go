package main

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"

	"github.com/ticktree/ticktree/internal/load/xmldoc"
)

const (
	stdinArg      = "-"
	stdinNameFlag = "stdin-filename"
)

func stdinFlag(cmd *cobra.Command) {
	cmd.Flags().String(stdinNameFlag, "", "the `FILE` that - stands for, which need not exist")
}

// withStdin reads standard input if a path is -. It gives the paths with a name in the place of that, and the text as unsaved.
func withStdin(cmd *cobra.Command, paths []string) ([]string, map[string][]byte, error) {
	name, at := cmd.Flag(stdinNameFlag).Value.String(), slices.Index(paths, stdinArg)
	switch info, err := os.Stat(name); {
	case at < 0 && name != "":
		return nil, nil, usageError(cmd, fmt.Errorf("--%s names standard input, which is read only if - is among the files", stdinNameFlag))
	case at < 0:
		return paths, nil, nil
	case slices.Contains(paths[at+1:], stdinArg):
		return nil, nil, usageError(cmd, errors.New("standard input can be read only once, but - is given twice"))
	case err == nil && info.IsDir():
		return nil, nil, usageError(cmd, fmt.Errorf("--%s needs the name of a file, and %s is a folder", stdinNameFlag, name))
	}
	text, err := xmldoc.ReadAll(cmd.InOrStdin())
	if err != nil {
		return nil, nil, fmt.Errorf("standard input: %w", err)
	}
	paths = slices.Clone(paths)
	paths[at] = cmp.Or(name, "<stdin>")
	absolute, err := filepath.Abs(paths[at])
	return paths, map[string][]byte{absolute: text}, err
}
