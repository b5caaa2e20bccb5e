package verify

import (
	"reflect"
	"slices"

	"github.com/ticktree/ticktree/internal/data/value"
	"github.com/ticktree/ticktree/internal/record"
	"github.com/ticktree/ticktree/internal/run/scenario"
	"github.com/ticktree/ticktree/internal/run/sim"
	"github.com/ticktree/ticktree/internal/tree/spec"
)

// A recorder plays a run's ticks, and writes the world's choices down as a scenario. A nil recorder notes nothing.
type recorder struct {
	t       *ticker
	run     *Run
	results [][]scenario.Result // by node, for the free nodes and triggers that go by their calls
	draws   []record.Draw
	told    []truth         // by fact: what the scenario says so far
	change  scenario.Change // before the tick that is being played
}

func newRecorder(t *ticker) *recorder {
	sc := *t.scenario
	sc.File, sc.Trees, sc.Ticks, sc.At, sc.Expect, sc.Values, sc.Properties, sc.Assume = "", nil, 0, nil, nil, nil, nil, nil
	sc.Description, sc.Checks = "", nil // they are about another run
	sc.Leaves, sc.Triggers, sc.Decisions = slices.Clone(sc.Leaves), slices.Clone(sc.Triggers), slices.Clone(sc.Decisions)
	t.sim.KeepDraws()
	return &recorder{
		t: t, results: make([][]scenario.Result, len(t.nodes)), told: slices.Repeat([]truth{isTrue}, len(t.facts)),
		run: &Run{project: t.project, types: t.program.types, Scenario: &sc},
	}
}

// add reports whether the tick went as it did in the search.
func (r *recorder) add(state []byte, path []branch) bool {
	t, sc := r.t, r.run.Scenario
	sc.Ticks++
	r.change = scenario.Change{When: scenario.Moment{Tick: sc.Ticks}}
	t.recorder, t.marks.enabled = r, false
	t.choose = func(c choice) int {
		if t.circles = goesRound(path); t.circles && c.node == noPoint {
			return 0
		}
		b := branchAt(path, t.taken)
		if t.dropped = int(b.options) != c.options; t.dropped {
			return 0
		}
		return int(b.option)
	}
	_, err := t.run(0, state)
	t.recorder = nil

	if len(r.change.Set)+len(r.change.Leaves) > 0 {
		sc.At = append(sc.At, r.change)
	}
	named := map[string]bool{}
	for _, a := range t.monitor.factAtoms() {
		named[a.Key] = a.truth || a.fact != none && t.truths[a.fact] == isTrue
	}
	r.run.Facts = append(r.run.Facts, named)
	return err == nil && !t.dropped && (t.taken == len(path) || goesRound(path))
}

// goesByFact reports whether the scenario scripts a node tick by tick, and not call by call.
func (r *recorder) goesByFact(node int32) bool {
	return r.t.factOf[node] != none && len(r.t.outputs[node]) == 0
}

func (r *recorder) noteFact(fact int32) {
	if r == nil || r.told[fact] == r.t.truths[fact] {
		return
	}
	r.told[fact] = r.t.truths[fact]
	for _, node := range r.t.facts[fact].leaves {
		if r.goesByFact(node) {
			r.change.Leaves = append(r.change.Leaves, r.leaf(node, scenario.Truth(r.told[fact] == isTrue)))
		}
	}
}

func (r *recorder) noteCall(node int32, status spec.Status, written []scenario.Entry) {
	switch {
	case r == nil || r.goesByFact(node):
	case status.IsFinished():
		r.results[node] = append(r.results[node], scenario.Result{Status: status, Outputs: written})
	default:
		r.results[node] = append(r.results[node], scenario.Result{Status: status, Feedback: written})
	}
}

func (r *recorder) noteHalt(node int32, written []scenario.Entry) {
	if r != nil && len(written) > 0 {
		r.results[node][len(r.results[node])-1].IfHalted = written
	}
}

// noteSet is for a write before the tick. It replaces an earlier one of the same entry.
func (r *recorder) noteSet(slot *value.Slot, v any) {
	if r == nil {
		return
	}
	key := r.t.outline.Qualify(slot.Scope, slot.Key)
	r.change.Set = slices.DeleteFunc(r.change.Set, func(e scenario.Entry) bool { return e.Key.Text == key })
	r.change.Set = append(r.change.Set, scenario.Entry{Key: scenario.Text{Text: key}, Value: v})
}

// beginDecision gives the decision a status, in case a fault comes before it has one.
func (r *recorder) beginDecision(node int32) {
	if r != nil {
		r.results[node] = append(r.results[node], scenario.Result{Status: spec.Running})
	}
}

func (r *recorder) noteMove(node int32, m move, childGave spec.Status, written []scenario.Entry) {
	if r == nil {
		return
	}
	d := &r.results[node][len(r.results[node])-1]
	if len(written) > 0 {
		d.Steps = append(d.Steps, scenario.Step{Verb: scenario.Write, Outputs: written})
	}
	if m.verb != "" {
		d.Steps = append(d.Steps, scenario.Step{Verb: m.verb, Child: m.child})
	} else if d.Status = m.result; m.result == childGave {
		d.Status = spec.Idle
	}
}

func (r *recorder) leaf(node int32, results ...scenario.Result) scenario.Leaf {
	return scenario.Leaf{Key: scenario.Text{Text: r.t.sim.Key(int(node) + 1)}, Results: results}
}

func (r *recorder) finish() *Run {
	sc := r.run.Scenario
	r.t.sim.WriteDraws(sc)
	sc.Draws = r.t.sim.ScriptOfDraws(r.draws)
	for i, results := range r.results {
		results = sim.WithoutRepeats(results)
		list, usual := &sc.Leaves, scenario.Truth(true)
		if rules := r.t.rules[i]; rules.HasTrigger() {
			list, usual = &sc.Triggers, scenario.Truth(rules.Trigger.Default)
		} else if r.t.sim.IsUnknownParent(i + 1) {
			list, usual = &sc.Decisions, scenario.Result{}
		} else if r.t.outline.Nodes[i].Impl.TakesEvents() {
			usual = scenario.Result{}
		}
		if len(results) > 1 || len(results) == 1 && !reflect.DeepEqual(results[0], usual) {
			*list = append(*list, r.leaf(int32(i), results...))
		}
	}
	return r.run
}
