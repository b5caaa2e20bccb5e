package session

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/ticktree/ticktree/internal/record"
	"github.com/ticktree/ticktree/internal/run/scenario"
	"github.com/ticktree/ticktree/internal/run/sim"
	"github.com/ticktree/ticktree/internal/tree/spec"
)

// A run is a simulation, and what the user did to it. A scenario plays in rounds until the first
// edit; that round then goes on for good, and is the one that is saved. Edits wait for the next tick
// and are made as one change, just as the saved scenario will make them.
type run struct {
	*sim.Simulation
	base  scenario.Scenario
	again func() (*sim.Simulation, error) // nil without a scenario

	earlier int             // the ticks of earlier rounds
	written map[string]bool // the entries that this round has listed
	stale   map[string]bool // those of the round before, until this one's first tick

	last      int                       // in this round
	status    spec.Status               // of that tick
	entries   map[string]any            // for the next tick
	results   map[int][]scenario.Result // for the next tick, by UID
	overrides map[int]override
	edits     []scenario.Change
}

type override struct {
	given, displaced []scenario.Result
}

func newRun(s *sim.Simulation, base scenario.Scenario) *run {
	return &run{
		Simulation: s, base: base, written: map[string]bool{},
		entries: map[string]any{}, results: map[int][]scenario.Result{}, overrides: map[int]override{},
	}
}

func (r *run) mocks() (uids []int) {
	for _, n := range r.Header().Nodes {
		if r.IsMock(n.UID) {
			uids = append(uids, n.UID)
		}
	}
	return uids
}

func (r *run) mock(uid int, status spec.Status) error {
	if uid < 1 || uid > len(r.Header().Nodes) || !r.IsMock(uid) {
		return fmt.Errorf("node %d is not a mock", uid)
	}
	o, overridden := r.overrides[uid]
	if !overridden {
		if o.displaced = r.results[uid]; o.displaced == nil {
			o.displaced = r.Results(uid)
		}
		if len(o.displaced) == 0 {
			o.displaced = []scenario.Result{{Status: spec.Success}}
		}
	}
	if status == spec.Idle {
		if overridden {
			r.results[uid] = o.displaced
			delete(r.overrides, uid)
		}
		return nil
	}
	o.given = []scenario.Result{{Status: status}}
	// Later nodes may need what the scenario has it write with that result.
	if i := slices.IndexFunc(o.displaced, func(result scenario.Result) bool { return result.Status == status }); i >= 0 {
		o.given[0].Outputs, o.given[0].Script = o.displaced[i].Outputs, o.displaced[i].Script
	}
	r.overrides[uid], r.results[uid] = o, o.given
	return nil
}

// pending returns the change that waits for the next tick, if there is one.
func (r *run) pending() []scenario.Change {
	if len(r.entries)+len(r.results) == 0 {
		return nil
	}
	c := scenario.Change{When: scenario.Moment{Tick: r.last + 1}}
	for _, key := range slices.Sorted(maps.Keys(r.entries)) {
		c.Set = append(c.Set, scenario.Entry{Key: scenario.Text{Text: key}, Value: r.entries[key]})
	}
	for _, uid := range slices.Sorted(maps.Keys(r.results)) {
		c.Leaves = append(c.Leaves, scenario.Leaf{Key: scenario.Text{Text: r.Key(uid)}, Results: r.results[uid]})
	}
	return []scenario.Change{c}
}

func (r *run) edited() bool { return len(r.edits)+len(r.entries)+len(r.results) > 0 }

// isOver reports whether the next tick belongs to a new round. A tree that is still RUNNING at the
// default limit of bt run is left to run.
func (r *run) isOver() bool {
	return r.again != nil && !r.edited() && r.Done() && (r.base.Ticks > 0 || r.base.Limit > 0 || r.status != spec.Running)
}

func (r *run) startOver() error {
	next, err := r.again()
	if err == nil {
		r.Simulation, r.earlier, r.last = next, r.earlier+r.last, 0
		r.stale, r.written = r.written, map[string]bool{}
	}
	return err
}

// join makes a round's tick follow on from the rounds before.
func (r *run) join(t *record.Tick) {
	for key := range t.Set {
		r.written[key] = true
	}
	if t.Number == 1 && r.earlier > 0 {
		set := map[string]any{}
		for key := range r.stale {
			set[key] = nil
		}
		maps.Copy(set, t.Set)
		t.Set, t.Reset = set, true
	}
	r.status, t.Number = t.Status, t.Number+r.earlier
	t.Time = float64(t.Number-1) * float64(r.Period()) / float64(time.Second)
}

func (r *run) step() (record.Tick, []sim.Mismatch, error) {
	for _, c := range r.pending() {
		clear(r.entries)
		clear(r.results)
		if err := r.Change(c); err != nil {
			return record.Tick{}, nil, err
		}
		if n := len(r.edits); n > 0 && r.edits[n-1].When == c.When { // a fault kept that tick from beginning
			r.edits = r.edits[:n-1]
		}
		r.edits = append(r.edits, c)
	}
	tick, mismatches, err := r.Step()
	if tick.Number > 0 {
		r.last = tick.Number
		r.join(&tick)
	}
	maps.DeleteFunc(r.overrides, func(uid int, o override) bool {
		results := r.Results(uid)
		return len(results) == 0 || &results[0] != &o.given[0] // a change of the scenario's has taken the mock back
	})
	return tick, mismatches, err
}

// scenario returns one that gives this round's ticks, and one more if edits are waiting. It has no
// expectations, since they were about another run.
func (r *run) scenario() *scenario.Scenario {
	saved, waiting := r.base, r.pending()
	saved.Ticks, saved.Expect, saved.At = r.last+len(waiting), nil, nil
	saved.Description, saved.Checks = "", nil
	for _, c := range slices.Concat(r.edits, waiting) {
		c.When = r.ahead(c.When.Tick)
		saved.At = append(saved.At, c)
	}
	for _, c := range r.base.At {
		if saved.Ticks == 0 || c.When.Tick <= saved.Ticks && c.When.Time <= r.timeOf(scenario.Moment{Tick: saved.Ticks}) {
			saved.At = append(saved.At, c)
		}
	}
	slices.SortStableFunc(saved.At, func(a, b scenario.Change) int {
		return cmp.Compare(r.timeOf(a.When), r.timeOf(b.When))
	})
	return &saved
}

// ahead names a tick so that an edit comes before the scenario's own changes for it, as it did.
func (r *run) ahead(tick int) scenario.Moment {
	when := scenario.Moment{Tick: tick}
	due := r.timeOf(when)
	previous := due - r.Period()
	for _, c := range r.base.At {
		switch at := r.timeOf(c.When); {
		case tick == 1 && c.When.Tick == 1:
			return scenario.Moment{} // 0s, since a key cannot be there twice
		case tick > 1 && at > previous && at <= due:
			when, due = scenario.Moment{Time: at - (at-previous)/2}, at
		}
	}
	return when
}

func (r *run) timeOf(m scenario.Moment) time.Duration {
	if m.Tick == 0 {
		return m.Time
	}
	return time.Duration(m.Tick-1) * r.Period()
}
