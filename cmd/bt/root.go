package main

import "github.com/spf13/cobra"

func rootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:   "bt",
		Short: "Check, run, test and debug behavior trees",
		Long: `bt checks, runs, tests and debugs behavior trees in BehaviorTree.CPP's XML,
with no robot and no Go code.

Exit codes:
  0  done (a tree's FAILURE is a result, not an error)
  1  an expectation, a check or a property did not hold, or a replay or a diff differs
  2  wrong usage, or an input that cannot be loaded
  3  a fault in a tick
  4  a proof ran out of budget`,
		Example: `  bt check trees/
  bt draw patrol.xml
  bt run patrol.xml --scenario low-battery.yaml
  bt test tests/
  bt run --scenario low-battery.yaml --format json > run.jsonl
  bt why run.jsonl Dock`,
		Version:       version(),
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.Flags().Bool("version", false, "print the version") // cobra's own would also take -v
	root.SetFlagErrorFunc(flagError)
	group := func(title string, commands ...*cobra.Command) {
		root.AddGroup(&cobra.Group{ID: title, Title: title})
		for _, cmd := range commands {
			cmd.GroupID = title
			cmd.PreRunE = refuseRecordings
			targetFlag(cmd)
			root.AddCommand(cmd)
		}
	}
	group("Read trees:", initCommand(), checkCommand(), drawCommand(), fmtCommand(), lspCommand())
	group("Try trees:", scenarioCommand(), runCommand(), testCommand(), verifyCommand(), diffCommand(), viewCommand())
	group("Study a recorded run:", runsCommand(), whyCommand(), statsCommand(), replayCommand(), exportCommand())
	return root
}
