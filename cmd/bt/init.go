package main

import (
	"fmt"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/ticktree/ticktree/internal/load/settings"
	"github.com/ticktree/ticktree/internal/study/starter"
	"github.com/ticktree/ticktree/internal/text/outfile"
	"github.com/ticktree/ticktree/internal/text/plural"
	"github.com/ticktree/ticktree/internal/text/term"
	"github.com/ticktree/ticktree/internal/tree/spec"
)

func initCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "init [FOLDER]",
		Short: "Write a project file, ticktree.yaml, from what a folder holds",
		Long: `Write ticktree.yaml into a folder, by default this one. Every command then takes the
target, the models and the rest from it, for the trees in and below that folder.

What the files do not show is left as a comment for you to fill in.
A project file that is already there is never replaced.`,
		Example: `  bt init
  bt init src/my_robot --target humble`,
		Args: func(cmd *cobra.Command, args []string) error {
			if len(args) > 1 {
				return usageError(cmd, fmt.Errorf("name one folder, and not %d", len(args)))
			}
			return nil
		},
		ValidArgsFunction: cobra.FixedCompletions(nil, cobra.ShellCompDirectiveFilterDirs),
		RunE: func(cmd *cobra.Command, args []string) error {
			return initFolder(cmd, append(args, ".")[0])
		},
	}
}

func initFolder(cmd *cobra.Command, folder string) error {
	if info, err := os.Stat(folder); err != nil || !info.IsDir() {
		return usageError(cmd, fmt.Errorf("%s is no folder", folder))
	}
	existing, _ := settings.Find(folder)
	if existing.File != "" && sameFile(folder, []string{filepath.Dir(existing.File)}) != "" {
		return fmt.Errorf("%s is already there; edit it, or delete it first", existing.File)
	}
	distro, _ := spec.ParseTarget(os.Getenv("ROS_DISTRO")) // any other release is no help
	draft, err := starter.New(folder, targetOf(cmd), distro)
	if err != nil {
		return err
	}
	if err := (outfile.File{Name: draft.Name}).WriteBytes(draft.Text()); err != nil {
		return err
	}
	report := fmt.Sprintf("Wrote %s for %s.", draft.Name, plural.Count(draft.TreeFiles, "tree file"))
	if existing.File != "" {
		report += fmt.Sprintf(" For those, it takes the place of %s.", existing.File)
	}
	if len(draft.Open) > 0 {
		report += fmt.Sprintf(" Look at what it says of %s.", plural.List(draft.Open))
	}
	_, err = fmt.Fprintln(cmd.OutOrStdout(), term.Safe(report+" Then run: bt check "+folder))
	return err
}
