package transition

import (
	"slices"

	"github.com/ticktree/ticktree/internal/tree/spec"
)

// Not every halt is logged, and not every change from RUNNING to IDLE is a halt. Under version 4, some of Nav2's controls
// reset themselves just before they give a result. Under version 3, a parent resets its children without a record.

// mayResetItself reports whether a result straight after the node's reset could belong to the same run. It could not begin
// a new one, in which the node would first report RUNNING.
func (n *node) mayResetItself() bool {
	return n.status == spec.Running && !n.has(silent|quietIfIdle)
}

// settleReset takes the reset that was held back for a halt, unless the next change, which may be nil, is the node's result.
func (a *Assembler) settleReset(next *Change) {
	if a.reset.UID == 0 {
		return
	}
	reset, n := a.reset, &a.nodes[a.reset.UID]
	a.reset = Change{}
	isOwn := next != nil && next.UID == n.UID && next.Status.IsFinished() && settlingGuard(n, next.Status) == "" &&
		(n.Rules().Flow != spec.Unknown || next.At-reset.At < pause)
	if !isOwn {
		a.addIdle(n)
	}
}

// haltBelow notes a halt for all that is RUNNING below a node, children first, whether or not the log has one.
func (a *Assembler) haltBelow(n *node) {
	for _, child := range n.children {
		if isRunning(child) {
			a.haltBranch(child)
		}
	}
}

func (a *Assembler) haltBranch(n *node) {
	h := halt{n, a.now, a.paused}
	if i := slices.IndexFunc(a.halts, func(h halt) bool { return h.node == n }); i >= 0 {
		h = a.halts[i]
		a.halts = slices.Delete(a.halts, i, i+1)
	}
	a.haltBelow(n)
	a.halts = append(a.halts, h)
}

// preemptedAbove returns the ancestor of a node whose reactive parent has just found an earlier child RUNNING, or else the node.
func (a *Assembler) preemptedAbove(n *node) *node {
	for above := n.parent; above != nil && isRunning(above); above = above.parent {
		if a.isPreempted(above) {
			return above
		}
	}
	return n
}
