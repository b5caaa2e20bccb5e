// Package diff says whether two editions of a tree behave the same.
//
// Trees that are the same node for node, once subtrees are expanded and entries resolved, need no search (alike.go).
// Otherwise the prover ticks both in one world. A run that it finds is played on each tree as bt run would play it,
// and only a difference that shows there is reported (replay.go).
package diff

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/ticktree/ticktree/internal/engine/inside"
	"github.com/ticktree/ticktree/internal/load/project"
	"github.com/ticktree/ticktree/internal/run/scenario"
	"github.com/ticktree/ticktree/internal/run/sim"
	"github.com/ticktree/ticktree/internal/run/verify"
	"github.com/ticktree/ticktree/internal/study/edits"
	"github.com/ticktree/ticktree/internal/text/plural"
	"github.com/ticktree/ticktree/internal/text/source"
	"github.com/ticktree/ticktree/internal/tree/outline"
)

// A Tree is one edition of a main tree. Pairs of anything have the old edition first.
type Tree struct {
	Project *project.Project
	Main    string   // its ID, or "" if the project leaves no doubt
	Paths   []string // from which the project was loaded
}

// A Verdict is the answer for one main tree.
type Verdict string

// The verdicts.
const (
	Same    Verdict = "same"
	Differs Verdict = "differs"
	Unknown Verdict = "unknown"
	Added   Verdict = "added"
	Removed Verdict = "removed"
	Invalid Verdict = "invalid" // an edition cannot be loaded or run
)

// A Result is what is known of two editions.
type Result struct {
	Verdict Verdict
	Edits   []edits.Edit
	Notices []*source.Error
	Err     error // why it is Invalid

	verify.Stats          // zero if no search was needed
	Stopped      string   // why the search is incomplete
	Gaps         []string // what it could not cover
	Faults       bool     // some runs end in a fault in both
	Assumptions  []string
	Run          *Run // that differs
}

// An edition is a tree that is ready to run.
type edition struct {
	verify.Edition
	sim     *sim.Simulation
	outline *outline.Outline
}

const assumedOfNames = "To give a node a new name does not change what it does; a port that is not known to take text takes 1.0 for 1"

// Compare compares the editions of a tree. If ctx ends first, the result has what is known.
func (m *Match) Compare(ctx context.Context, sc *scenario.Scenario, o verify.Options) *Result {
	switch {
	case m.Err != nil:
		return &Result{Verdict: Invalid, Err: m.Err}
	case m.Trees[0].Project == nil:
		return &Result{Verdict: Added}
	case m.Trees[1].Project == nil:
		return &Result{Verdict: Removed}
	}
	given := sc
	sc, leftOut := forAllRuns(given)
	both, err := m.editions(sc, sim.Options{})
	if err != nil {
		return m.compareWithoutRunning(sc, err)
	}
	r := &Result{Verdict: Same, Edits: edits.Between(both[0].outline, both[1].outline)}
	if prover := newBranchProver(ctx, both, o); alike(both, prover) {
		if prover != nil {
			r.States, r.Assumptions = prover.states, prover.assumptions
		}
	} else {
		r.Notices = both[1].sim.TargetNotices()
		if r.Run = ownRun(both, given); r.Run != nil {
			r.Verdict, leftOut = Differs, []string{"This is the scenario's own run, so there may be a shorter one"}
		} else if r.Err = r.search(ctx, both, o); r.Err != nil {
			r.Verdict = Invalid
		}
		r.Assumptions = append(r.Assumptions, leftOut...)
	}
	r.Assumptions = append(r.Assumptions, assumedOfNames)
	return r
}

// compareWithoutRunning is for editions that cannot be run. If they only lack stand-ins, they may still be one program.
func (m *Match) compareWithoutRunning(sc *scenario.Scenario, whyNot error) *Result {
	both, err := m.editions(sc, sim.Options{AllowUnknownControls: true})
	if err != nil {
		return &Result{Verdict: Invalid, Err: whyNot}
	}
	changes := edits.Between(both[0].outline, both[1].outline)
	if !alike(both, nil) {
		return &Result{Verdict: Invalid, Edits: changes, Err: whyNot}
	}
	return &Result{Verdict: Same, Edits: changes, Assumptions: []string{assumedOfNames}}
}

func (m *Match) editions(sc *scenario.Scenario, o sim.Options) (both [2]*edition, err error) {
	for i, tree := range m.Trees {
		if both[i], err = newEdition(tree, *sc, o); err != nil {
			break
		}
	}
	return both, err
}

// forAllRuns returns what a comparison takes from a scenario, and says what else would have changed a run.
func forAllRuns(given *scenario.Scenario) (sc *scenario.Scenario, leftOut []string) {
	sc = &scenario.Scenario{
		File: given.File, Target: given.Target, Period: given.Period, Enums: given.Enums, StandIns: given.StandIns,
		Blackboard: given.Blackboard, Values: given.Values, Triggers: given.Triggers, Decisions: given.Decisions,
		Leaves: slices.DeleteFunc(slices.Clone(given.Leaves), func(leaf scenario.Leaf) bool {
			return slices.ContainsFunc(leaf.Results, func(r scenario.Result) bool { return r.HasChance() })
		}),
	}
	if len(sc.Leaves) < len(given.Leaves) {
		leftOut = append(leftOut, "Mocks that the scenario leaves to chance are not pinned")
	}
	if len(given.At) > 0 {
		leftOut = append(leftOut, "The scenario's at belongs to a single run, and is left out")
	}
	if len(given.Draws) > 0 {
		leftOut = append(leftOut, "The scenario's draws belong to a single run, and are left out")
	}
	if len(given.Assume) > 0 {
		leftOut = append(leftOut, "The scenario's assume is for properties, and is left out")
	}
	return sc, leftOut
}

func newEdition(tree Tree, sc scenario.Scenario, o sim.Options) (*edition, error) {
	sc.Main = scenario.Text{Text: tree.Main}
	s, err := sim.New(tree.Project, &sc, o)
	if err != nil {
		return nil, err
	}
	return &edition{verify.Edition{Project: tree.Project, Scenario: &sc}, s, inside.Outline(s.Instance().Tree())}, nil
}

// search tries the usual period, and then those at which a change to a timer would show. These take fewer ticks to
// show it, so all get a small budget before any gets the whole.
func (r *Result) search(ctx context.Context, both [2]*edition, o verify.Options) error {
	periods := []time.Duration{both[1].sim.Period()}
	if both[1].Scenario.Period == 0 {
		periods = append(periods, telltalePeriods(both, periods[0])...)
	}
	found := map[time.Duration]*verify.Comparison{}
	try := func(period time.Duration, o verify.Options) (err error) {
		if c := found[period]; r.Run == nil && (c == nil || c.Stopped != "") {
			found[period], r.Run, err = compareAt(ctx, both, period, o)
			if r.Run != nil {
				r.Verdict, r.Stats, r.Assumptions = Differs, found[period].Stats, found[period].Assumptions
			}
		}
		return err
	}
	const smallMemory = 2 << 20
	for i := 0; i < len(periods) && len(periods) > 1; i++ {
		small := o
		small.MaxMemory = min(cmp.Or(o.MaxMemory, smallMemory), smallMemory)
		if err := try(periods[i], small); err != nil {
			return err
		}
	}
	for _, period := range append(periods[1:], periods[0]) {
		if err := try(period, o); err != nil || r.Run != nil {
			return err
		}
	}
	for _, period := range slices.Backward(periods) {
		r.add(found[period])
	}
	return nil
}

// add takes up a search that found no difference. The figures are those of the last, or of the last that was stopped.
func (r *Result) add(c *verify.Comparison) {
	if r.Stopped == "" || c.Stopped != "" {
		r.Stats, r.Stopped, r.Assumptions = c.Stats, c.Stopped, c.Assumptions
	}
	r.Faults = r.Faults || c.Faults
	r.Gaps = append(r.Gaps, slices.DeleteFunc(c.Gaps, func(gap string) bool { return slices.Contains(r.Gaps, gap) })...)
	if r.Stopped != "" || len(r.Gaps) > 0 {
		r.Verdict = Unknown
	}
}

func compareAt(ctx context.Context, both [2]*edition, period time.Duration, o verify.Options) (*verify.Comparison, *Run, error) {
	if period != both[0].sim.Period() || period != both[1].sim.Period() {
		for i, e := range both {
			both[i] = new(*e)
			both[i].Scenario = new(*e.Scenario)
			both[i].Scenario.Period = period
		}
	}
	c, err := verify.Compare(ctx, [2]verify.Edition{both[0].Edition, both[1].Edition}, o)
	if err != nil || c.Run == nil {
		return c, nil, err
	}
	run, err := newRun(both, c.Run)
	if run == nil {
		c.Gaps = append(c.Gaps, "the search found a run that seemed to differ, but it does not when it is played again")
	}
	return c, run, err
}

// Headline gives the verdict in one sentence.
func (r *Result) Headline() string {
	switch {
	case r.Verdict == Added:
		return "Added: only the new edition has this tree."
	case r.Verdict == Removed:
		return "Removed: only the old edition has this tree."
	case r.Verdict == Invalid:
		return "Not compared: it cannot be run."
	case r.Verdict == Differs:
		return "Differs: " + r.Run.Difference.String() + "."
	case r.Stopped != "":
		return fmt.Sprintf("Unknown: no difference so far, but %s, after %s and all runs of %s.", r.Stopped, plural.Count(r.States, "state"), plural.Count(r.Depth, "tick"))
	case r.Verdict == Unknown:
		return "Unknown: no difference so far, but the search could not try all values."
	case r.States == 0:
		return "Same: once subtrees are expanded, the trees have the same nodes on the same entries."
	}
	return fmt.Sprintf("Same: in all runs the leaves get the same calls and inputs, and the root gives the same results and entries (%s).", plural.Count(r.States, "state"))
}
