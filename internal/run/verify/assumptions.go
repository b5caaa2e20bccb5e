package verify

import (
	"fmt"
	"slices"
	"strings"
)

// assumptions says what an answer rests on.
func (w *world) assumptions() []string {
	var conditions, free, pinned, gates, passing, standIns, varying []string
	for i, n := range w.nodes {
		if n.Rules().HasTrigger() && !w.isPinned(int32(i)) {
			gates = append(gates, n.Type)
		}
		switch node := int32(i); {
		case n.StandIn != "":
			standIns = append(standIns, n.Type+" as "+n.StandIn)
		case w.factOf[i] != none:
			conditions = append(conditions, n.Type)
		case w.isPinned(node):
			pinned = append(pinned, n.Name)
		case w.isMock(node):
			free = append(free, n.Type)
		case !w.outline.Nodes[i].Impl.HasCode():
			passing = append(passing, n.Type)
		}
	}
	for _, choice := range w.scenario.Values {
		varying = append(varying, choice.Key.Text)
	}
	var all []string
	add := func(names []string, assumption string) {
		if len(names) > 0 {
			all = append(all, assumption+": "+listed(names))
		}
	}
	add(conditions, "Conditions are true or false for a whole tick, the same wherever type and ports are")
	add(free, "Other mocks may return SUCCESS, FAILURE or RUNNING on any call, and write nothing")
	add(pinned, "Pinned mocks do what the scenario says")
	add(gates, "The triggers of these gates may be true or false in any tick")
	add(passing, "Unknown decorators pass their child's status through")
	add(standIns, "Stand-ins run in place of unknown types")
	add(varying, "These entries take any of their listed values before each tick")
	all = append(all, fmt.Sprintf("A tick comes every %v, a finished root starts again, and nothing else halts the tree or writes entries", w.sim.Period()))
	if len(w.scenario.At) > 0 {
		all = append(all, "The scenario's at belongs to a single run, and is left out")
	}
	return all
}

func listed(names []string) string {
	const shown = 8
	names = slices.Compact(slices.Sorted(slices.Values(names)))
	if len(names) <= shown {
		return strings.Join(names, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(names[:shown], ", "), len(names)-shown)
}
