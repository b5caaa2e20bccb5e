package viewer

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

// A session is a simulation, and what the user did to it. A scenario plays in rounds until the first
// edit; that round then goes on for good, and is the one that is saved. Edits wait for the next tick
// and are made as one change, just as the saved scenario will make them.
type session struct {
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

func newSession(s *sim.Simulation, base scenario.Scenario) *session {
	return &session{
		Simulation: s, base: base, written: map[string]bool{},
		entries: map[string]any{}, results: map[int][]scenario.Result{}, overrides: map[int]override{},
	}
}

func (s *session) mocks() (uids []int) {
	for _, n := range s.Header().Nodes {
		if s.IsMock(n.UID) {
			uids = append(uids, n.UID)
		}
	}
	return uids
}

// mock fixes a mock's result. Idle gives it back to the scenario, where that left off.
func (s *session) mock(uid int, status spec.Status) error {
	if uid < 1 || uid > len(s.Header().Nodes) || !s.IsMock(uid) {
		return fmt.Errorf("node %d is not a mock", uid)
	}
	o, overridden := s.overrides[uid]
	if !overridden {
		if o.displaced = s.results[uid]; o.displaced == nil {
			o.displaced = s.Results(uid)
		}
		if len(o.displaced) == 0 {
			o.displaced = []scenario.Result{{Status: spec.Success}}
		}
	}
	if status == spec.Idle {
		if overridden {
			s.results[uid] = o.displaced
			delete(s.overrides, uid)
		}
		return nil
	}
	o.given = []scenario.Result{{Status: status}}
	// Later nodes may need what the scenario has it write with that result.
	if i := slices.IndexFunc(o.displaced, func(r scenario.Result) bool { return r.Status == status }); i >= 0 {
		o.given[0].Outputs, o.given[0].Script = o.displaced[i].Outputs, o.displaced[i].Script
	}
	s.overrides[uid], s.results[uid] = o, o.given
	return nil
}

func (s *session) overridden() map[int]string {
	statuses := map[int]string{}
	for uid, o := range s.overrides {
		statuses[uid] = o.given[0].Status.String()
	}
	return statuses
}

// pending returns the change that waits for the next tick, if there is one.
func (s *session) pending() []scenario.Change {
	if len(s.entries)+len(s.results) == 0 {
		return nil
	}
	c := scenario.Change{When: scenario.Moment{Tick: s.last + 1}}
	for _, key := range slices.Sorted(maps.Keys(s.entries)) {
		c.Set = append(c.Set, scenario.Entry{Key: scenario.Text{Text: key}, Value: s.entries[key]})
	}
	for _, uid := range slices.Sorted(maps.Keys(s.results)) {
		c.Leaves = append(c.Leaves, scenario.Leaf{Key: scenario.Text{Text: s.Key(uid)}, Results: s.results[uid]})
	}
	return []scenario.Change{c}
}

func (s *session) edited() bool { return len(s.edits)+len(s.entries)+len(s.results) > 0 }

// isOver reports whether the next tick belongs to a new round. A tree that is still RUNNING at the
// limit of bt run is left to run.
func (s *session) isOver() bool {
	return s.again != nil && !s.edited() && s.Done() && (s.base.Ticks > 0 || s.status != spec.Running)
}

func (s *session) startOver() error {
	next, err := s.again()
	if err == nil {
		s.Simulation, s.earlier, s.last = next, s.earlier+s.last, 0
		s.stale, s.written = s.written, map[string]bool{}
	}
	return err
}

// join makes a round's tick follow on from the rounds before.
func (s *session) join(t *record.Tick) {
	for key := range t.Set {
		s.written[key] = true
	}
	if t.Number == 1 && s.earlier > 0 {
		set := map[string]any{}
		for key := range s.stale {
			set[key] = nil
		}
		maps.Copy(set, t.Set)
		t.Set, t.Reset = set, true
	}
	s.status, t.Number = t.Status, t.Number+s.earlier
	t.Time = float64(t.Number-1) * float64(s.Period()) / float64(time.Second)
}

func (s *session) step() (record.Tick, []sim.Mismatch, error) {
	for _, c := range s.pending() {
		clear(s.entries)
		clear(s.results)
		if err := s.Change(c); err != nil {
			return record.Tick{}, nil, err
		}
		if n := len(s.edits); n > 0 && s.edits[n-1].When == c.When { // a fault kept that tick from beginning
			s.edits = s.edits[:n-1]
		}
		s.edits = append(s.edits, c)
	}
	tick, mismatches, err := s.Step()
	if tick.Number > 0 {
		s.last = tick.Number
		s.join(&tick)
	}
	maps.DeleteFunc(s.overrides, func(uid int, o override) bool {
		results := s.Results(uid)
		return len(results) == 0 || &results[0] != &o.given[0] // a change of the scenario's has taken the mock back
	})
	return tick, mismatches, err
}

// scenario returns one that gives this round's ticks, and one more if edits are waiting. It has no
// expectations, since they were about another run.
func (s *session) scenario() *scenario.Scenario {
	saved, waiting := s.base, s.pending()
	saved.Ticks, saved.Expect, saved.At = s.last+len(waiting), nil, nil
	for _, c := range slices.Concat(s.edits, waiting) {
		c.When = s.ahead(c.When.Tick)
		saved.At = append(saved.At, c)
	}
	for _, c := range s.base.At {
		if saved.Ticks == 0 || c.When.Tick <= saved.Ticks && c.When.Time <= s.timeOf(scenario.Moment{Tick: saved.Ticks}) {
			saved.At = append(saved.At, c)
		}
	}
	slices.SortStableFunc(saved.At, func(a, b scenario.Change) int {
		return cmp.Compare(s.timeOf(a.When), s.timeOf(b.When))
	})
	return &saved
}

// ahead names a tick so that an edit comes before the scenario's own changes for it, as it did.
func (s *session) ahead(tick int) scenario.Moment {
	when := scenario.Moment{Tick: tick}
	due := s.timeOf(when)
	previous := due - s.Period()
	for _, c := range s.base.At {
		switch at := s.timeOf(c.When); {
		case tick == 1 && c.When.Tick == 1:
			return scenario.Moment{} // 0s, since a key cannot be there twice
		case tick > 1 && at > previous && at <= due:
			when, due = scenario.Moment{Time: at - (at-previous)/2}, at
		}
	}
	return when
}

func (s *session) timeOf(m scenario.Moment) time.Duration {
	if m.Tick == 0 {
		return m.Time
	}
	return time.Duration(m.Tick-1) * s.Period()
}
