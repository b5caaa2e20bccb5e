package main

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"github.com/ticktree/ticktree/internal/record"
	"github.com/ticktree/ticktree/internal/run/scenario"
	"github.com/ticktree/ticktree/internal/run/sim"
	"github.com/ticktree/ticktree/internal/show/timeline"
)

func runCommand() *cobra.Command {
	var (
		scenarioFile, format string
		options              sim.Options
	)
	cmd := &cobra.Command{
		Use:   "run [TREE.xml...]",
		Short: "Run a tree with mocks for its leaves, on a virtual clock",
		Long: `Run a tree with no robot and no Go code, and show what each node did in each tick:
as a timeline, or with --format json as a trace for 'bt why' or 'bt view'.

` + treesHelp + `
If there is none, the scenario names the tree.

Built-in and Nav2 nodes are real. Every other leaf is a mock, which succeeds unless a
scenario says otherwise. A scenario is a YAML file:

  tree: patrol.xml
  blackboard: {battery: 80}
  leaves:
    IsSafe: [SUCCESS, SUCCESS, FAILURE]   # one result per call; the last repeats
    Move: {status: SUCCESS, after: 2s}    # RUNNING for two seconds
  at:
    2: {set: {battery: 10}}
  expect:
    3: {status: FAILURE, halted: [Move]}

It exits 1 if an expectation does not hold, 2 if a file cannot be loaded, and 3 on a fault.`,
		Example: `  bt run patrol.xml
  bt run patrol.xml --scenario low-battery.yaml
  bt run navigate.xml --target humble
  bt run --scenario low-battery.yaml
  bt run trees/ --tree Dock --ticks 50 --format json > dock.jsonl`,
		ValidArgsFunction: completeTreeFiles,
		RunE: func(cmd *cobra.Command, paths []string) error {
			if cmd.Flags().Changed("ticks") && options.Ticks < 1 {
				return usageError(cmd, errors.New("--ticks must be 1 or more"))
			}
			if cmd.Flags().Changed("limit") && (options.Limit <= 0 || options.Ticks > 0) {
				return usageError(cmd, errors.New("--limit takes a time above 0, such as 2m, and cannot go with --ticks"))
			}
			s, err := loadSimulation(cmd, paths, scenarioFile, options)
			if err != nil {
				return err
			}
			mismatches, err := printRun(cmd.OutOrStdout(), s, format)
			printNotes(cmd, "notice", s.Notices())
			return runVerdict(mismatches, err)
		},
	}
	scenarioFlag(cmd, &scenarioFile)
	treeFlag(cmd, &options.Main)
	numberFlag(cmd, &options.Ticks, "ticks", 0, "run exactly `N` ticks, whatever the scenario says (default: until the tree finishes, at most 1000)")
	cmd.Flags().DurationVar(&options.Limit, "limit", 0, "run until the tree finishes, but at most this `TIME`, such as 2m, in place of 1000 ticks")
	completeNothing(cmd, "limit", "ticks")
	formatFlag(cmd, &format, "text", "json")
	return cmd
}

// loadScenario loads a scenario, if there is one, and returns it with the trees in paths or else those that it names.
func loadScenario(cmd *cobra.Command, paths []string, scenarioFile string) (*scenario.Scenario, []string, error) {
	for _, path := range paths {
		if hasExtension(path, ".yaml", ".yml") {
			return nil, nil, usageError(cmd, fmt.Errorf("%s looks like a scenario; give it as --scenario %[1]s", path))
		}
	}
	sc := new(scenario.Scenario)
	name, err := caseOf(cmd)
	if err != nil {
		return nil, nil, err
	}
	if scenarioFile != "" {
		if sc, err = scenario.Load(scenarioFile); err != nil {
			return nil, nil, err
		}
		if sc, err = sc.Pick(name); err != nil {
			return nil, nil, err
		}
	}
	sc.Target = cmp.Or(targetOf(cmd), sc.Target)
	if len(paths) == 0 {
		if len(sc.Trees) == 0 {
			return nil, nil, usageError(cmd, errors.New("no tree: name a tree file, or give a --scenario that has a tree field"))
		}
		if paths, err = sc.TreePaths(); err != nil {
			return nil, nil, err
		}
	}
	return sc, paths, nil
}

func loadSimulation(cmd *cobra.Command, paths []string, scenarioFile string, options sim.Options) (*sim.Simulation, error) {
	sc, paths, err := loadScenario(cmd, paths, scenarioFile)
	if err != nil {
		return nil, err
	}
	p, err := loadProject(cmd, paths, sc.Target)
	if err != nil {
		return nil, err
	}
	s, err := sim.New(p, sc, options)
	if err != nil {
		return nil, err
	}
	printNotes(cmd, "notice", s.Notices())
	return s, nil
}

func printRun(w io.Writer, s *sim.Simulation, format string) ([]sim.Mismatch, error) {
	out := bufio.NewWriter(w)
	if format == "text" {
		printer := timeline.New(out, s.Header(), timeline.OptionsFor(w))
		mismatches, err := s.Run(printer.Add)
		return mismatches, errors.Join(err, cmp.Or(printer.Close(), out.Flush()))
	}
	if err := s.Header().Write(out); err != nil {
		return nil, err
	}
	mismatches, err := s.Run(func(t record.Tick) error { return t.Write(out) })
	return mismatches, errors.Join(err, out.Flush())
}

// runVerdict reports the mismatches, and then the error that ended the run, which decides the exit code.
func runVerdict(mismatches []sim.Mismatch, err error) error {
	var all []error
	for _, m := range mismatches {
		all = append(all, m)
	}
	report := errors.Join(append(all, err)...)
	if _, faulted := errors.AsType[*sim.Fault](err); faulted {
		return exitWith(exitFault, report)
	}
	if err == nil && report != nil {
		return exitWith(exitNotHeld, report)
	}
	return report
}
