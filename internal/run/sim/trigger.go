package sim

import (
	"slices"
	"strings"

	"github.com/ticktree/ticktree/internal/engine/stock"
	"github.com/ticktree/ticktree/internal/run/scenario"
	"github.com/ticktree/ticktree/internal/text/source"
	"github.com/ticktree/ticktree/internal/tree/def"
	"github.com/ticktree/ticktree/internal/tree/outline"
	"github.com/ticktree/ticktree/internal/tree/spec"
)

// A gate's trigger is scripted as a mock is, with a result for each of its ticks.

func newTriggers(o *outline.Outline) map[int32]*mockState {
	triggers := map[int32]*mockState{}
	for i, n := range o.Nodes {
		if n.Impl.HasTrigger() {
			triggers[int32(i)] = new(mockState)
		}
	}
	return triggers
}

// Trigger gives the value that the scenario has for this tick of a gate, or else the gate's default.
func (s *Simulation) Trigger(node int32) bool {
	state := s.triggers[node]
	if len(state.results) == 0 {
		return s.outline.Nodes[node].Impl.Trigger.Default
	}
	return state.take().Status == spec.Success
}

func (s *Simulation) checkTriggers(triggers []scenario.Leaf, mistakes *source.List) {
	for _, trigger := range triggers {
		matches := s.checkKey(trigger.Key, mistakes)
		if len(matches) > 0 && !slices.ContainsFunc(matches, func(m match) bool { return s.triggers[m.node] != nil }) {
			gates := slices.Sorted(stock.Catalog.IDs((*def.Type).HasTrigger))
			mistakes.Addf(trigger.Key.Pos, "%q is no gate, so it has no trigger; script a mock under leaves. The gates are %s",
				trigger.Key.Text, strings.Join(gates, ", "))
		}
	}
}
