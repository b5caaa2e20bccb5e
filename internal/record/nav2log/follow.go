package nav2log

import (
	"slices"

	"github.com/ticktree/ticktree/internal/record/transition"
	"github.com/ticktree/ticktree/internal/tree/spec"
)

// A follower keeps the statuses of one tree's nodes, as the log has them. It finds the halts that the log leaves
// out, and the places at which messages were lost.
type follower struct {
	*tree
	*resolver
	assembler *transition.Assembler
	offset    int // of its UIDs in the header
	statuses  []spec.Status
	coming    [][]int32 // by node, its changes from the present on
	steps     []step
	isBroken  bool // the steps do not follow from the statuses before them

	hidesHalts bool
}

// A step is a change that was logged, or a halt that must have been.
type step struct {
	*node
	at       int64
	from, to spec.Status
}

func (f *follower) isRunning(n *node) bool { return f.statuses[n.index] == spec.Running }

// follow returns the steps of some changes of one message, and whether they need nothing to have been lost.
func (f *follower) follow(from, to int) (steps []step, isSound bool) {
	f.steps, f.isBroken = f.steps[:0], false
	if f.beginsCancelled(from, to) {
		f.halt(f.root(), f.changes[from].at)
		f.statuses[0] = spec.Running // as the log will go on to say
		for ; from < to && f.changes[from].to == spec.Idle; from++ {
			f.statuses[f.settled[from].node] = spec.Idle
		}
	}
	for i := from; i < to; i++ {
		if f.changes[i].isOwnReset {
			continue
		}
		s := step{f.placeOf(i).node, f.changes[i].at, f.changes[i].from, f.changes[i].to}
		if f.isRunning(s.node) && s.mayHideOwnReset(f.changes[i]) {
			s.from = spec.Running
		}
		if f.add(s); f.hidesHalts && i+1 < to {
			f.addPreemptions(s, f.placeOf(i+1).node)
		} else if f.hidesHalts {
			f.addPreemptions(s, nil)
		}
	}
	for _, s := range f.steps {
		if s.to.IsFinished() && !f.isRunning(s.node) && slices.ContainsFunc(s.children, f.isRunning) && !f.maySkip && s.isLastOf(f.steps) {
			f.isBroken = true
		}
	}
	return f.steps, !f.isBroken
}

// isLastOf reports whether nothing below a step's node follows it.
func (s step) isLastOf(steps []step) bool {
	for _, later := range slices.Backward(steps) {
		if later == s {
			break
		} else if s.holds(later.node) && later.to != spec.Idle {
			return false
		}
	}
	return true
}

// beginsCancelled reports whether a message begins by halting a child of a root that would not have, and not the root.
// Some releases cancel a goal so.
func (f *follower) beginsCancelled(from, to int) (isCancelled bool) {
	root := f.root()
	for i := from; i < to && f.changes[i].to == spec.Idle; i++ {
		n := f.placeOf(i).node
		if n == root {
			return false
		}
		isCancelled = isCancelled || n.parent == root && f.changes[i].from == spec.Running
	}
	return isCancelled && f.isRunning(root) && !root.mayHalt() && !f.maySkip
}

func (f *follower) add(s step) {
	if f.hidesHalts {
		f.addHaltsBefore(s)
	}
	was := f.statuses[s.index]
	mayBeEnded := s.to == spec.Idle && (f.hidesHalts || len(s.children) > 0) // by a halt that was worked out
	if was != s.from && (was == spec.Running || s.from == spec.Running && !mayBeEnded || was.IsFinished() && s.from.IsFinished()) {
		f.isBroken = true
	}
	if s.to != spec.Idle && f.hasRunningRival(s.node) {
		f.isBroken = true
	}
	if s.from == spec.Idle && was.IsFinished() {
		f.set(step{s.node, s.at, was, spec.Idle})
	}
	f.set(s)
	if f.hidesHalts && s.to.IsFinished() {
		for _, child := range s.children {
			f.reset(child, s.at)
		}
	}
}

// hasRunningRival reports whether the way to a node leads through a parent that would have stayed with another child.
func (f *follower) hasRunningRival(n *node) bool {
	for ; n.parent != nil && !f.maySkip; n = n.parent {
		if !n.parent.mayHalt() && slices.ContainsFunc(n.parent.children, func(other *node) bool { return other != n && f.isRunning(other) }) {
			return true
		}
	}
	return false
}

// addPreemptions adds the halts that the reactive nodes around the last step made when their tick ended, which it did on
// the way to the next node, or to the message's end if that is nil.
func (f *follower) addPreemptions(last step, next *node) {
	for at := last.node; at != nil && at.parent != nil && !at.holds(next); at = at.parent {
		if at.parent.rules.Flow == spec.Reactive && f.isRunning(at) {
			f.haltSiblings(at, last.at)
		}
	}
}

// addHaltsBefore adds those that a step shows to have come: of what its node ends or starts again, and of what it replaces.
func (f *follower) addHaltsBefore(s step) {
	if s.from == spec.Idle && f.isRunning(s.node) && (s.parent == nil || s.parent.rules.Flow == spec.Unknown || s.parent.rules.Withholds.MidRun) {
		f.halt(s.node, s.at)
	}
	if s.to != spec.Running && s.to != spec.Idle && s.mayHalt() {
		for _, child := range s.children {
			f.halt(child, s.at)
		}
	}
	for at := s.node; at.parent != nil && s.to != spec.Idle; at = at.parent {
		if p := at.parent; p.preempts() && p.rules.Flow != spec.Reactive && (at.previous != nil || !p.rules.Rechecks) {
			f.haltSiblings(at, s.at)
		}
	}
}

func (f *follower) haltSiblings(n *node, at int64) {
	for _, sibling := range n.parent.children {
		if sibling != n {
			f.halt(sibling, at)
		}
	}
}

// halt halts what is RUNNING from a node down, children first.
func (f *follower) halt(n *node, at int64) {
	if f.isRunning(n) {
		for _, child := range n.children {
			f.halt(child, at)
			f.reset(child, at)
		}
		f.set(step{n, at, spec.Running, spec.Idle})
	}
}

func (f *follower) reset(n *node, at int64) {
	if was := f.statuses[n.index]; was.IsFinished() {
		f.set(step{n, at, was, spec.Idle})
	}
}

func (f *follower) set(s step) {
	f.statuses[s.index], f.steps = s.to, append(f.steps, s)
}

// lookAhead sets the statuses to what they must be before some changes of one message, by what each node next changes from.
func (f *follower) lookAhead(from, to int) {
	for i := range f.nodes {
		n := &f.nodes[i]
		next, _ := slices.BinarySearch(f.coming[i], int32(from))
		f.coming[i], f.statuses[i] = f.coming[i][next:], spec.Idle
		if len(f.coming[i]) == 0 {
			continue
		}
		if next := int(f.coming[i][0]); next < to || n.parent == nil || f.isRunning(n.parent) {
			f.statuses[i] = f.changes[next].from
			if f.hidesHalts && f.hasUIDs && n.mayHideOwnReset(f.changes[next]) && !n.rules.Logs.Quiet {
				f.statuses[i] = spec.Running
			}
		}
	}
	for i := from; i < to; i++ { // an ancestor that says nothing here is RUNNING all along
		c, n := f.changes[i], f.placeOf(i).node
		for at := n.parent; at != nil && c.to != spec.Idle; at = at.parent {
			if coming := f.coming[at.index]; len(coming) == 0 || int(coming[0]) >= to && !f.changes[coming[0]].from.IsFinished() {
				f.statuses[at.index] = spec.Running
			}
		}
	}
}
