package bt

import (
	"fmt"
	"slices"
	"time"
)

// Observe calls f with every event, on the goroutine that ticks, until stop is called. If it is called
// during a tick, events begin with the next one. An observer that panics is stopped, and that is a [Fault].
// While any observer is attached, a tick of cheap leaves takes many times as long.
func (in *Instance) Observe(f func(Event)) (stop func()) {
	all, o := &in.engine.needServices().observers, &observer{f}
	all.attached = append(slices.Clip(all.attached), o)
	return func() { all.detach(o) }
}

type observer struct{ notify func(Event) }

// observers are all that the observed program reports to.
type observers struct {
	attached    []*observer // never changed in place
	listening   []*observer // as attached when the tick began
	interceptor interceptor
	starting    func(node int32) // hears of a start before the node's logic runs, if there is an observer too

	timing  bool
	inner   time.Duration // spent so far within the node being timed, but not by it
	timings []NodeTime    // of this tick
}

// An interceptor can pause a node, and impose Success or Failure on it. Idle leaves it alone.
type interceptor interface {
	Before(node int32) Status
	After(node int32, result Status) Status
}

// imposedBy stands for a guard's name when an interceptor gave the result.
const imposedBy = "forced"

func (all *observers) detach(o *observer) {
	o.notify = nil
	all.attached = slices.DeleteFunc(slices.Clone(all.attached), func(other *observer) bool { return other == o })
}

// begin fixes who hears of the coming tick or halt, and reports whether anyone does.
func (all *observers) begin() bool {
	all.listening = all.attached
	return len(all.listening) > 0 || all.timing || all.interceptor != nil
}

func (e *engine) emit(event Event) {
	if !e.program.isObserved {
		return
	}
	event.Now = e.Now()
	all := &e.extra.services.observers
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
		if thrown := recover(); thrown != nil {
			all.detach(o)
			fault := panicFault(event.Node, thrown)
			fault.Err = fmt.Errorf("in an observer: %w", fault.Err)
			e.record(fault)
			if event.Node.UID() != 0 && event.Kind != EventFault {
				e.state.markStarted(e.program, e.program.parent(&e.program.nodes[event.Node.id]))
			}
		}
	}()
	o.notify(*event)
}

func (all *observers) beginTick(e *engine) (began time.Time) {
	e.emit(Event{Kind: EventTickBegin})
	if all.timing {
		all.timings, began = all.timings[:0], time.Now()
	}
	return began
}

func (all *observers) endTick(e *engine, s Status, began time.Time) {
	event := Event{Kind: EventTickEnd, Status: s}
	if all.timing {
		event.Took = time.Since(began)
	}
	if s == Failure {
		event.Err = e.rootReason()
	}
	e.emit(event)
}

// tickObserved is tickGuarded with observers, timing and an interceptor.
func tickObserved(e *engine, n *node) Status {
	all := &e.extra.services.observers
	var began time.Time
	outer := all.inner
	if all.timing {
		all.inner, began = 0, time.Now()
	}
	event := all.run(e, n)
	if all.timing {
		event.Took = time.Since(began) - all.inner
		all.timings = append(all.timings, NodeTime{Node: event.Node, Took: event.Took})
	}
	if all.interceptor != nil {
		all.intercept(e, n, &event)
	}
	if event.Status == Failure {
		event.Err = e.reasons().of(n.id)
	}
	e.emit(event)
	n.scripts.afterResult(e, n, event.Status)
	e.rethrow()
	if all.timing {
		all.inner = outer + time.Since(began)
	}
	return event.Status
}

// run lets a guard, the interceptor or the node itself give the result.
func (all *observers) run(e *engine, n *node) Event {
	event := Event{Kind: EventGuard, Node: e.program.info(n.id)}
	if event.Status, event.Guard = n.scripts.askGuards(e, n); event.Status != Idle {
		return event
	}
	if all.interceptor != nil {
		if imposed := all.interceptor.Before(n.id); imposed.isFinished() {
			e.reset(n)
			event.Status, event.Guard = e.end(n, imposed), imposedBy
			return event
		}
	}
	event.Kind = EventRunning
	if !e.state.isRunning(n) {
		event.Kind = EventStart
		if n.preemptsFirst {
			haltLaterBranches(e, n)
		}
		if all.starting != nil {
			all.starting(n.id)
		}
	}
	event.Status = n.own(e, n)
	return event
}

// intercept lets the interceptor replace a result. What the node itself did is reported first.
func (all *observers) intercept(e *engine, n *node, event *Event) {
	imposed := all.interceptor.After(n.id, event.Status)
	if !imposed.isFinished() || imposed == event.Status {
		return
	}
	e.emit(*event)
	e.rethrow()
	e.reset(n)
	*event = Event{Kind: EventGuard, Node: event.Node, Status: e.end(n, imposed), Guard: imposedBy}
}
