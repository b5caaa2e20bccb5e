package sim

import (
	"github.com/ticktree/ticktree/bt"
	"github.com/ticktree/ticktree/internal/engine/inside"
	"github.com/ticktree/ticktree/internal/record"
	"github.com/ticktree/ticktree/internal/text/source"
)

// Restart begins the run again on a new instance, as New would with another seed, but compiles nothing.
// For speed, the Events of a tick are then valid only until the next Step.
func (s *Simulation) Restart(seed int) {
	s.instance = s.newInstance(s.instance.Tree(), seed)
	s.entries = inside.NewEntryIndex(s.instance)
	for i := range s.mocks {
		if state := s.scriptOf(i + 1); state != nil {
			*state = mockState{}
		}
	}
	s.scriptEach(s.scenario.Decisions, func(node int32) *mockState { return s.unknown.scripts[node] })
	s.checker = checker{}
	s.planChecks(s.scenario, new(source.List)) // New has found no mistake in them
	clear(s.running)
	s.last, s.unbegun, s.notices = record.Tick{}, record.Tick{}, nil
	s.changes, s.expectations, s.atEnd, s.root = nil, nil, nil, rootState{}
	s.collector.ReuseEvents()
	s.collector.Follow(s.instance)
	s.begin(seed)
}

func (s *Simulation) newInstance(tree *bt.Tree, seed int) *bt.Instance {
	return tree.New(append([]bt.Option{bt.WithSeed(uint64(seed))}, s.instanceOptions...)...)
}

// begin sets up a run on an instance that is new.
func (s *Simulation) begin(seed int) {
	sc := s.scenario
	s.seed = seed
	s.plan(sc)
	s.watchdog()
	s.followChecks()
	inside.SetTriggers(s.instance, s.Trigger)
	if s.scriptDraws(sc.Draws); s.hands != nil {
		inside.SetDealer(s.instance, s.Deal)
	}
	s.script(sc.Leaves, sc.Triggers)
	s.setAll(sc.Blackboard)
}
