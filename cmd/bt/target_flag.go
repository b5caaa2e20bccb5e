package main

import (
	"strings"

	"github.com/spf13/cobra"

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

type targetValue struct{ spec.Target }

func (*targetValue) Type() string { return "string" }

func (v *targetValue) Set(name string) (err error) {
	v.Target, err = spec.ParseTarget(name)
	return err
}
