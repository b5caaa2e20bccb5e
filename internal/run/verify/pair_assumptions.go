package verify

import (
	"fmt"

	"github.com/ticktree/ticktree/internal/tree/spec"
)

// assumptions says what a comparison rests on.
func (p *pair) assumptions() (lines []string) {
	var conditions, pinned, gates, drawing, unknown, standIns, unmodelled, given, counters, varying []string
	for _, s := range p.sides {
		for i, n := range s.nodes {
			switch node := int32(i); {
			case p.ofBranches && node == 0:
			case s.isPinned(node):
				pinned = append(pinned, n.Name)
			case n.StandIn != "":
				standIns = append(standIns, n.Type+" as "+n.StandIn)
			case s.rules[i].Draws != spec.NoDraw:
				drawing = append(drawing, n.Type)
			case s.rules[i].HasTrigger():
				gates = append(gates, n.Type)
			case s.isFree(node) && !s.isMock(node):
				unknown = append(unknown, n.Type)
			case s.isFree(node) && s.results[i] == spec.Finishes:
				conditions = append(conditions, n.Type)
			}
			for name := range s.engine.Ports(int32(i)) {
				if s.isFree(int32(i)) && s.outline.Nodes[i].Impl.Port(name) == nil {
					unmodelled = append(unmodelled, n.Type)
				}
			}
		}
	}
	for _, r := range p.roots {
		switch {
		case r.isListed:
			varying = append(varying, r.key)
		case r.rule == isCounter:
			counters = append(counters, r.key)
		case r.rule == leftAlone && !r.isToken:
			given = append(given, r.key)
		}
	}
	about := func(text string, names []string) {
		if len(names) > 0 {
			lines = append(lines, text+": "+listed(names))
		}
	}
	lines = append(lines, "Mocks may return SUCCESS, FAILURE or RUNNING, and write any value to their outputs, on any call; their declared outputs are set once they have succeeded")
	about("Conditions are never RUNNING", conditions)
	about("No model says which of their ports are outputs, so these may read and write all their entries", unmodelled)
	about("Pinned nodes do what the scenario says", pinned)
	about("The triggers of these gates may be true or false in any tick", gates)
	about("These nodes draw every outcome that has any chance, and a draw counts as a call, which both trees must make with the same ports and the same order of children", drawing)
	about("Unknown decorators may tick and halt their children as they like, and return any status", unknown)
	about("Stand-ins run in place of unknown types", standIns)
	if len(p.roots) > len(varying)+len(counters)+len(given) {
		lines = append(lines, "Before any tick, a root entry may be given any value of the type that the trees expect; one that only scripts read is set")
	}
	about("These entries take any of their listed values before each tick", varying)
	about("These entries begin with the value that they are given, and only the tree writes them", given)
	about("The tree computes these entries, so once they are set nothing else writes them", counters)
	leader := p.sides[0]
	lines = append(lines, fmt.Sprintf("A tick comes every %v, a finished root starts again, a fault ends a run, and nothing else halts the tree", leader.sim.Period()))
	if p.outlines[0].HasCleanups(0) || p.outlines[1].HasCleanups(0) {
		lines = append(lines, assumedOfCleanups)
	}
	if leader.sim.DependsOnTarget() || p.sides[1].sim.DependsOnTarget() {
		lines = append(lines, "Nodes behave as in the newest releases, since no target was given")
	}
	return lines
}
