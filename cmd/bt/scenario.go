package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"

	"github.com/ticktree/ticktree/internal/run/scaffold"
	"github.com/ticktree/ticktree/internal/text/outfile"
	"github.com/ticktree/ticktree/internal/text/term"
)

func scenarioCommand() *cobra.Command {
	var (
		output  string
		models  []string
		options scaffold.Options
	)
	cmd := &cobra.Command{
		Use:   "scenario TREE.xml...",
		Short: "Write a first scenario for a tree, with the entries and mocks that it needs",
		Long: `Write a scenario that runs a tree at once: a value for each entry that is read, a line for
each mock, the outputs that later nodes need, and stand-ins for unknown controls. The
values are guesses from how the tree and its models use each entry.

` + treesHelp + `
A file that is already there is never replaced.

It exits 3 if it finds no values with which the tree runs without a fault. The scenario
is written all the same.`,
		Example: `  bt scenario patrol.xml
  bt scenario trees/ --tree Dock --model nodes.xml -o tests/dock.yaml`,
		ValidArgsFunction: completeTreeFiles,
		RunE: func(cmd *cobra.Command, paths []string) error {
			if len(paths) == 0 {
				return usageError(cmd, errors.New("name a tree file"))
			}
			options.Target = targetOf(cmd)
			return writeScenario(cmd, slices.Concat(paths, models), output, options)
		},
	}
	treeFlag(cmd, &options.Main)
	modelFlag(cmd, &models)
	cmd.Flags().StringVarP(&output, "output", "o", "", "write to `FILE` instead of standard output")
	completeFlag(cmd, "output", completeScenarioFiles)
	return cmd
}

func writeScenario(cmd *cobra.Command, paths []string, output string, options scaffold.Options) error {
	p, err := loadProject(cmd, paths, options.Target)
	if err != nil {
		return err
	}
	if options.Trees, err = relativeTo(output, paths); err != nil {
		return err
	}
	draft, err := scaffold.New(p, options)
	if err != nil {
		return err
	}
	if output == "" {
		_, err = cmd.OutOrStdout().Write(draft.Text)
	} else {
		err = writeNewFile(output, draft.Text)
	}
	switch {
	case err != nil:
		return err
	case draft.Fault != nil:
		return exitWith(exitFault, fmt.Errorf("%w\nno values that were tried avoid this fault, so the scenario needs an edit before it runs", draft.Fault))
	case output != "":
		cmd.PrintErrln(term.Safe(fmt.Sprintf("Wrote %s. Try it with: bt run --scenario %[1]s", output)))
	}
	return nil
}

func writeNewFile(name string, text []byte) error {
	if err := os.MkdirAll(filepath.Dir(name), 0o777); err != nil {
		return fmt.Errorf("cannot make the folder of %s: %w", name, errors.Unwrap(err))
	}
	return outfile.File{Name: name, Guard: func() error {
		return fmt.Errorf("%s is already there; name another file, or delete this one first", name)
	}}.WriteBytes(text)
}

// relativeTo spells paths as a scenario file names them. With no file, they are relative to the working directory.
func relativeTo(scenarioFile string, paths []string) (spelled []string, err error) {
	folder, err := filepath.Abs(filepath.Dir(scenarioFile))
	if err != nil {
		return nil, err
	}
	for _, path := range paths {
		if path, err = filepath.Abs(path); err != nil {
			return nil, err
		}
		if relative, err := filepath.Rel(folder, path); err == nil { // there is none to another Windows drive
			path = relative
		}
		spelled = append(spelled, filepath.ToSlash(path))
	}
	return spelled, nil
}
