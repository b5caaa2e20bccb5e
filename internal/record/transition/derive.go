package transition

import (
	"time"

	"github.com/ticktree/ticktree/internal/record"
	"github.com/ticktree/ticktree/internal/tree/spec"
)

// A Deriver turns ticks into the changes that BehaviorTree.CPP would report for them.
//
// An event comes when a node's tick ends, so a parent's entry is reported when the first event below it
// shows it. Halts wait for the next result: a parent resets its finished and RUNNING children in one sweep.
type Deriver struct {
	nodes  []node
	ticked []*node // by UID: the child that was entered last, if only to be halted
	gave   []*node // by UID: the child that returned last
	halted []*node
	isHalt []bool // by UID: it is in halted

	header record.Header
	goesOn []bool // by UID: it is a cleanup that is RUNNING, which no reset from above reaches
	left   int    // the UID of the left cleanup that is being ticked, or 0

	now     time.Duration
	changes []Change
}

// NewDeriver returns a Deriver for the ticks that follow h.
func NewDeriver(h record.Header) *Deriver {
	nodes := newNodes(h)
	size := len(nodes)
	return &Deriver{nodes: nodes, ticked: make([]*node, size), gave: make([]*node, size), isHalt: make([]bool, size), header: h, goesOn: make([]bool, size)}
}

// Add returns the changes of the next tick, at the tick's time unless its events have their own.
func (d *Deriver) Add(t record.Tick) []Change {
	d.now, d.changes = record.Duration(t.Time), make([]Change, 0, 3*len(t.Events))
	root := &d.nodes[1]
	if t.Before > 0 {
		d.now += record.Duration(t.Events[0].After)
	}
	d.follow(&t, 0, t.Before, nil)
	d.now = record.Duration(t.Time)
	if t.Reset {
		clear(d.goesOn)
		d.reset(root)
	}
	d.follow(&t, t.Before, len(t.Events), d.header.LeftCleanups(&t))
	if t.Status.IsFinished() {
		d.reset(root)
	}
	return d.changes
}

// Forget takes every node for IDLE, without a change to say so.
func (d *Deriver) Forget() {
	clear(d.goesOn)
	for i := range d.nodes {
		d.nodes[i].status, d.ticked[i], d.gave[i] = spec.Idle, nil, nil
	}
}

func (d *Deriver) follow(t *record.Tick, from, to int, left record.LeftCleanups) {
	for i := from; i < to; i++ {
		e := &t.Events[i]
		if e.After > 0 {
			d.now = max(d.now, record.Duration(t.Time)+record.Duration(e.After))
		}
		n := &d.nodes[e.UID]
		d.left, d.goesOn[e.UID] = left.At(i), e.Status == spec.Running && d.header.IsCleanup(e.UID)
		if e.Kind == record.Halt {
			d.halted, d.isHalt[e.UID] = append(d.halted, n), true
		} else {
			d.tick(n, e)
		}
	}
	d.reportHalts(nil)
}

func (d *Deriver) tick(n *node, e *record.Event) {
	sweeps := e.Status != spec.Running || n.has(reactive)
	if sweeps {
		d.reportHalts(n)
	} else {
		d.reportHalts(nil)
	}
	d.enter(n)
	d.gave[n.Parent] = n
	if e.Kind != record.Guard && !n.has(silent|quietIfIdle) {
		d.set(n, spec.Running)
	}
	if sweeps && !n.has(resetsLate) {
		for _, child := range n.children {
			if (e.Status != spec.Running || child != d.gave[n.UID]) && !d.goesOn[child.UID] {
				d.reset(child)
			}
		}
	}
	switch {
	case e.Status != spec.Skipped:
		d.set(n, e.Status)
	case len(n.children) == 0 && n.status == spec.Running:
		d.set(n, spec.Idle)
	}
	if sweeps && n.has(resetsLate) {
		d.reset(n.children[0])
	}
	if p := n.parent; p != nil && e.Status.IsFinished() && len(p.children) == 1 && !p.has(resetsLate|inTurn|repeats) {
		d.reset(n)
	} else if n.UID == d.left && e.Status != spec.Running {
		d.reset(n)
	}
}

// enter reports what the ancestors of n did on the way to it.
func (d *Deriver) enter(n *node) {
	p := n.parent
	if p == nil || n.UID == d.left {
		return
	}
	d.enter(p)
	if !p.has(silent) {
		d.set(p, spec.Running)
	}
	if flow := p.Rules().Flow; d.ticked[p.UID] != n && (flow == spec.Recover || flow == spec.Catch && n.position == len(p.children)) {
		for _, sibling := range p.children {
			if sibling != n {
				d.reset(sibling)
			}
		}
	}
	d.ticked[p.UID] = n
}

// reportHalts leaves the children of sweeper, which may be nil, to it.
func (d *Deriver) reportHalts(sweeper *node) {
	for _, n := range d.halted {
		if n.parent == nil || !d.isHalt[n.Parent] && n.parent != sweeper {
			d.reset(n)
		}
	}
	for _, n := range d.halted {
		d.isHalt[n.UID] = false
	}
	d.halted = d.halted[:0]
}

func (d *Deriver) reset(n *node) {
	if n.status == spec.Running || d.ticked[n.UID] != nil {
		for _, child := range n.children {
			if !d.goesOn[child.UID] {
				d.reset(child)
			}
		}
	}
	d.ticked[n.UID] = nil
	d.set(n, spec.Idle)
}

func (d *Deriver) set(n *node, s spec.Status) {
	if n.status != s {
		n.status, d.changes = s, append(d.changes, Change{d.now, n.UID, s})
	}
}
