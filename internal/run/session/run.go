package session

import (
	"maps"
	"slices"

	"github.com/ticktree/ticktree/internal/record"
	"github.com/ticktree/ticktree/internal/run/scenario"
	"github.com/ticktree/ticktree/internal/run/sim"
	"github.com/ticktree/ticktree/internal/study/steer"
)

// A run is a simulation, and what the user does to it. The files and the edits decide all of it, so another run
// with the same edits repeats it. The edits of a tick are made as one change, after the scenario's own.
type run struct {
	*sim.Simulation
	base   *scenario.Scenario
	places steer.Places
	mocks  []int        // the UIDs of those whose results the user may choose
	edits  []steer.Edit // by tick; replaced, never changed

	made      []scenario.Change // what the edits so far came to
	overrides map[int]override  // by UID
	digest    uint64            // of every node's results so far
	isOver    bool              // the scenario has ended
}

type override struct {
	given, displaced []scenario.Result
}

// newRun takes edits that may have been made to another edition of the tree.
func newRun(w *world, edits []steer.Edit) (*run, error) {
	s, err := w.simulate(&w.base)
	if err != nil {
		return nil, err
	}
	r := &run{Simulation: s, base: &w.base, places: steer.NewPlaces(s.Header()), overrides: map[int]override{}}
	for _, n := range s.Header().Nodes {
		// No scenario could make a node take events again once it has been given a result.
		if s.IsMock(n.UID) && (!n.Rules().TakesEvents() || len(s.Results(n.UID)) > 0) {
			r.mocks = append(r.mocks, n.UID)
		}
	}
	for _, e := range edits {
		r.edits = append(r.edits, r.adopt(e))
	}
	return r, nil
}

// hasEnded reports whether bt run would stop here, for a scenario that has a course to play. The default limit does not count.
func (r *run) hasEnded() bool {
	b := r.base
	return b.Ticks+len(b.At)+len(b.Expect)+len(b.Checks) > 0 && r.Done() && (b.Ticks > 0 || b.Limit > 0 || !r.RootIsRunning() && !r.OnlyCleansUp())
}

func (r *run) step() (record.Tick, []sim.Mismatch, error) {
	tick, mismatches, err := r.StepEdited(r.makeEdits)
	const prime = 1099511628211 // as in FNV
	for _, e := range tick.Events {
		r.digest = (r.digest ^ (uint64(e.UID)<<8 | uint64(e.Status))) * prime
	}
	return tick, mismatches, err
}

func (r *run) makeEdits() {
	maps.DeleteFunc(r.overrides, func(uid int, o override) bool {
		return &r.Results(uid)[0] != &o.given[0] // a change of the scenario's has taken the node back
	})
	c := scenario.Change{When: scenario.Moment{Tick: r.next()}}
	for _, e := range r.waiting() {
		entry := scenario.Entry{Key: scenario.Text{Text: e.Key}, Value: e.Value}
		switch {
		case isVoid(e):
		case e.IsEvent:
			c.Send = append(c.Send, entry)
		case e.Key != "":
			c.Set = append(c.Set, entry)
		case e.IsTrigger:
			c.Triggers = r.appendLeaf(c.Triggers, e)
		default:
			c.Leaves = r.appendLeaf(c.Leaves, e)
		}
	}
	if len(c.Set)+len(c.Send)+len(c.Leaves)+len(c.Triggers) > 0 {
		_ = r.Change(c) // its keys are the tree's own, and it halts nothing
		r.made = append(r.made, c)
	}
}

func (r *run) appendLeaf(leaves []scenario.Leaf, e steer.Edit) []scenario.Leaf {
	results := r.resultsFor(e)
	if results == nil {
		return leaves
	}
	return append(leaves, scenario.Leaf{Key: scenario.Text{Text: r.Key(e.Node.UID)}, Results: results})
}

// resultsFor returns what an edit gives its node from now on, or nil if it changes nothing.
func (r *run) resultsFor(e steer.Edit) []scenario.Result {
	uid := e.Node.UID
	o, overridden := r.overrides[uid]
	if e.Result == "" {
		delete(r.overrides, uid)
		return o.displaced
	}
	if !overridden {
		if o.displaced = r.Results(uid); len(o.displaced) == 0 {
			o.displaced = []scenario.Result{scenario.Truth(!e.IsTrigger || r.Header().Nodes[uid-1].Spec.Trigger.Default)}
		}
	}
	var given scenario.Result
	_ = given.Status.UnmarshalText([]byte(e.Result)) // mock has written it
	// Later nodes may need what the scenario has it write with that result.
	if i := slices.IndexFunc(o.displaced, func(result scenario.Result) bool { return result.Status == given.Status }); i >= 0 {
		given.Outputs, given.Script = o.displaced[i].Outputs, o.displaced[i].Script
	}
	o.given = []scenario.Result{given}
	r.overrides[uid] = o
	return o.given
}
