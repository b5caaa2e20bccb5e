package bt

import (
	"fmt"
	"slices"
	"time"

	"github.com/ticktree/ticktree/internal/engine/tape"
)

// This file keeps who watches an instance, and tells them of events. observe_tick.go makes the events of nodes.

// Observe calls f with every event, on the goroutine that ticks, until stop is called. If it is called
// during a tick, events begin with the next one. An observer that panics is stopped, and that is a [Fault].
// While any observer is attached, each tick reads the clock, and each node takes a few nanoseconds longer.
func (in *Instance) Observe(f func(Event)) (stop func()) {
	all, o := &in.engine.needServices().observers, &observer{f}
	all.attached, all.program = append(slices.Clip(all.attached), o), nil
	return func() { all.detach(o) }
}

type observer struct{ notify func(Event) }

// observers are all that an observed program reports to.
type observers struct {
	attached  []*observer // never changed in place
	listening []*observer // as attached when the tick began

	tapes, taping []*tape.Writer // as attached and listening are
	cleanupsOnly  bool           // the root is not ticked in this tick
	holdsTick     bool           // Run has yet to say whether the tick overran

	notifying bool // one of several observers has been called, and no node is to blame for a hang

	// For the fast paths.
	audience audience
	observer func(Event)
	tape     *tape.Writer
	calling  int32    // the UID of the node that the one observer is being told of, ofTheTick, or 0
	program  *program // as last chosen; nil if anything that decides it has changed

	interceptor interceptor
	starting    func(node int32) // hears of a start before the node's logic runs

	timing  bool
	inner   time.Duration // spent so far within the node being timed, but not by it
	timings []NodeTime    // of this tick
}

// An interceptor can pause a node, and impose Success or Failure on it. Idle leaves it alone.
type interceptor interface {
	Before(node int32) Status
	After(node int32, result Status) Status
}

func (all *observers) detach(o *observer) {
	o.notify, all.audience, all.program = nil, several, nil
	all.attached = slices.DeleteFunc(slices.Clone(all.attached), func(other *observer) bool { return other == o })
}

// begin fixes who hears of the coming tick or halt, and returns the program that tells them.
func (all *observers) begin(t *Tree) *program {
	if len(all.tapes) > 0 {
		all.readyTapes()
	}
	if all.program == nil || all.program.Tree != t {
		all.listening, all.taping = all.attached, all.tapes
		all.findAudience()
		all.program = all.choose(t)
	}
	return all.program
}

func (all *observers) choose(t *Tree) *program {
	switch {
	case all.timing || all.interceptor != nil || all.starting != nil:
		return t.thorough()
	case len(all.listening)+len(all.taping) > 0:
		return t.observed()
	}
	return t.plain
}

func (e *engine) observers() *observers { return &e.extra.services.observers }

func (e *engine) emit(event Event) {
	if !e.program.isObserved {
		return
	}
	event.Now = e.Now()
	all := e.observers()
	for _, t := range all.taping {
		e.writeEvent(t, &event)
	}
	for _, o := range all.listening {
		if o.notify != nil {
			all.notify(e, o, &event)
		}
	}
}

// announce emits an event between ticks.
func (e *engine) announce(event Event) error {
	e.enter()
	defer e.leave()
	e.emit(event)
	return e.haltAfterFault()
}

// notify records an observer's panic without unwinding, so that the other observers still hear the event.
func (all *observers) notify(e *engine, o *observer, event *Event) {
	defer func() {
		all.notifying = false
		if thrown := recover(); thrown != nil {
			all.blame(&e.Context, o, event.Node, thrown, event.Kind != EventFault)
		}
	}()
	all.notifying = true
	o.notify(*event)
}

// blame stops an observer that panicked. If that cuts a node's tick short, its ancestors have started and must end.
func (all *observers) blame(c *Context, o *observer, at NodeInfo, thrown any, cutsShort bool) {
	all.detach(o)
	fault := panicFault(at, thrown)
	fault.Err = fmt.Errorf("in an observer: %w", fault.Err)
	c.record(fault)
	if at.UID() != 0 && cutsShort {
		c.state.markStarted(c.program, c.state.caller(c.program, &c.program.nodes[at.ref.id]))
	}
}

func (all *observers) beginTick(e *engine) (began time.Time) {
	all.tellOfTick(e, EventTickBegin, Idle)
	if all.timing {
		all.timings, began = all.timings[:0], time.Now()
	}
	return began
}

func (all *observers) endTick(e *engine, s Status, began time.Time) {
	if !all.timing && !e.hasError {
		all.tellOfTick(e, EventTickEnd, s)
		return
	}
	event := Event{Kind: EventTickEnd, Status: s}
	if all.timing {
		event.Took = time.Since(began)
	}
	if s == Failure {
		event.Err = e.rootReason()
	}
	e.emit(event)
}
