package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"

	"github.com/ticktree/ticktree/internal/record/moment"
	"github.com/ticktree/ticktree/internal/record/recording"
	"github.com/ticktree/ticktree/internal/run/scaffold"
	"github.com/ticktree/ticktree/internal/text/outfile"
	"github.com/ticktree/ticktree/internal/text/term"
)

func scenarioCommand() *cobra.Command {
	var (
		output  string
		models  []string
		options scaffold.Options
		within  moment.Range
	)
	cmd := &cobra.Command{
		Use:   "scenario [TRACE] TREE.xml...",
		Short: "Write a first scenario for a tree, or one that repeats a recording",
		Long: `Write a scenario that runs a tree at once: a value for each entry that is read, a line for
each mock, the outputs that later nodes need, and stand-ins for unknown controls. The
values are guesses from how the tree and its models use each entry.

Given a trace, a log or a bag, write a scenario that repeats what its leaves did, with
checks of what happened. It may begin in the middle of a run. The trees that follow it
are those that the scenario names.

` + treesHelp + `
A file that is already there is never replaced.

It exits 3 if it finds no values with which the tree runs without a fault. The scenario
is written all the same. It exits 1 if the scenario does not repeat the whole range of a
recording, and says where.`,
		Example: `  bt scenario patrol.xml
  bt scenario trees/ --tree Dock --model nodes.xml -o tests/dock.yaml
  bt scenario run.btlog patrol.xml --from 14:03:20 --to 14:04 -o tests/stuck.yaml`,
		ValidArgsFunction: completeRecordingsAndTrees,
		RunE: func(cmd *cobra.Command, paths []string) error {
			if len(paths) == 0 {
				return usageError(cmd, errors.New("name a tree file, or a recording"))
			}
			if recording.Is(paths[0]) {
				return writeIncident(cmd, paths[0], paths[1:], models, output, options.Main, within)
			}
			for _, name := range []string{"from", "to", "run", "edition", "xml", "topic"} {
				if cmd.Flags().Changed(name) {
					return usageError(cmd, fmt.Errorf("--%s is for a recording, which must come before the trees", name))
				}
			}
			options.Target = targetOf(cmd)
			return writeScenario(cmd, slices.Concat(paths, models), output, options)
		},
	}
	treeFlag(cmd, &options.Main)
	modelFlag(cmd, &models)
	recordingFlags(cmd)
	rangeFlags(cmd, &within)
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
	switch err := saveScenario(cmd, output, draft.Text); {
	case err != nil:
		return err
	case draft.Fault != nil:
		return exitWith(exitFault, fmt.Errorf("%w\nno values that were tried avoid this fault, so the scenario needs an edit before it runs", draft.Fault))
	case output != "":
		cmd.PrintErrln(term.Safe(fmt.Sprintf("Wrote %s. Try it with: bt run --scenario %[1]s", output)))
	}
	return nil
}

// saveScenario prints the text if there is no name.
func saveScenario(cmd *cobra.Command, name string, text []byte) error {
	if name == "" {
		_, err := cmd.OutOrStdout().Write(text)
		return err
	}
	return writeNewFile(name, text)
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
