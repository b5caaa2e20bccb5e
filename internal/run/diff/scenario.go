package diff

import (
	"cmp"
	"maps"
	"reflect"
	"slices"

	"github.com/ticktree/ticktree/internal/run/scenario"
	"github.com/ticktree/ticktree/internal/run/sim"
	"github.com/ticktree/ticktree/internal/run/verify"
	"github.com/ticktree/ticktree/internal/tree/spec"
)

// ownScenarios writes a run down for each edition.
func ownScenarios(both [2]*edition, plays []verify.Play) (scenarios [2]*scenario.Scenario) {
	for side := range both {
		scenarios[side] = newWriter(both, side).write(plays)
	}
	return scenarios
}

// sharedScenario writes it down with keys that both editions have. There may be none that will do, so it must be tried.
func sharedScenario(both [2]*edition, plays []verify.Play) *scenario.Scenario {
	sc := newWriter(both, 0, 1).write(plays)
	if both[0].Scenario.Main != both[1].Scenario.Main {
		sc.Main = scenario.Text{}
	}
	return sc
}

// A nodeRef is a node of one edition.
type nodeRef struct {
	side int
	node int32
}

// results are those of some nodes, one for each call. The last repeats.
type results = map[nodeRef][]scenario.Result

// A writer finds keys for the results of some editions' nodes.
type writer struct {
	both  [2]*edition
	sides []int
	told  map[nodeRef][]scenario.Result // what the scenario has said last
}

func newWriter(both [2]*edition, sides ...int) *writer {
	return &writer{both, sides, map[nodeRef][]scenario.Result{}}
}

func (w *writer) write(plays []verify.Play) *scenario.Scenario {
	e := w.both[w.sides[0]]
	given := e.Scenario
	sc := &scenario.Scenario{
		Main: given.Main, Target: given.Target, Period: given.Period, Ticks: len(plays), Enums: given.Enums, StandIns: given.StandIns,
		Blackboard: slices.Clone(given.Blackboard), Leaves: given.Leaves, Triggers: given.Triggers,
	}
	decisions, draws := results{}, results{}
	for i, play := range plays {
		leaves, triggers := results{}, results{}
		for _, side := range w.sides {
			for node, list := range play.Results[side] {
				switch ref := (nodeRef{side, node}); {
				case w.both[side].sim.IsUnknownParent(int(node) + 1):
					decisions[ref] = append(decisions[ref], list...)
				case w.both[side].outline.Nodes[node].Impl.Draws != spec.NoDraw:
					draws[ref] = append(draws[ref], list...)
				case w.both[side].sim.IsMock(int(node) + 1):
					leaves[ref] = list
				default:
					triggers[ref] = list
				}
			}
		}
		change := scenario.Change{When: scenario.Moment{Tick: i + 1}, Set: play.Set, Leaves: w.keyed(leaves), Triggers: w.keyed(triggers)}
		switch {
		case i == 0:
			sc.Blackboard = append(without(sc.Blackboard, func(e scenario.Entry) bool {
				return slices.ContainsFunc(play.Set, func(set scenario.Entry) bool { return set.Key.Text == e.Key.Text })
			}), play.Set...)
			sc.Leaves, sc.Triggers = slices.Concat(sc.Leaves, change.Leaves), slices.Concat(sc.Triggers, change.Triggers)
		case len(change.Set)+len(change.Leaves)+len(change.Triggers) > 0:
			sc.At = append(sc.At, change)
		}
	}
	sc.Decisions = slices.Concat(given.Decisions, w.keyed(decisions))
	sc.Draws = w.keyed(draws)
	return sc
}

// keyed gives keys to the nodes that would not do as wanted by themselves. A type serves if its nodes can all do the same.
func (w *writer) keyed(wanted results) (leaves []scenario.Leaf) {
	refs := slices.SortedFunc(maps.Keys(wanted), func(a, b nodeRef) int { return cmp.Or(cmp.Compare(b.side, a.side), cmp.Compare(a.node, b.node)) })
	served := map[nodeRef]bool{}
	add := func(key string, list []scenario.Result, matches []nodeRef) {
		list = sim.WithoutRepeats(list)
		leaves = append(leaves, scenario.Leaf{Key: scenario.Text{Text: key}, Results: list})
		for _, ref := range matches {
			if !served[ref] {
				w.told[ref], served[ref] = list, wanted[ref] != nil
			}
		}
	}
	var unnamed []nodeRef
	for _, ref := range refs {
		if served[ref] || w.doesAlready(ref, wanted[ref]) {
			continue
		}
		e := w.both[ref.side]
		n, found := e.outline.Nodes[ref.node], false
		for _, key := range []string{n.Type, n.DisplayName(), e.sim.Key(int(ref.node) + 1)} {
			matches := w.find(key)
			if list := common(wanted, matches); list != nil {
				add(key, list, matches)
				found = true
				break
			}
		}
		if !found {
			unnamed = append(unnamed, ref)
		}
	}
	for _, ref := range unnamed { // the type is the least close key, so the nodes that have another keep theirs
		if served[ref] {
			continue
		}
		key := w.both[ref.side].outline.Nodes[ref.node].Type
		matches := w.find(key)
		for _, other := range matches {
			own := w.both[other.side].sim.Key(int(other.node) + 1)
			if named := w.find(own); !served[other] && wanted[other] != nil && !gives(wanted[ref], wanted[other]) && common(wanted, named) != nil {
				add(own, common(wanted, named), named)
			}
		}
		add(key, wanted[ref], matches)
	}
	return leaves
}

func (w *writer) doesAlready(ref nodeRef, wanted []scenario.Result) bool {
	e, told := w.both[ref.side], w.told[ref]
	switch typ := e.outline.Nodes[ref.node].Impl; {
	case told != nil, typ.TakesEvents():
	case typ.HasTrigger():
		told = []scenario.Result{scenario.Truth(typ.Trigger.Default)}
	case e.sim.IsMock(int(ref.node) + 1):
		told = []scenario.Result{scenario.Truth(true)}
	}
	return len(told) == 1 && gives(told, wanted)
}

// find returns the nodes that a key matches, or none if some edition has none or the scenario pins one.
func (w *writer) find(key string) (matches []nodeRef) {
	for _, side := range w.sides {
		s := w.both[side].sim
		uids := s.Find(key)
		if len(uids) == 0 || slices.ContainsFunc(uids, func(uid int) bool { return len(s.Results(uid)) > 0 }) {
			return nil
		}
		for _, uid := range uids {
			matches = append(matches, nodeRef{side, int32(uid - 1)})
		}
	}
	return matches
}

// common returns one list that gives some nodes all that is wanted of them, or nil.
func common(wanted results, refs []nodeRef) (longest []scenario.Result) {
	for _, ref := range refs {
		if len(wanted[ref]) > len(longest) {
			longest = wanted[ref]
		}
	}
	if slices.ContainsFunc(refs, func(ref nodeRef) bool { return !gives(longest, wanted[ref]) }) {
		return nil
	}
	return longest
}

func gives(list, wanted []scenario.Result) bool {
	for i, result := range wanted {
		if !reflect.DeepEqual(list[min(i, len(list)-1)], result) {
			return false
		}
	}
	return true
}
