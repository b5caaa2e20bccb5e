// Package transition converts between ticks and what BehaviorTree.CPP reports instead: the changes of
// each node's stored status.
package transition

import (
	"time"

	"github.com/ticktree/ticktree/internal/record"
	"github.com/ticktree/ticktree/internal/tree/spec"
)

// A Change is a node's new status.
type Change struct {
	At     time.Duration
	UID    int
	Status spec.Status
}

// traits are what a type's rules imply for the order of changes.
type traits uint16

const (
	inTurn      traits = 1 << iota // ticks its children left to right, until one is RUNNING
	reactive                       // begins at its first child on every tick, and resets all but the RUNNING one
	together                       // goes on past a RUNNING child
	repeats                        // ticks a finished child again without a reset
	loops                          // may go back to a child within a tick
	prompt                         // never ends a tick as RUNNING unless a child is
	waits                          // may stay RUNNING before it ticks its first child
	silent                         // does not report RUNNING on entry
	maySkip                        // may return SKIPPED and report nothing
	quietIfIdle                    // reports RUNNING on entry only if it goes on to tick its child
	resetsLate                     // resets its child after its own result
	remembers                      // may begin at a later child than the first
)

// traitsOf works them out from a node's Spec.
func traitsOf(n *record.Node, children int) traits {
	u := n.Use()
	switch {
	case children == 0:
		return silent | waits
	case u.Flow == spec.Unknown:
		return together | loops // anything is possible
	}
	alone := u.AloneResults()
	return inTurn.when(u.TakesTurns()) |
		reactive.when(u.Flow == spec.Reactive) |
		together.when(u.PassesRunning()) |
		repeats.when(u.LeavesFinished().Has(spec.Succeeds) && !u.TakesTurns()) |
		loops.when(u.GoesBack()) |
		prompt.when(!u.RunsByItself()) |
		waits.when(alone.Has(spec.Runs) && u.Logs == spec.Logging{}) |
		silent.when(u.Logs.Quiet) |
		maySkip.when(alone.Has(spec.Skips)) |
		quietIfIdle.when(u.Logs.QuietAlone) |
		resetsLate.when(u.Logs.ResetsLate) |
		remembers.when(u.RemembersPosition())
}

func (t traits) when(holds bool) traits {
	if holds {
		return t
	}
	return 0
}

// A node is a node of the header and its stored status.
type node struct {
	record.Node
	traits
	children []*node
	parent   *node // nil for the root
	position int   // among its siblings, from 1
	status   spec.Status
	isSeen   bool // it has reported a change
}

// mayPredate reports whether the node may have been RUNNING since before the first change.
func (n *node) mayPredate() bool { return n == nil || !n.isSeen && n.parent.mayPredate() }

func (t traits) has(some traits) bool { return t&some != 0 }

// newNodes returns the nodes by UID. The first is unused.
func newNodes(h record.Header) []node {
	nodes := make([]node, len(h.Nodes)+1)
	for i, described := range h.Nodes {
		n := &nodes[i+1]
		n.Node = described
		if n.Parent != 0 {
			n.parent = &nodes[n.Parent]
			n.parent.children = append(n.parent.children, n)
			n.position = len(n.parent.children)
		}
	}
	for i := range nodes {
		nodes[i].traits = traitsOf(&nodes[i].Node, len(nodes[i].children))
	}
	return nodes
}
