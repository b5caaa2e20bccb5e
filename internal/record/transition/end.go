package transition

import (
	"slices"

	"github.com/ticktree/ticktree/internal/record"
	"github.com/ticktree/ticktree/internal/tree/def"
	"github.com/ticktree/ticktree/internal/tree/spec"
)

// End is Flush for the end of a log, which may come in the middle of a tick. How such a tick went on is unknown, so it
// is left out, and so is a halt that has not reached its cause; isWhole is then false. If the log is known to be cut,
// any tick in which the root has given no result is taken to be such a tick.
func (a *Assembler) End(isCut bool) (ticks []record.Tick, isWhole bool) {
	a.settleReset(nil)
	isWhole = len(a.halts) == 0
	if len(a.path) > 0 && (isCut || a.mustGoOn() || !isWhole && !a.halts[0].paused && len(a.top().children) > 0) {
		for _, v := range a.path {
			a.depth[v.UID] = 0
		}
		a.path, a.tick.Events, a.times, isWhole = nil, a.tick.Events[:a.tick.Before], a.times[:a.tick.Before], false
		a.tick.Number--
	}
	a.halts = nil
	return a.Flush(), isWhole
}

// mustGoOn reports whether the rules of the nodes call for another change in this tick.
func (a *Assembler) mustGoOn() bool {
	for i := range a.path {
		v := &a.path[i]
		switch {
		case len(v.children) == 0:
		case v.has(silent) && v.status != spec.Running && a.synced: // it has yet to say what it returns
			return true
		case v.last == nil:
			return !v.has(waits)
		case v.gave.IsFinished() && !v.canStayRunning(), v.owesALaterChild():
			return true
		}
	}
	return false
}

// canStayRunning reports whether the node may return RUNNING, with no further change, after its child's result.
func (v *visit) canStayRunning() bool {
	rules, wasReset := v.Rules(), v.last.status == spec.Idle
	switch {
	case rules.Flow == spec.Unknown, rules.Flow == spec.Wrap && rules.Results[v.gave].Has(spec.Runs):
		return true
	case v.has(reactive):
		return wasReset && v.gave == rules.GoOn.Only() && slices.ContainsFunc(v.children[v.last.position:], isRunning)
	case v.has(together):
		return !v.has(prompt) || !wasReset && slices.ContainsFunc(v.children, isRunning) && !v.hasEnoughResults()
	case v.has(prompt), rules.Flow == spec.Gate: // a gate returns what its child does
		return false
	case v.has(inTurn):
		return v.gave == rules.GoOn.Only() && (v.last.position < len(v.children) || v.has(loops))
	}
	return v.has(loops | repeats)
}

// hasEnoughResults reports whether a node that counts its children's results must end.
func (v *visit) hasEnoughResults() bool {
	counts := map[spec.Status]int{}
	for _, child := range v.children {
		counts[child.status]++
	}
	successes, failures, known := v.Use().Thresholds(len(v.children))
	return known && !v.Rules().WaitsForAll && v.Rules().Flow == spec.SideBySide &&
		(counts[spec.Success] >= successes || counts[spec.Failure] >= failures || len(v.children)-counts[spec.Failure] < successes)
}

// owesALaterChild reports whether the node must still start or halt a child after the one that it ticked last.
func (v *visit) owesALaterChild() bool {
	return slices.ContainsFunc(v.children[v.last.position:], func(n *node) bool {
		if v.has(reactive) {
			return !v.gave.IsFinished() && isRunning(n)
		}
		mayBeSkipped := n.has(maySkip) || n.Attrs[def.SkipIf]+n.Attrs[def.While] != ""
		return v.has(together) && v.has(prompt) && v.Kind == record.Start && n.status == spec.Idle && !mayBeSkipped && !v.has(inTurn)
	})
}
