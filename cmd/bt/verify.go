package main

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"os/signal"
	"path/filepath"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/ticktree/ticktree/internal/run/scenario"
	"github.com/ticktree/ticktree/internal/run/verify"
	"github.com/ticktree/ticktree/internal/show/timeline"
	"github.com/ticktree/ticktree/internal/text/source"
	"github.com/ticktree/ticktree/internal/text/term"
)

type verifyFlags struct {
	never, always, reachable, when, then []string
	within                               []int
	scenario, counterexample             string
	models                               []string
	mebibytes                            int
	options                              verify.Options
}

func verifyCommand() *cobra.Command {
	var f verifyFlags
	cmd := &cobra.Command{
		Use:   "verify [TREE.xml...]",
		Short: "Prove a property over all runs of a tree, or show a run that breaks it",
		Long: `Try every run of a tree on the real engine.

A property is a script expression, checked after each tick, over root entries and
running, started, halted, ticked, succeeded, failed and holds of a node. With no
property, it looks for nodes that can never be ticked, faults that can be reached,
and states from which the root can never finish. Properties may be repeated.

A scenario pins mocks, and may list properties and the values of entries. A model says
which mocks are conditions, and so are never RUNNING.

` + treesHelp + `
If there is none, the scenario names the tree.

A counterexample replaces an earlier one unless that has been edited, and never a tree,
a recording or another scenario.

It exits 0 if all holds, 1 if a property is violated or something is found, 3 if a
fault stands in the way of a proof, and 4 if the budget ran out or Ctrl-C came first.`,
		Example: `  bt verify guard.xml --never 'running(Move) && !holds(IsSafe)' --counterexample bad.yaml
  bt verify guard.xml --when '!holds(IsSafe)' --then '!running(Move)' --within 2
  bt verify navigate.xml --model nav2_tree_nodes.xml
  bt verify --scenario safety.yaml`,
		ValidArgsFunction: completeTreeFiles,
		RunE:              f.run,
	}
	flags := cmd.Flags()
	flags.StringArrayVar(&f.never, "never", nil, "an `EXPRESSION` that is false after every tick")
	flags.StringArrayVar(&f.always, "always", nil, "an `EXPRESSION` that is true after every tick")
	flags.StringArrayVar(&f.reachable, "reachable", nil, "an `EXPRESSION` that is true after some tick of some run")
	flags.StringArrayVar(&f.when, "when", nil, "an `EXPRESSION` that --then must follow")
	flags.StringArrayVar(&f.then, "then", nil, "the `EXPRESSION` that must follow --when")
	flags.IntSliceVar(&f.within, "within", nil, "--then must come at most `N` ticks after --when; 0 is the same tick")
	scenarioFlag(cmd, &f.scenario)
	modelFlag(cmd, &f.models)
	flags.StringVar(&f.counterexample, "counterexample", "", "write the first run that is shown to `FILE`, as a scenario")
	numberFlag(cmd, &f.options.MaxStates, "max-states", verify.DefaultStates, "give up after `N` states")
	numberFlag(cmd, &f.mebibytes, "max-memory", verify.DefaultMemory>>20, "give up when the search's tables pass `N` MiB")
	treeFlag(cmd, &f.options.Main)
	completeFlag(cmd, "counterexample", completeScenarioFiles)
	completeNothing(cmd, "never", "always", "reachable", "when", "then", "within", "max-states", "max-memory")
	return cmd
}

func (f *verifyFlags) properties() (all []scenario.Property, err error) {
	text := func(flag, expression string) scenario.Text {
		return scenario.Text{Text: expression, Pos: source.Place("--"+flag, 0, 0)}
	}
	add := func(kind scenario.PropertyKind, tests []string) {
		for _, test := range tests {
			all = append(all, scenario.Property{Kind: kind, Test: text(string(kind), test)})
		}
	}
	switch {
	case len(f.then) != len(f.when) || len(f.within) != len(f.when):
		return nil, errors.New("each --when needs a --then and a --within")
	case slices.ContainsFunc(f.within, func(n int) bool { return n < 0 }):
		return nil, errors.New("--within must be 0 or more")
	case f.options.MaxStates < 1 || f.mebibytes < 1:
		return nil, errors.New("--max-states and --max-memory must be 1 or more")
	}
	add(scenario.When, f.when)
	for i := range all {
		all[i].Then, all[i].Within = text("then", f.then[i]), f.within[i]
	}
	add(scenario.Never, f.never)
	add(scenario.Always, f.always)
	add(scenario.Reachable, f.reachable)
	return all, nil
}

func (f *verifyFlags) run(cmd *cobra.Command, paths []string) error {
	properties, err := f.properties()
	if err != nil {
		return usageError(cmd, err)
	}
	sc, paths, err := loadScenario(cmd, paths, f.scenario)
	if err != nil {
		return err
	}
	paths = slices.Concat(paths, f.models) // a replay needs the models too, for their defaults
	p, err := loadProject(cmd, paths, sc.Target)
	if err != nil {
		return err
	}
	if input := sameFile(f.counterexample, append(p.Files, f.scenario)); input != "" {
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
	unwritten := f.writeCounterexample(cmd, results, paths) // first, since a reader such as head may end the program
	for i, result := range results {
		if err := printResult(cmd.OutOrStdout(), result, i == 0); err != nil {
			return err
		}
	}
	if unwritten != nil {
		return unwritten
	}
	return verifyVerdict(results)
}

// searchProgress rewrites one line on a terminal, and elsewhere adds a line now and then.
func searchProgress(w io.Writer) (show func(verify.Stats), erase func()) {
	every, begin, end := 10*time.Second, "", "\n"
	if term.IsTerminal(w) {
		every, begin, end = 250*time.Millisecond, "\r\x1b[K", ""
	}
	last, shown := time.Now(), false
	return func(s verify.Stats) {
			if time.Since(last) >= every {
				_, _ = fmt.Fprintf(w, "%ssearching: %d states, depth %d, %d MiB%s", begin, s.States, s.Depth, s.Memory>>20, end)
				last, shown = time.Now(), true
			}
		}, func() {
			if shown {
				_, _ = io.WriteString(w, begin)
			}
		}
}

func printResult(w io.Writer, result *verify.Result, first bool) error {
	out := bufio.NewWriter(w) // it keeps an error for Flush
	line := func(indent, text string) { _, _ = fmt.Fprintln(out, indent+term.Safe(text)) }
	if !first {
		line("", "")
	}
	line("", result.Headline())
	for _, finding := range result.Findings() {
		if finding.Text != "" {
			line("\n", finding.Text)
		}
		if finding.Run == nil {
			continue
		}
		header, ticks, err := finding.Run.Replay()
		if err != nil {
			return err
		}
		line("", "")
		printer := timeline.New(out, header, timeline.OptionsFor(w))
		for _, tick := range ticks {
			_ = printer.Add(tick)
		}
		_ = printer.Close()
		for _, fact := range finding.Run.FactLines() {
			line("", fact)
		}
	}
	line("\n", "Assumed:")
	for _, assumption := range result.Assumptions {
		line("- ", assumption+".")
	}
	return out.Flush()
}

func (f *verifyFlags) writeCounterexample(cmd *cobra.Command, results []*verify.Result, trees []string) error {
	if f.counterexample == "" {
		return nil
	}
	// A run that breaks a property comes before one that only shows something reachable.
	results = slices.Clone(results)
	slices.SortStableFunc(results, func(a, b *verify.Result) int { return min(int(b.Verdict), 1) - min(int(a.Verdict), 1) })
	for _, result := range results {
		for _, finding := range result.Findings() {
			if finding.Run != nil {
				return writeRun(f.counterexample, result.Headline(), *finding.Run.Scenario, trees)
			}
		}
	}
	printNotes(cmd, "notice", []*source.Error{source.Errorf(source.Pos{}, "there is no run to show, so %s was not written", f.counterexample)})
	return nil
}

func writeRun(path, title string, sc scenario.Scenario, trees []string) error {
	folder, err := filepath.Abs(filepath.Dir(path))
	if err != nil {
		return err
	}
	for _, tree := range trees {
		if tree, err = filepath.Abs(tree); err != nil {
			return err
		}
		if relative, err := filepath.Rel(folder, tree); err == nil { // there is none to another Windows drive
			tree = relative
		}
		sc.Trees = append(sc.Trees, scenario.Text{Text: filepath.ToSlash(tree)})
	}
	file := bytes.NewBufferString("# " + term.Safe(title) + "\n")
	if err := sc.Write(file); err != nil {
		return err
	}
	return writeCounterexampleFile(path, file.Bytes())
}

// verifyVerdict exits by the most definite bad news.
func verifyVerdict(results []*verify.Result) error {
	for _, bad := range []struct {
		verdict verify.Verdict
		code    int
		message string
	}{
		{verify.Violated, exitNotHeld, "the tree did not pass"},
		{verify.Faults, exitFault, "a fault can be reached; a scenario can give entries their values"},
		{verify.Unknown, exitUnknown, "no answer; pin more leaves, or raise --max-states or --max-memory"},
	} {
		if slices.ContainsFunc(results, func(r *verify.Result) bool { return r.Verdict == bad.verdict }) {
			return exitWith(bad.code, errors.New(bad.message))
		}
	}
	return nil
}
