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

type runFlags struct {
	scenario, format, worst string
	seed, runs              int
	options                 sim.Options
}

func runCommand() *cobra.Command {
	var flags runFlags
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
    Grasp: {fails: 10%, after: 1s..3s}    # drawn by chance; see --seed and --runs
  at:
    2: {set: {battery: 10}}
  expect:
    3: {status: FAILURE, halted: [Move]}
  checks:
    - always: {started: Move, with: {speed: 0.5}}
    - {count: {failed: IsSafe}, at_most: 1}

'bt scenario' writes a first one for a tree.

It exits 1 if an expectation does not hold, 2 if a file cannot be loaded, and 3 on a fault.`,
		Example: `  bt run patrol.xml
  bt run patrol.xml --scenario low-battery.yaml
  bt run navigate.xml --target humble
  bt run --scenario low-battery.yaml
  bt run --scenario fetch.yaml --runs 10000 --seed 1 --worst worst.yaml
  bt run trees/ --tree Dock --ticks 50 --format json > dock.jsonl`,
		ValidArgsFunction: completeTreeFiles,
		RunE:              flags.run,
	}
	scenarioFlag(cmd, &flags.scenario)
	treeFlag(cmd, &flags.options.Main)
	numberFlag(cmd, &flags.options.Ticks, "ticks", 0, "run exactly `N` ticks, whatever the scenario says (default: until the tree finishes, at most 1000)")
	numberFlag(cmd, &flags.seed, "seed", 0, "the number `S` that decides what the mocks draw (default: the scenario's seed, or 0)")
	numberFlag(cmd, &flags.runs, "runs", 0, "make `N` runs, and show how often they fail and how long they take")
	cmd.Flags().StringVar(&flags.worst, "worst", "", "with --runs, save the worst run as a scenario `FILE`")
	cmd.Flags().DurationVar(&flags.options.Limit, "limit", 0, "run until the tree finishes, but at most this `TIME`, such as 2m, in place of 1000 ticks")
	completeNothing(cmd, "limit", "ticks", "seed", "runs")
	completeFlag(cmd, "worst", completeScenarioFiles)
	formatFlag(cmd, &flags.format, "text", "json")
	return cmd
}

func (flags *runFlags) check(given func(name string) bool) error {
	switch {
	case given("ticks") && flags.options.Ticks < 1:
		return errors.New("--ticks must be 1 or more")
	case given("limit") && (flags.options.Limit <= 0 || flags.options.Ticks > 0):
		return errors.New("--limit takes a time above 0, such as 2m, and cannot go with --ticks")
	case given("runs") && flags.runs < 1:
		return errors.New("--runs must be 1 or more")
	case flags.seed < 0:
		return errors.New("--seed must be 0 or more")
	case given("worst") && !given("runs"):
		return errors.New("--worst needs --runs")
	}
	return nil
}

func (flags *runFlags) run(cmd *cobra.Command, paths []string) error {
	if err := flags.check(cmd.Flags().Changed); err != nil {
		return usageError(cmd, err)
	}
	sc, paths, err := loadScenario(cmd, paths, flags.scenario)
	if err != nil {
		return err
	}
	if cmd.Flags().Changed("seed") {
		sc.Seed = flags.seed
	}
	p, err := loadProject(cmd, paths, sc.Target)
	if err != nil {
		return err
	}
	if flags.runs > 0 {
		return flags.runMany(cmd, p, sc, paths)
	}
	s, err := sim.New(p, sc, flags.options)
	if err != nil {
		return err
	}
	printNotes(cmd, "notice", s.Notices())
	mismatches, err := printRun(cmd.OutOrStdout(), s, flags.format)
	printNotes(cmd, "notice", s.Notices())
	return runVerdict(mismatches, err)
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
