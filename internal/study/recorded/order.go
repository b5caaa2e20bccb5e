package recorded

import (
	"slices"

	"github.com/ticktree/ticktree/internal/record"
	"github.com/ticktree/ticktree/internal/tree/def"
	"github.com/ticktree/ticktree/internal/tree/spec"
)

// A trace lists the ends of a tick's calls. This file works out from them when each node and each script ran.

// An instant is a place in a tick: the index of the next event, and a step among all that leads up to that event.
// The steps go from the post scripts of the event before, through each node that begins, from the root down, to the event.
type instant int64

const (
	stepsPerEvent = 1 << 40
	firstNodeStep = 8 // after the post scripts and the program's writes
	stepsPerNode  = 8 // its guards, and itself
	givenStep     = firstNodeStep - 1
)

func at(event int, step int64) instant { return instant(int64(event)*stepsPerEvent + step) }

func nodeStep(uid, stage int) int64 { return firstNodeStep + int64(uid)*stepsPerNode + int64(stage) }

// A period is from one instant to another. What happened in it may have happened at any of them.
type period struct{ from, to instant }

// A call is an event, with where it began among the tick's events.
type call struct {
	*record.Event
	index    int
	begin    int // the first event of its descendants, or its own
	earliest int // before the halts that it may have caused as it began
}

// faulted is the kind of the event that stands for a call which a fault cut short.
const faulted = "fault"

// callsOf returns a call for each event, and one for each node that faulted.
func (f *Flow) callsOf(t *record.Tick) []call {
	calls, begun := make([]call, 0, len(t.Events)+len(t.Faults)), map[int]int{}
	add := func(e *record.Event, index int) call {
		c := call{Event: e, index: index, begin: index}
		if first, has := begun[e.UID]; has {
			c.begin = first
		}
		for c.earliest = c.begin; c.earliest > t.Before && e.Kind != record.Halt; c.earliest-- {
			if before := &t.Events[c.earliest-1]; before.Kind != record.Halt || before.UID < e.UID {
				break
			}
		}
		calls = append(calls, c)
		return c
	}
	stopped := stoppedAt(t)
	for i := 0; ; i++ {
		for _, fault := range t.Faults {
			// After the node's own event, the fault is that of a post script.
			if i == stopped && fault.UID > 0 && (i == t.Before || t.Events[i-1].UID != fault.UID) {
				add(&record.Event{UID: fault.UID, Kind: faulted}, i)
			}
		}
		if i == len(t.Events) {
			return calls
		}
		c := add(&t.Events[i], i)
		delete(begun, c.UID)
		for up := f.tree.Nodes[c.UID].Parent; up != 0; up = f.tree.Nodes[up].Parent {
			if _, has := begun[up]; has {
				break
			}
			begun[up] = c.begin
		}
		if i+1 == t.Before {
			clear(begun)
		}
	}
}

// stoppedAt returns the index of the first of the halts that end a tick. A fault comes no earlier.
func stoppedAt(t *record.Tick) int {
	i := len(t.Events)
	for i > t.Before && t.Events[i-1].Kind == record.Halt {
		i--
	}
	return i
}

// A stage is one part of a call: a guard, the node itself, or a post script.
type stage struct {
	period         // of its writes
	reads   period // when it began
	certain bool   // it ran
}

// stageOf says when a script of a call ran, or for "" the node itself. It is false if that did not run.
func (a *Account) stageOf(c call, script string) (s stage, ran bool) {
	if script == "" {
		return a.ownStage(c), c.Kind != record.Guard
	}
	if place := slices.Index(def.Guards, script); place >= 0 {
		step := nodeStep(c.UID, place)
		s.period = period{at(c.earliest, step), at(c.begin, step)}
		switch decided := slices.Index(def.Guards, c.Guard); c.Kind {
		case record.Halt: // a node that a fault cut short has no other event
			ran = len(a.tick.Faults) > 0 && c.index >= stoppedAt(&a.tick)
		case record.Running:
			ran, s.certain = script == def.While, true
		case record.Start:
			ran, s.certain = true, true
		default:
			ran, s.certain = decided < 0 || place <= decided, decided >= 0 && (c.Guard != def.While || script == def.While)
		}
	} else {
		after := at(c.index+1, int64(slices.Index(def.PostScripts, script)))
		s.period, s.certain = period{after, after}, true
		ran = runsAfter(script, c.Event) && !a.isOverruled(c)
	}
	s.reads = s.period
	return s, ran
}

func (a *Account) ownStage(c call) stage {
	step := nodeStep(c.UID, len(def.Guards))
	s := stage{period{at(c.begin, step), at(c.index, stepsPerEvent-1)}, period{at(c.begin, step), at(c.begin, step)}, true}
	if !a.tree.IsLeaf(c.UID) {
		s.from, s.reads.from = at(c.earliest, step), at(c.earliest, step)
	}
	if a.tree.Nodes[c.UID].Rules().Flow == spec.EachItem { // it writes the item, and then ticks its child
		s.to = s.reads.to
	}
	return s
}

func runsAfter(script string, e *record.Event) bool {
	switch script {
	case def.OnHalted:
		return e.Kind == record.Halt
	case def.OnSuccess:
		return e.Status == spec.Success
	case def.OnFailure:
		return e.Status == spec.Failure
	}
	return e.Status == spec.Success || e.Status == spec.Failure
}

// isOverruled reports whether a result was forced in place of the one that the call gave.
func (a *Account) isOverruled(c call) bool {
	if c.index+1 >= len(a.tick.Events) {
		return false
	}
	next := &a.tick.Events[c.index+1]
	return next.UID == c.UID && next.Kind == record.Guard && !slices.Contains(def.Guards, next.Guard)
}
