package main

import (
	"fmt"
	"runtime/debug"

	"github.com/spf13/cobra"
)

func rootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:   "bt",
		Short: "Run and draw behavior trees",
		Long: `bt works on behavior trees in BehaviorTree.CPP's XML, with no robot and no Go code.

Exit codes: 0 done (a tree's FAILURE is a result, not an error), 1 an expectation
did not hold, 2 wrong usage or an input that cannot be loaded, 3 a fault in a tick.`,
		Example: `  bt draw patrol.xml
  bt run patrol.xml
  bt run --scenario low-battery.yaml`,
		Version:       version(),
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.SetFlagErrorFunc(usageError)
	root.AddCommand(runCommand())
	root.AddCommand(testCommand())
	root.AddCommand(drawCommand())
	root.AddCommand(fmtCommand())
	root.AddCommand(checkCommand())
	root.AddCommand(whyCommand())
	root.AddCommand(exportCommand())
	root.AddCommand(verifyCommand())
	root.AddCommand(statsCommand())
	root.AddCommand(replayCommand())
	root.AddCommand(viewCommand())
	return root
}

// version is what the Go toolchain stamped: a tag, a commit, or "(devel)".
func version() string {
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		return info.Main.Version
	}
	return "(devel)"
}

// usageError points to the help, which is too long to print after every slip.
func usageError(cmd *cobra.Command, err error) error {
	return fmt.Errorf("%w\nRun '%s --help' for usage", err, cmd.CommandPath())
}
