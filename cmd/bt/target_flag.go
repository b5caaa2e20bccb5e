package main

import (
	"strings"

	"github.com/spf13/cobra"

	"github.com/ticktree/ticktree/internal/load/settings"
	"github.com/ticktree/ticktree/internal/tree/spec"
)

// targetFlag adds --target, which targetOf reads.
func targetFlag(cmd *cobra.Command) {
	cmd.Flags().Var(new(targetValue), "target", "the `RELEASE` that the robot runs: "+strings.Join(spec.TargetNames(), ", "))
	completeFlag(cmd, "target", cobra.FixedCompletions(spec.TargetNames(), cobra.ShellCompDirectiveNoFileComp))
}

func targetOf(cmd *cobra.Command) spec.Target {
	return cmd.Flags().Lookup("target").Value.(*targetValue).Target
}

// targetAt is for what is no tree, and may lie anywhere. The flag beats the project file of a path, and that the working directory's.
func targetAt(cmd *cobra.Command, path string) (spec.Target, error) {
	if target := targetOf(cmd); target != spec.NoTarget {
		return target, nil
	}
	s, err := settings.Find(path)
	if s.File == "" {
		s, err = settings.Find(".")
	}
	return s.Target, err
}

type targetValue struct{ spec.Target }

func (*targetValue) Type() string { return "string" }

func (v *targetValue) Set(name string) (err error) {
	v.Target, err = spec.ParseTarget(name)
	return err
}
