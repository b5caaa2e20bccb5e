package diff

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/ticktree/ticktree/internal/load/project"
	"github.com/ticktree/ticktree/internal/run/scenario"
	"github.com/ticktree/ticktree/internal/run/sim"
	"github.com/ticktree/ticktree/internal/run/verify"
	"github.com/ticktree/ticktree/internal/tree/def"
	"github.com/ticktree/ticktree/internal/tree/outline"
	"github.com/ticktree/ticktree/internal/tree/spec"
)

// A small edit to a large tree need not cost a search of all of it. Two branches are put under an unknown decorator,
// which may tick and halt them at any time, with any values in their entries. If they do the same there, they do in
// their trees too. If not, that says nothing, since their trees may never use them so.

// A branchProver compares branches by themselves.
type branchProver struct {
	ctx     context.Context
	both    [2]*edition
	options verify.Options
	isSpent bool // a search has run out of budget, so a larger branch's would too

	states      int // of the proofs so far
	assumptions []string
}

// newBranchProver returns nil if something about the trees goes beyond the borders of a branch.
func newBranchProver(ctx context.Context, both [2]*edition, o verify.Options) *branchProver {
	const states, memory = 2000, 2 << 20 // so that little is lost by trying
	sc := both[0].Scenario
	seesInside := func(n outline.Node) bool { return n.Attr(def.HaltFirst) != nil || n.Impl.PortFor(spec.Watches) != nil }
	if len(sc.Leaves)+len(sc.Triggers)+len(sc.Decisions) > 0 || !slices.Equal(both[0].timers(), both[1].timers()) ||
		slices.ContainsFunc(both[0].outline.Nodes, seesInside) || slices.ContainsFunc(both[1].outline.Nodes, seesInside) {
		return nil
	}
	o.MaxStates, o.MaxMemory = min(cmp.Or(o.MaxStates, states), states), min(cmp.Or(o.MaxMemory, memory), memory)
	return &branchProver{ctx: ctx, both: both, options: o}
}

// prove reports whether two branches do the same, and gives the pairs of entries that this takes for one.
func (p *branchProver) prove(tops [2]int32) (pairs [][2]outline.Entry, same bool) {
	if p.isSpent || tops[0] == 0 {
		return nil, false
	}
	var alone [2]verify.Edition
	var origins [2]map[outline.Entry]outline.Entry
	for i, e := range p.both {
		// A cleanup that is left runs among those of the rest of the tree, and may keep them waiting.
		if seesKeptResult(e.outline, tops[i], tops[i]) || e.outline.HasCleanups(tops[i]) {
			return nil, false
		}
		branch, err := e.branch(tops[i])
		if err != nil {
			return nil, false
		}
		// Taken out of its tree, the branch must still be the same program, which it is not if it had two keys for one entry.
		m := newMatcher([2]*edition{branch, e})
		if m.movesEntries = true; !m.branches([2]int32{1, tops[i]}) {
			return nil, false
		}
		alone[i], origins[i] = branch.Edition, m.partners[0]
	}
	c, err := verify.CompareBranches(p.ctx, alone, p.options)
	if err != nil || c.Run != nil || c.Stopped != "" || len(c.Gaps) > 0 {
		p.isSpent = err != nil || c.Run == nil
		return nil, false
	}
	p.states, p.assumptions = p.states+c.States, append(p.assumptions, c.Assumptions...)
	for entry, before := range origins[0] {
		if after, inBoth := origins[1][entry]; inBoth && entry.Scope == 0 {
			pairs = append(pairs, [2]outline.Entry{before, after})
		}
	}
	return pairs, true
}

// branch returns a branch as a main tree, under an unknown decorator.
func (e *edition) branch(top int32) (*edition, error) {
	const id = "the rest of the tree" // which no element can be called
	whole, given := e.Project, e.Scenario
	p := &project.Project{Trees: maps.Clone(whole.Trees), Order: whole.Order, Enums: whole.Enums, Catalog: whole.Catalog, StandIns: whole.StandIns}
	p.Trees[id] = &def.Tree{ID: id, Root: &def.Node{Type: id, Children: []*def.Node{e.outline.Nodes[top].Node}}}
	return newEdition(Tree{Project: p, Main: id}, scenario.Scenario{Period: e.sim.Period(), Enums: given.Enums, StandIns: given.StandIns}, sim.Options{})
}
