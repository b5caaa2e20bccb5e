package verify

import (
	"bytes"
	"slices"

	"github.com/ticktree/ticktree/internal/run/scenario"
	"github.com/ticktree/ticktree/internal/tree/spec"
)

// retrace returns the shortest run to a state, and then through its last tick if there is one.
// The search kept no choices, which would take more room than the states, so they are looked for again.
func (s *search) retrace(state int32, last *ending) *Run {
	var ticks []ending
	if last != nil {
		ticks = append(ticks, *last)
	}
	for ; s.parents[state] != none; state = s.parents[state] {
		ticks = append(ticks, s.tickBetween(s.parents[state], state))
	}
	slices.Reverse(ticks)
	r := newRecorder(s.ticker)
	for _, tick := range ticks {
		r.add(s.states.key(tick.from), tick.options)
	}
	return r.finish()
}

func (s *search) tickBetween(from, to int32) ending {
	w, tick := walker{ticker: s.ticker, points: newTable(), tired: func() bool { return false }}, ending{from: from}
	var next []byte
	// An error in the property would have ended the search.
	_ = w.walk(stateVertex(from), s.states.key(from), func(out outcome) bool {
		if out.fault == nil && !out.found {
			if next = w.nextState(next[:0], w.sim.Period()); bytes.Equal(next, s.states.key(to)) {
				tick.options = w.options()
				return false
			}
		}
		return true
	})
	return tick
}

// A recorder plays a run's ticks, and writes the world's choices down as a scenario.
type recorder struct {
	*ticker
	run     *Run
	results [][]scenario.Result // by node, for the triggers and the mocks that are not conditions
	told    []truth             // by fact: what the scenario says so far
}

func newRecorder(t *ticker) *recorder {
	given := t.scenario
	return &recorder{
		ticker: t, results: make([][]scenario.Result, len(t.nodes)), told: slices.Repeat([]truth{isTrue}, len(t.facts)),
		run: &Run{project: t.project, Scenario: &scenario.Scenario{
			Main: given.Main, Target: given.Target, Period: given.Period, Blackboard: given.Blackboard, Enums: given.Enums, StandIns: given.StandIns,
			Leaves: slices.Clone(given.Leaves), Triggers: slices.Clone(given.Triggers),
		}},
	}
}

func (r *recorder) add(state []byte, options []int) {
	r.choose = func(int, int32) (option int) {
		option, options = options[0], options[1:]
		return option
	}
	r.onCall = func(node int32, result spec.Status) {
		r.results[node] = append(r.results[node], scenario.Result{Status: result})
	}
	_, _ = r.ticker.run(state) // the search has seen how it ends
	r.onCall = nil

	sc := r.run.Scenario
	sc.Ticks++
	change := scenario.Change{When: scenario.Moment{Tick: sc.Ticks}}
	for i, choice := range r.scenario.Values {
		change.Set = append(change.Set, scenario.Entry{Key: choice.Key, Value: choice.Values[r.picks[i]]})
	}
	for _, fact := range r.decided {
		if r.told[fact] != r.truths[fact] {
			r.told[fact] = r.truths[fact]
			change.Leaves = append(change.Leaves, r.leavesOf(fact)...)
		}
	}
	if len(change.Set)+len(change.Leaves) > 0 {
		sc.At = append(sc.At, change)
	}
	named := map[string]bool{}
	for _, a := range r.monitor.atoms {
		if a.question == holds {
			named[a.key] = a.truth || a.fact != none && r.truths[a.fact] == isTrue
		}
	}
	r.run.Facts = append(r.run.Facts, named)
}

func (r *recorder) leavesOf(fact int32) (leaves []scenario.Leaf) {
	result := scenario.Truth(r.truths[fact] == isTrue)
	for _, node := range r.facts[fact].leaves {
		leaves = append(leaves, r.leaf(node, result))
	}
	return leaves
}

func (r *recorder) leaf(node int32, results ...scenario.Result) scenario.Leaf {
	return scenario.Leaf{Key: scenario.Text{Text: r.sim.Key(int(node) + 1)}, Results: results}
}

func (r *recorder) finish() *Run {
	for node, results := range r.results {
		for n := len(results); n > 1 && results[n-1].Status == results[n-2].Status; n-- {
			results = results[:n-1] // the last one repeats
		}
		list, usual := &r.run.Scenario.Leaves, spec.Success
		if rules := r.rules[node]; rules.HasTrigger() {
			list, usual = &r.run.Scenario.Triggers, scenario.Truth(rules.Trigger.Default).Status
		}
		if len(results) > 1 || len(results) == 1 && results[0].Status != usual {
			*list = append(*list, r.leaf(int32(node), results...))
		}
	}
	return r.run
}
