package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"os/signal"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"github.com/ticktree/ticktree/internal/run/diff"
	"github.com/ticktree/ticktree/internal/run/verify"
	"github.com/ticktree/ticktree/internal/text/source"
	"github.com/ticktree/ticktree/internal/text/term"
)

type diffFlags struct {
	scenario, counterexample, format, main string
	models                                 []string
	mebibytes                              int
	maxTime                                time.Duration
	options                                verify.Options
}

// A comparison is one main tree's.
type comparison struct {
	diff.Match
	*diff.Result
}

func diffCommand() *cobra.Command {
	var f diffFlags
	cmd := &cobra.Command{
		Use:   "diff [OLD] [NEW] [-- PATH...]",
		Short: "Show how a tree was changed, and whether it still does the same",
		Long: `List the edits between two editions of a tree, and compare them in all runs.

They are the same if the leaves get the same calls with the same inputs, and the root
gives the same results and entries. If not, it shows a shortest run that differs.

OLD and NEW are files, folders, .btproj files or git revisions. A revision is REV:PATH,
as git spells it, or REV with the paths after --, which default to the working
directory. As in git, OLD defaults to HEAD and NEW to the work tree, and A...B compares
B with the last commit that it shares with A. Of a folder, every main tree is compared.

A scenario pins mocks, and may give entries their values, as for bt verify.

It exits 0 if all is the same, 1 if a tree differs or was added or removed, 2 if one
cannot be run, and 4 if there is no answer, as when the budget ran out.`,
		Example: `  bt diff old.xml new.xml --counterexample differs.yaml
  bt diff main
  bt diff HEAD~1:trees/patrol.xml trees/patrol.xml
  bt diff origin/main...HEAD --format markdown -- trees`,
		ValidArgsFunction: completeTreeFiles,
		RunE:              f.run,
	}
	scenarioFlag(cmd, &f.scenario)
	modelFlag(cmd, &f.models)
	cmd.Flags().StringVar(&f.counterexample, "counterexample", "", "write the first run that differs to `FILE`, as a scenario")
	numberFlag(cmd, &f.options.MaxStates, "max-states", verify.DefaultStates, "give up after `N` states")
	numberFlag(cmd, &f.mebibytes, "max-memory", verify.DefaultMemory>>20, "give up when the search's tables pass `N` MiB")
	cmd.Flags().DurationVar(&f.maxTime, "max-time", 2*time.Minute, "give up on a tree after this `TIME`")
	treeFlag(cmd, &f.main)
	formatFlag(cmd, &f.format, "text", "markdown", "json")
	completeFlag(cmd, "counterexample", completeScenarioFiles)
	completeNothing(cmd, "max-states", "max-memory", "max-time")
	return cmd
}

func (f *diffFlags) run(cmd *cobra.Command, args []string) error {
	if f.options.MaxStates < 1 || f.mebibytes < 1 {
		return usageError(cmd, errors.New("--max-states and --max-memory must be 1 or more"))
	}
	if f.maxTime <= 0 {
		return usageError(cmd, errors.New("--max-time takes a time above 0, such as 10m"))
	}
	f.options.MaxMemory = min(int64(f.mebibytes), math.MaxInt64>>20) << 20
	ctx, stop := signal.NotifyContext(cmd.Context(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	cmd.SetContext(ctx)
	e := &editions{cmd: cmd}
	defer e.remove()
	err := f.compare(cmd, e, args)
	if _, hasCode := errors.AsType[*exitError](err); err != nil && !hasCode {
		return errors.New(e.rename(err.Error()))
	}
	return err
}

func (f *diffFlags) compare(cmd *cobra.Command, e *editions, args []string) error {
	sc, _, err := loadScenario(cmd, append([]string{"."}, args...), f.scenario) // which refuses a scenario among the arguments
	if err != nil {
		return err
	}
	sources, err := e.open(args, f.models)
	if err != nil {
		return err
	}
	matches, err := diff.Matches(sources, cmp.Or(f.main, sc.Main.Text), sc.Target)
	if err != nil {
		return err
	}
	if err := f.checkCounterexample(cmd, matches); err != nil {
		return err
	}
	var all []comparison
	var notices []*source.Error
	for _, m := range matches {
		var erase func()
		f.options.Progress, erase = searchProgress(cmd.ErrOrStderr())
		ctx, cancel := context.WithTimeout(cmd.Context(), f.maxTime)
		result := m.Compare(ctx, sc, f.options)
		cancel()
		if erase(); result.Verdict == diff.Invalid && len(matches) == 1 {
			return result.Err
		}
		all, notices = append(all, comparison{m, result}), append(notices, result.Notices...)
	}
	e.printNotes("warning", warningsOf(matches))
	e.printNotes("notice", notices)
	unwritten := f.writeCounterexample(cmd, e, all) // first, since a reader such as head may end the program
	e.remove()
	show := map[string]func(*diffPrinter, []comparison) error{"text": (*diffPrinter).text, "markdown": (*diffPrinter).markdown, "json": (*diffPrinter).json}
	return cmp.Or(show[f.format](&diffPrinter{out: cmd.OutOrStdout(), rename: e.rename}, all), unwritten, diffVerdict(all))
}

// warningsOf returns those of the new edition, since it is too late to mend the old.
func warningsOf(matches []diff.Match) (warnings []*source.Error) {
	for _, m := range matches {
		if p := m.Trees[1].Project; p != nil {
			warnings = append(warnings, p.Warnings...)
		}
	}
	return warnings
}

func (f *diffFlags) checkCounterexample(cmd *cobra.Command, matches []diff.Match) error {
	if f.counterexample == "" {
		return nil
	}
	inputs := []string{f.scenario}
	for _, m := range matches {
		for _, tree := range m.Trees {
			if tree.Project != nil {
				inputs = append(inputs, tree.Project.Files...)
			}
		}
	}
	if input := sameFile(f.counterexample, inputs); input != "" {
		return usageError(cmd, fmt.Errorf("--counterexample would overwrite %s", input))
	}
	return checkCounterexampleFile(f.counterexample)
}

func (f *diffFlags) writeCounterexample(cmd *cobra.Command, e *editions, all []comparison) error {
	if f.counterexample == "" {
		return nil
	}
	i := slices.IndexFunc(all, func(c comparison) bool { return c.Run != nil })
	if i < 0 {
		cmd.PrintErrf("notice: there is no run to show, so %s was not written\n", term.Safe(f.counterexample))
		return nil
	}
	c := all[i]
	write := func(name string, side int) error {
		return writeRun(name, e.rename(c.Headline()), *c.Run.Scenarios[side], e.onDisk(c.Trees[side].Paths))
	}
	if c.Run.Scenarios[0] != c.Run.Scenarios[1] {
		extension := filepath.Ext(f.counterexample)
		forOld := strings.TrimSuffix(f.counterexample, extension) + ".old" + extension
		if err := write(forOld, 0); err != nil {
			return err
		}
		cmd.PrintErrf("notice: the run tells apart nodes that have no key in both trees, so %s is for the old tree\n", term.Safe(forOld))
	}
	return write(f.counterexample, 1)
}

// diffVerdict exits by the most definite bad news.
func diffVerdict(all []comparison) error {
	has := func(verdicts ...diff.Verdict) bool {
		return slices.ContainsFunc(all, func(c comparison) bool { return slices.Contains(verdicts, c.Verdict) })
	}
	switch {
	case has(diff.Invalid):
		return exitWith(exitBadInput, errors.New("some trees could not be compared"))
	case has(diff.Differs, diff.Added, diff.Removed):
		return exitWith(exitNotHeld, errReported)
	case slices.ContainsFunc(all, func(c comparison) bool { return c.Stopped != "" }):
		return exitWith(exitUnknown, errors.New("no answer; pin leaves and give entries their values in a scenario, or raise --max-time, --max-states or --max-memory"))
	case has(diff.Unknown):
		return exitWith(exitUnknown, errors.New("no answer; a scenario can list the values of entries, or pin the leaves that write them"))
	}
	return nil
}
