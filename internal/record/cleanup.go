package record

import (
	"slices"

	"github.com/ticktree/ticktree/internal/tree/spec"
)

// A cleanup that a halted node has left is ticked after the root, and is a root of its own until it ends.

// IsCleanup reports whether a node is the child that a halt of its parent leaves to the instance.
func (h Header) IsCleanup(uid int) bool {
	parent := h.Nodes[uid-1].Parent
	return parent != 0 && uid != parent+1 && h.Nodes[parent-1].Rules().Flow == spec.CleanUp
}

// IsWithin reports whether a node is top or one of its descendants.
func (h Header) IsWithin(uid, top int) bool {
	for uid > top {
		uid = h.Nodes[uid-1].Parent
	}
	return uid == top
}

// LeftCleanups holds, for each event of a tick, the UID of the left cleanup within which it came, or 0.
// It is nil for a tick that has none.
type LeftCleanups []int

// At is for the event at an index.
func (l LeftCleanups) At(event int) int {
	if l == nil {
		return 0
	}
	return l[event]
}

// LeftCleanups finds those that were ticked after the root. The halts that follow a fault count for none.
func (h Header) LeftCleanups(t *Tick) (left LeftCleanups) {
	end := len(t.Events)
	for end > t.Before && t.Events[end-1].Kind == Halt {
		end--
	}
	from := end
	for from > t.Before && (t.Events[from-1].UID != 1 || t.Events[from-1].Kind == Halt) {
		from--
	}
	if from == end || from == t.Before && !t.CleanupsOnly {
		return nil
	}
	left = make(LeftCleanups, len(t.Events))
	top := 0
	for i, e := range slices.Backward(t.Events[from:end]) { // a cleanup's own event is the last of its part
		if top == 0 || !h.IsWithin(e.UID, top) {
			for top = e.UID; top != 0 && !h.IsCleanup(top); {
				top = h.Nodes[top-1].Parent
			}
		}
		left[from+i] = top
	}
	return left
}

// CutsOffCleanup reports whether the program halted a left cleanup before the tick, as Stop does at its limit.
func (h Header) CutsOffCleanup(t *Tick) bool {
	return slices.ContainsFunc(t.Events[:t.Before], func(e Event) bool { return e.Kind == Halt && h.IsCleanup(e.UID) })
}

// InheritsCleanup reports whether the tick goes on with a cleanup that was left before it.
func (h Header) InheritsCleanup(t *Tick) bool {
	for i, top := range h.LeftCleanups(t) {
		if top != 0 && !slices.ContainsFunc(t.Events[t.Before:i], func(e Event) bool { return e.Kind == Halt && e.UID == h.Nodes[top-1].Parent }) {
			return true
		}
	}
	return false
}

// HasCleanups reports whether any node may leave one.
func (h Header) HasCleanups() bool {
	return slices.ContainsFunc(h.Nodes, func(n Node) bool { return h.IsCleanup(n.UID) })
}

// CleanupsInALog is the notice for ticks that are pieced together from changes of status.
const CleanupsInALog = "changes of status do not show that a cleanup runs after the root, so the ticks are wrong while one outlasts a halt; a trace has them right"
