package transition

import (
	"slices"
	"time"

	"github.com/ticktree/ticktree/internal/record"
	"github.com/ticktree/ticktree/internal/tree/def"
	"github.com/ticktree/ticktree/internal/tree/spec"
)

// pause is the silence that ends a tick where the rules of the nodes leave it open.
const pause = time.Millisecond

// An Assembler turns changes into the best ticks that they allow. It may begin in the middle of a run.
//
// It walks the tree as the tick must have: the path holds the nodes whose tick has begun and not ended.
// A change that the walk cannot reach from there belongs to the next tick. A tick that changes nothing
// cannot be seen, and is not counted.
type Assembler struct {
	nodes  []node
	path   []visit
	depth  []int // by UID: its place in path, from 1; 0 if it is not there
	resume []int // by UID: the position of the child that it ticked last since it started
	synced bool  // the root was seen to start or end, so that what is IDLE here is so in the program

	hidesResets bool // a node may be halted without a change to say so

	reset  Change // of a node that may have reset itself, until the next change tells; no UID if there is none
	halts  []halt // those whose cause is still to be seen
	now    time.Duration
	paused bool // since the last change that was not a mere reset

	tick   record.Tick
	times  []time.Duration // of its events
	origin time.Duration   // of tick 1
	done   []record.Tick
}

// NewAssembler returns an Assembler for the tree that h describes.
func NewAssembler(h record.Header) *Assembler {
	nodes := newNodes(h)
	target, _ := spec.ParseTarget(h.Target) // none, if it is not known
	return &Assembler{nodes: nodes, depth: make([]int, len(nodes)), resume: make([]int, len(nodes)), hidesResets: target.In(spec.Version3)}
}

// Add returns the ticks that a change shows to be over. It ignores an unknown node or status.
func (a *Assembler) Add(c Change) []record.Tick {
	if c.UID < 1 || c.UID >= len(a.nodes) || c.Status > spec.Skipped {
		return nil
	}
	a.settleReset(&c)
	a.paused = a.paused || c.At-a.now >= pause
	a.now = c.At
	switch n := &a.nodes[c.UID]; {
	case c.Status == spec.Idle && n.mayResetItself():
		a.reset = c
	case c.Status == spec.Idle:
		a.addIdle(n)
	default:
		if a.hidesResets && c.Status.IsFinished() {
			a.haltBelow(n)
		}
		a.placeHalts(n)
		a.addStatus(n, c.Status)
		a.paused = false
	}
	return a.take()
}

// Flush ends the tick in progress. More changes may follow.
//
// If the last changes halted the whole tree, they come as a tick in which nothing ran: its status is
// SKIPPED, and all its events are Before it.
func (a *Assembler) Flush() []record.Tick {
	a.settleReset(nil)
	a.placeHalts(nil)
	for i := range a.path {
		a.path[i].isCut = true
	}
	a.leaveTo(0)
	if a.tick.Before > 0 {
		a.beginTick(a.now)
		a.endTick(spec.Skipped)
	}
	return a.take()
}

func (a *Assembler) take() (ticks []record.Tick) {
	ticks, a.done = a.done, nil
	return ticks
}

func (a *Assembler) addStatus(n *node, s spec.Status) {
	depth := a.depth[n.UID]
	switch {
	case s == spec.Running && depth > 0: // it says only now what its tick returns
		a.leaveTo(depth)
		if !n.isSeen { // it was only taken to be RUNNING before
			a.top().Kind, a.synced = record.Start, a.synced || n.parent == nil
		}
		a.top().until, n.isSeen = a.now, true
		a.leave(spec.Running)
		return
	case s == spec.Running && n.status == spec.Running:
		return
	case depth > 0:
		if a.leaveTo(depth); !a.top().canEnd(a.paused) {
			a.leaveTo(0)
		}
	}
	isNew := a.depth[n.UID] == 0 && n.status != spec.Running
	a.reach(n, a.now, a.paused)
	v := a.top()
	if n.isSeen = true; isNew {
		v.Kind = record.Start
		a.synced = a.synced || n.parent == nil
	}
	if s == spec.Running {
		v.since = a.now
		if n.status = spec.Running; n.has(silent) && len(n.children) > 0 {
			a.leave(s) // without having ticked a child
		}
		return
	}
	if guard := settlingGuard(n, s); isNew && guard != "" {
		v.Kind, v.Guard = record.Guard, guard
	} else if n.has(inTurn) && s == n.Rules().GoOn.Only() {
		a.passOver(len(n.children) + 1)
	}
	a.top().until = a.now
	a.leave(s)
}

// settlingGuard names the guard that must have given the result of a node which did not report its entry.
func settlingGuard(n *node, s spec.Status) string {
	guard := def.FailureIf
	if s == spec.Success {
		guard = def.SuccessIf
	}
	if n.has(silent|quietIfIdle) || !s.IsFinished() || n.Attrs[guard] == "" {
		return ""
	}
	return guard
}

func (a *Assembler) beginTick(at time.Duration) {
	if a.tick.Number == 0 {
		a.origin = at
	}
	a.tick.Number++
	a.tick.Time = max(a.tick.Time, float64(at-a.origin)/float64(time.Second)) // a wall clock can step back
}

func (a *Assembler) addEvent(e record.Event, at time.Duration) {
	a.tick.Events, a.times = append(a.tick.Events, e), append(a.times, at)
}

func (a *Assembler) endTick(s spec.Status) {
	for i, at := range a.times {
		if at != unreported {
			a.tick.Events[i].After = record.Seconds(at - a.origin - record.Duration(a.tick.Time))
		}
	}
	a.times = a.times[:0]
	a.tick.Status, a.synced = s, a.synced || s != spec.Running
	a.done = append(a.done, a.tick)
	a.tick = record.Tick{Number: a.tick.Number, Time: a.tick.Time}
}

// A halt is a change from RUNNING to IDLE.
type halt struct {
	*node
	at     time.Duration
	paused bool
}

func (a *Assembler) addIdle(n *node) {
	if n.status != spec.Running {
		n.status = spec.Idle
		return
	}
	if depth := a.depth[n.UID]; depth > 0 && len(a.halts) == 0 && a.wasSkipped(depth) {
		a.leaveTo(depth - 1)
		return
	}
	if a.halts = append(a.halts, halt{n, a.now, a.paused}); a.hidesResets {
		n = a.preemptedAbove(n)
		a.haltBranch(n)
	}
	if a.paused = false; n.parent == nil || a.isPreempted(n) {
		a.placeHalts(nil)
	}
}

// isPreempted reports whether a reactive parent has just found an earlier child RUNNING.
func (a *Assembler) isPreempted(n *node) bool {
	depth := a.depth[n.Parent]
	if depth == 0 || !n.parent.has(reactive) {
		return false
	}
	last := a.path[depth-1].last
	return last != nil && last != n && last.status == spec.Running
}

// placeHalts gives each halted branch to a tick. Next is the node that changes after them, or nil.
func (a *Assembler) placeHalts(next *node) {
	if len(a.halts) == 0 {
		return
	}
	// Children come before their parent, so the branches show from the end.
	var branches [][]halt
	for rest := a.halts; len(rest) > 0; {
		first := len(rest) - 1
		for top := rest[first].node; first > 0 && rest[first-1].isBelow(top); {
			first--
		}
		branches, rest = append(branches, rest[first:]), rest[:first]
	}
	for _, branch := range slices.Backward(branches) {
		a.placeBranch(branch, next)
	}
	a.halts = a.halts[:0]
}

func (n *node) isBelow(ancestor *node) bool {
	for n != nil && n.UID > ancestor.UID {
		n = n.parent
	}
	return n == ancestor
}

func (a *Assembler) placeBranch(branch []halt, next *node) {
	first, top := branch[0], branch[len(branch)-1].node
	if depth := a.depth[top.Parent]; depth > 0 {
		a.leaveTo(depth)
		if v := a.top(); !v.canHalt(top, first.paused && next != v.node) {
			a.leaveTo(0)
		}
	}
	if top.parent == nil {
		a.leaveTo(0)
	} else {
		a.reach(top.parent, first.at, first.paused)
	}
	for _, h := range branch {
		h.status, h.isSeen = spec.Idle, true
		a.addEvent(record.Event{UID: h.UID, Kind: record.Halt}, h.at)
	}
	if top.parent == nil {
		a.tick.Before, a.synced = len(a.tick.Events), true
		return
	}
	a.paused = false // a timer may halt a child some time before its parent's result
	if v := a.top(); top.Attrs[def.While] != "" && v.has(inTurn) && !v.has(reactive) {
		a.skip(top, def.While) // such a parent never halts a child by itself
	}
}
