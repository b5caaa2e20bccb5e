package sim

import (
	"maps"
	"slices"

	"github.com/ticktree/ticktree/internal/record"
	"github.com/ticktree/ticktree/internal/run/scenario"
	"github.com/ticktree/ticktree/internal/text/source"
	"github.com/ticktree/ticktree/internal/tree/spec"
)

// A built-in draws from the instance's stream, which has the scenario's seed, unless the scenario's draws name it.

// A hand is the outcomes that a scenario gives one node.
type hand struct {
	key      scenario.Text
	outcomes []scenario.Result // the last repeats
	dealt    int
	noticed  bool
}

// HasChance reports whether the seed can matter to a run.
func (s *Simulation) HasChance() bool {
	for i, n := range s.outline.Nodes {
		if n.Impl.Draws != spec.NoDraw && s.hands[int32(i)] == nil {
			return true
		}
	}
	return s.scenario.HasChance()
}

func (s *Simulation) takes(m match, draws scenario.Leaf) bool {
	return s.outline.Nodes[m.node].Impl.Draws == draws.Results[0].Draw
}

func (s *Simulation) checkDraws(all []scenario.Leaf, mistakes *source.List) {
	examples := map[spec.Draw]string{
		spec.DrawsChild: "the number of a child, from 1", spec.DrawsTruth: "true or false", spec.DrawsTime: "a time with its unit, such as 1.5s",
	}
	for _, draws := range all {
		matches := s.checkKey(draws.Key, mistakes)
		if len(matches) == 0 || slices.ContainsFunc(matches, func(m match) bool { return s.takes(m, draws) }) {
			continue
		}
		if example := examples[s.outline.Nodes[matches[0].node].Impl.Draws]; example != "" {
			mistakes.Addf(draws.Key.Pos, "what %q draws is %s", draws.Key.Text, example)
		} else {
			mistakes.Addf(draws.Key.Pos, "%q is no built-in that draws; script a mock under leaves", draws.Key.Text)
		}
	}
}

// scriptDraws gives each node the key that matches it best.
func (s *Simulation) scriptDraws(all []scenario.Leaf) {
	if len(all) == 0 {
		return
	}
	best := map[int32]closeness{}
	s.hands = map[int32]*hand{}
	for _, draws := range all {
		for _, m := range s.names.find(draws.Key.Text) {
			if s.takes(m, draws) && m.closeness > best[m.node] {
				best[m.node], s.hands[m.node] = m.closeness, &hand{key: draws.Key, outcomes: draws.Results}
			}
		}
	}
}

// Deal gives the outcome that the scenario has for a node's next draw, if it has any.
func (s *Simulation) Deal(node int32, lot spec.Lot) (outcome int64, ok bool) {
	h := s.hands[node]
	if h == nil {
		return 0, false
	}
	outcome = h.outcomes[min(h.dealt, len(h.outcomes)-1)].Outcome
	if h.dealt++; h.dealt <= len(h.outcomes) && lot.Nearest(outcome) != outcome && !h.noticed {
		h.noticed = true
		s.noticef(h.key.Pos, "in tick %d, %s can only draw %v, so it takes %s in place of %s", s.last.Number+1,
			s.header.Nodes[node].Path, lot, lot.Draw.Spell(lot.Nearest(outcome)), lot.Draw.Spell(outcome))
	}
	return outcome, true
}

// ScriptOfDraws returns the scenario's draws that repeat those of a run.
func (s *Simulation) ScriptOfDraws(draws []record.Draw) (script []scenario.Leaf) {
	byUID := map[int][]scenario.Result{}
	for _, d := range draws {
		byUID[d.UID] = append(byUID[d.UID], scenario.Drawn(s.outline.Nodes[d.UID-1].Impl.Draws, d.Outcome))
	}
	for _, uid := range slices.Sorted(maps.Keys(byUID)) {
		key := s.outline.Nodes[uid-1].DisplayName() // it outlasts more edits than a path
		if !slices.Equal(s.Find(key), []int{uid}) {
			key = s.Key(uid)
		}
		script = append(script, scenario.Leaf{Key: scenario.Text{Text: key}, Results: WithoutRepeats(byUID[uid])})
	}
	return script
}
