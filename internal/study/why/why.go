// Package why says, from a trace alone, why a node did what it did. It never works a result out again:
// the events show which rule was applied, and the node's Spec, which the trace carries, words it.
package why

import (
	"cmp"
	"slices"

	"github.com/ticktree/ticktree/internal/record"
	"github.com/ticktree/ticktree/internal/tree/spec"
)

// An Answer explains one node in one tick.
type Answer struct {
	Lines  [][]Span `json:"lines"`  // sentences, a line for each thing that it did
	Places []Place  `json:"places"` // of the nodes that they name
	Text   string   `json:"-"`      // Lines and Places, for a terminal
	Causes []Cause  `json:"-"`      // the events that it names

	vague bool // some node's rule was not known
}

// A Cause is an event of the trace.
type Cause struct {
	Tick, UID int
	Kind      string // as record.Event's, or Fault
	Status    spec.Status
}

// Fault is the Kind of a Cause that is one of a tick's faults.
const Fault = "fault"

// none stands for a missing event.
const none = -1

// An Explainer follows a trace. It keeps the last tick, and a few earlier events of each node.
type Explainer struct {
	header record.Header
	nodes  []node // by UID; the first is unused
	tick   record.Tick
	links  []link // one for each of the tick's events
	left   record.LeftCleanups
	past   int64 // the number of events before the tick
	sweep  int   // the first of the halts that a fault caused

	lookups []lookup // the marks that answers about the tick have read
	orders  []int64  // scratch
}

type node struct {
	*record.Node
	hasNamesake bool
	children    []int
	position    int // among its siblings
	first       int // its first event in the tick
	marks       [markKinds]mark
	drew        draw // its latest
}

// label is what answers call the node.
func (n *node) label() string {
	if n.hasNamesake {
		return cmp.Or(n.Path.String(), n.Name, n.Type)
	}
	return cmp.Or(n.Name, n.Type)
}

// A link ties an event to others of its tick.
type link struct {
	owner         int // the parent's event, during which this one came
	again         int // the same node's next event
	inner, beside int // the first event that it owns, and the owner's next
}

// A mark is a node's latest event of some kind.
type mark struct {
	Cause
	order     int64 // 0 if there was none
	time, lag float64
}

type markKind int

const (
	started   markKind = iota
	returned           // anything but RUNNING
	succeeded          // SUCCESS
	over               // returned, or was halted
	markKinds
)

func (k markKind) fits(e *record.Event) bool {
	switch k {
	case started:
		return e.Kind == record.Start
	case returned:
		return e.Kind != record.Halt && e.Status != spec.Running
	case succeeded:
		return e.Status == spec.Success
	default:
		return e.Status != spec.Running
	}
}

// New returns an Explainer for the trace that h begins.
func New(h record.Header) *Explainer {
	x := &Explainer{header: h, nodes: make([]node, len(h.Nodes)+1)}
	x.nodes[0].Node = new(record.Node)
	names := map[string]int{}
	for _, n := range h.Nodes {
		names[n.Name]++
	}
	for i, n := range h.Nodes {
		me, parent := &x.nodes[i+1], &x.nodes[n.Parent]
		*me = node{Node: &h.Nodes[i], hasNamesake: names[n.Name] > 1, position: len(parent.children), first: none}
		parent.children = append(parent.children, i+1)
	}
	return x
}

// Add moves on to the next tick, which must not change until the one after it is added.
func (x *Explainer) Add(t record.Tick) {
	for i := range x.tick.Events {
		e := &x.tick.Events[i]
		n := &x.nodes[e.UID]
		n.first = none
		m := x.markOf(i)
		for k := range markKinds {
			if k.fits(e) {
				n.marks[k] = m
			}
		}
	}
	if t.Lost > 0 || t.Reset { // what was remembered may no longer be the latest
		for i := range x.nodes {
			clear(x.nodes[i].marks[:])
		}
	}
	for _, d := range t.Draws {
		x.nodes[d.UID].drew = draw{t.Number, d.Outcome}
	}
	x.past += int64(len(x.tick.Events))
	x.tick, x.links = t, slices.Grow(x.links[:0], len(t.Events))[:len(t.Events)]
	x.nodes[0].first, x.lookups, x.left = none, x.lookups[:0], x.header.LeftCleanups(&t)
	for i := len(t.Events) - 1; i >= 0; i-- {
		n := &x.nodes[t.Events[i].UID]
		l := link{owner: x.nodes[n.Parent].first, again: n.first, inner: none, beside: none}
		if x.isLeft(i) {
			l.owner = none
		}
		if l.owner != none {
			l.beside, x.links[l.owner].inner = x.links[l.owner].inner, i
		}
		x.links[i], n.first = l, i
	}
	x.sweep = len(t.Events)
	for len(t.Faults) > 0 && x.sweep > t.Before && t.Events[x.sweep-1].Kind == record.Halt {
		x.sweep--
	}
}

// Explain answers for a node in the tick last added.
func (x *Explainer) Explain(uid int) Answer {
	t := teller{Explainer: x}
	lines := t.tell(uid)
	places := x.places(t.named)
	return Answer{Lines: lines, Places: places, Text: linesText(lines) + t.timesText() + placesText(places), Causes: t.causes, vague: t.vague}
}

// HasEvent reports whether a node did anything in the tick last added.
func (x *Explainer) HasEvent(uid int) bool { return x.nodes[uid].first != none }

// Origin follows the reasons for a node's result in the tick last added down to their end, as its answer does.
// It returns nil if the node was not ticked.
func (x *Explainer) Origin(uid int) *record.Event {
	t, i := teller{Explainer: x, timeless: true}, x.lastTick(uid)
	if i == none {
		return nil
	}
	for next := i; next != none; next = t.result(i).next {
		i = next
	}
	return x.event(i)
}

func (x *Explainer) event(i int) *record.Event { return &x.tick.Events[i] }

func (x *Explainer) nodeAt(i int) *node { return &x.nodes[x.event(i).UID] }

func (x *Explainer) markOf(i int) mark {
	e := x.event(i)
	return mark{Cause{x.tick.Number, e.UID, e.Kind, e.Status}, x.past + int64(i) + 1, x.tick.Time, x.tick.Lag}
}

// latest returns a node's last event of a kind before event i.
func (x *Explainer) latest(uid int, k markKind, i int) mark {
	m := x.nodes[uid].marks[k]
	x.lookups = append(x.lookups, lookup{uid, k})
	for j := x.nodes[uid].first; j != none && j < i; j = x.links[j].again {
		if k.fits(x.event(j)) {
			m = x.markOf(j)
		}
	}
	return m
}

// ticked returns the ticks of children during event i.
func (x *Explainer) ticked(i int) (events []int) {
	for j := x.links[i].inner; j != none; j = x.links[j].beside {
		if x.event(j).Kind != record.Halt {
			events = append(events, j)
		}
	}
	return events
}

// lastTick returns a node's last event in the tick that is no halt.
func (x *Explainer) lastTick(uid int) int {
	last := none
	for j := x.nodes[uid].first; j != none; j = x.links[j].again {
		if x.event(j).Kind != record.Halt {
			last = j
		}
	}
	return last
}

// previous returns the tick of a sibling, or of the node itself, that came just before event i.
func (x *Explainer) previous(i int) int {
	before := none
	if owner := x.links[i].owner; owner != none {
		for j := x.links[owner].inner; j != i; j = x.links[j].beside {
			if x.event(j).Kind != record.Halt {
				before = j
			}
		}
	}
	return before
}
