package main

import (
	"github.com/spf13/cobra"

	"github.com/ticktree/ticktree/internal/engine/stock"
	"github.com/ticktree/ticktree/internal/load/project"
	"github.com/ticktree/ticktree/internal/text/source"
	"github.com/ticktree/ticktree/internal/text/term"
	"github.com/ticktree/ticktree/internal/tree/spec"
)

// loadProject loads files and folders, and prints their warnings.
func loadProject(cmd *cobra.Command, paths []string, target spec.Target) (*project.Project, error) {
	p, err := stock.Load(paths, target)
	if err != nil {
		return nil, err
	}
	printNotes(cmd, "warning", p.Warnings)
	return p, nil
}

// printNotes prints what does not stop a command, as "file:line:column: severity: message".
func printNotes(cmd *cobra.Command, severity string, notes []*source.Error) {
	for _, note := range notes {
		cmd.PrintErrln(term.Safe(source.Errorf(note.Pos, "%s: %w", severity, note.Err).Error()))
	}
}
