package main

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/ticktree/ticktree/internal/record/recording"
)

// refuseRecordings stops a command that was given a recording for a tree, which would else be read as broken XML.
// Where a command takes a recording, its usage says TRACE.
func refuseRecordings(cmd *cobra.Command, paths []string) error {
	usage := strings.Fields(cmd.Use)[1:]
	switch {
	case len(usage) == 0, !strings.Contains(cmd.Use, "PATH") && !strings.Contains(cmd.Use, ".xml"):
		return nil
	case strings.Trim(usage[0], "[]") == "TRACE":
		paths = paths[min(1, len(paths)):]
	case strings.Contains(cmd.Use, "TRACE"):
		return nil
	}
	for _, path := range paths {
		if recording.Holds(path) {
			return fmt.Errorf("%s is a recording, and 'bt %s' wants a tree there; 'bt view', 'bt why', 'bt stats' and 'bt export' read recordings", path, cmd.Name())
		}
	}
	return nil
}
