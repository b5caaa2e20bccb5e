package main

import (
	"errors"
	"fmt"
	"math"
	"os"
	"os/signal"
	"slices"

	"github.com/spf13/cobra"

	"github.com/ticktree/ticktree/internal/run/scenario"
	"github.com/ticktree/ticktree/internal/run/verify"
)

type verifyFlags struct {
	claims                           claimFlags
	scenario, counterexample, format string
	models                           []string
	mebibytes                        int
	options                          verify.Options
}

func verifyCommand() *cobra.Command {
	var f verifyFlags
	cmd := &cobra.Command{
		Use:   "verify [TREE.xml...]",
		Short: "Prove a property over all runs of a tree, or show a run that breaks it",
		Long: `Try every run of a tree on the real engine.

A property is a script expression, checked after each tick, over root entries and
running, started, halted, ticked, succeeded, failed and holds of a node; previous(P)
is whether P was true a tick before. With no property, it looks for nodes that can
never be ticked, faults that can be reached, and states from which the root can never
finish. Properties and assumptions may be repeated.

A scenario pins mocks, and may list properties and the values of entries. A model says
which mocks are conditions, and so are never RUNNING, and which ports they write.

` + treesHelp + `
If there is none, the scenario names the tree.

A counterexample replaces an earlier one unless that has been edited, and never a tree,
a recording or another scenario.

It exits 0 if all holds, 1 if a property is violated or something is found, 3 if a
fault stands in the way of a proof, and 4 if there is no answer, as when the budget
ran out or Ctrl-C came first.`,
		Example: `  bt verify guard.xml --never 'running(Move) && !holds(IsSafe)' --counterexample bad.yaml
  bt verify guard.xml --when '!holds(IsSafe)' --then '!running(Move)' --within 2
  bt verify dock.xml --always-reachable 'succeeded(Dock)' --assume '!holds(Below20) || holds(Below80)'
  bt verify navigate.xml --model nav2_tree_nodes.xml
  bt verify --scenario safety.yaml`,
		ValidArgsFunction: completeTreeFiles,
		RunE:              f.run,
	}
	flags := cmd.Flags()
	f.claims.declare(cmd)
	scenarioFlag(cmd, &f.scenario)
	modelFlag(cmd, &f.models)
	flags.StringVar(&f.counterexample, "counterexample", "", "write the first run that is shown to `FILE`, as a scenario")
	numberFlag(cmd, &f.options.MaxStates, "max-states", verify.DefaultStates, "give up after `N` states")
	numberFlag(cmd, &f.mebibytes, "max-memory", verify.DefaultMemory>>20, "give up when the search's tables pass `N` MiB")
	treeFlag(cmd, &f.options.Main)
	formatFlag(cmd, &f.format, "text", "json")
	completeFlag(cmd, "counterexample", completeScenarioFiles)
	completeNothing(cmd, "max-states", "max-memory")
	return cmd
}

func (f *verifyFlags) run(cmd *cobra.Command, paths []string) error {
	properties, err := f.claims.properties()
	if err == nil && (f.options.MaxStates < 1 || f.mebibytes < 1) {
		err = errors.New("--max-states and --max-memory must be 1 or more")
	}
	if err != nil {
		return usageError(cmd, err)
	}
	sc, paths, err := loadScenario(cmd, paths, f.scenario)
	if err != nil {
		return err
	}
	sc.Assume = slices.Concat(sc.Assume, f.claims.assumptions())
	paths = slices.Concat(paths, f.models) // a replay needs the models too, for their defaults
	p, err := loadProject(cmd, paths, sc.Target)
	if err != nil {
		return err
	}
	sc.Target = p.Catalog.Target() // for the counterexample
	if input := sameFile(f.counterexample, slices.Concat(p.Files, sc.Bases, []string{f.scenario})); input != "" {
		return usageError(cmd, fmt.Errorf("--counterexample would overwrite %s", input))
	}
	if f.counterexample != "" {
		if err := checkCounterexampleFile(f.counterexample); err != nil {
			return err
		}
	}
	var questions []*scenario.Property
	for _, property := range slices.Concat(sc.Properties, properties) {
		questions = append(questions, &property)
	}
	if len(questions) == 0 {
		questions = append(questions, nil)
	}

	ctx, stop := signal.NotifyContext(cmd.Context(), os.Interrupt)
	defer stop()
	f.options.MaxMemory = min(int64(f.mebibytes), math.MaxInt64>>20) << 20
	var results []*verify.Result
	for _, question := range questions {
		var erase func()
		f.options.Progress, erase = searchProgress(cmd.ErrOrStderr())
		result, err := verify.Check(ctx, p, sc, question, f.options)
		if erase(); err != nil {
			return err
		}
		results = append(results, result)
	}
	printNotes(cmd, "notice", results[0].Notices)
	unwritten := f.writeCounterexample(cmd, results, paths) // first, since a reader such as head may end the program
	show := printResults
	if f.format == "json" {
		show = printResultsJSON
	}
	if err := show(cmd.OutOrStdout(), results); err != nil {
		return err
	}
	if unwritten != nil {
		return unwritten
	}
	return verifyVerdict(results)
}

// verifyVerdict exits by the most definite bad news.
func verifyVerdict(results []*verify.Result) error {
	cure := "a scenario can list the values of entries, or pin the leaves that write them"
	if slices.ContainsFunc(results, func(r *verify.Result) bool { return r.Stopped != "" }) {
		cure = "pin more leaves, or raise --max-states or --max-memory"
	} else if slices.ContainsFunc(results, func(r *verify.Result) bool { return r.LeftOwing }) {
		cure = "loosen the assumptions, so that every run can go on"
	}
	for _, bad := range []struct {
		verdict verify.Verdict
		code    int
		message string
	}{
		{verify.Violated, exitNotHeld, "the tree did not pass"},
		{verify.Faults, exitFault, "a fault can be reached; a scenario can give entries their values"},
		{verify.Unknown, exitUnknown, "no answer; " + cure},
	} {
		if slices.ContainsFunc(results, func(r *verify.Result) bool { return r.Verdict == bad.verdict }) {
			return exitWith(bad.code, errors.New(bad.message))
		}
	}
	return nil
}
