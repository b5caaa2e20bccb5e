package bt

import (
	"time"

	"github.com/ticktree/ticktree/internal/engine/tape"
)

// imposedBy stands for a guard's name when an interceptor gave the result.
const imposedBy = "forced"

// tickObserved is tickGuarded with observers, tapes, timing and an interceptor.
func tickObserved(e *engine, n *node) Status {
	all := e.observers()
	var began time.Time
	outer := all.inner
	if all.timing {
		all.inner, began = 0, time.Now()
	}
	event := Event{Kind: EventGuard, Node: e.program.info(n.id)}
	if all.run(e, n, &event); all.timing {
		event.Took = time.Since(began) - all.inner
		all.timings = append(all.timings, NodeTime{Node: event.Node, Took: event.Took})
	}
	if all.interceptor != nil {
		e.clock.stirred = true // it may decide otherwise in any tick
		all.intercept(e, n, &event)
	}
	if event.Status == Failure {
		event.Err = e.reasons().of(n.id)
	}
	e.emit(event)
	if n.scripts != nil {
		n.scripts.afterResult(e, n, event.Status)
		all.lookAt(e, n, tape.Tree)
	}
	e.rethrow()
	if all.timing {
		all.inner = outer + time.Since(began)
	}
	return event.Status
}

// run lets a guard, the interceptor or the node itself give the result.
func (all *observers) run(e *engine, n *node, event *Event) {
	all.lookAt(e, n, tape.Author(e.program.outline.Nodes[n.id].Parent+1))
	if n.scripts != nil {
		event.Status, event.Guard = n.scripts.askGuards(e, n)
		if all.lookAt(e, n, tape.Tree); event.Status != Idle {
			return
		}
	}
	if all.interceptor != nil {
		if imposed := all.interceptor.Before(n.id); imposed.isFinished() {
			e.node = n.id
			e.reset(n)
			event.Status, event.Guard = e.end(n, imposed), imposedBy
			return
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
	all.lookAt(e, n, n.author())
}

// intercept lets the interceptor replace a result. What the node itself did is reported first.
func (all *observers) intercept(e *engine, n *node, event *Event) {
	imposed := all.interceptor.After(n.id, event.Status)
	if !imposed.isFinished() || imposed == event.Status {
		return
	}
	e.emit(*event)
	e.rethrow()
	e.node = n.id
	e.reset(n)
	*event = Event{Kind: EventGuard, Node: event.Node, Status: e.end(n, imposed), Guard: imposedBy}
}

// afterHalt is the part of a halt that only a node with scripts has, or one that is observed.
func (e *engine) afterHalt(n *node) {
	if !e.program.isObserved {
		n.scripts.afterHalt(e, n)
		return
	}
	all := e.observers()
	all.lookAt(e, n, n.author())
	e.emit(Event{Kind: EventHalt, Node: e.program.info(n.id)})
	if n.scripts != nil {
		n.scripts.afterHalt(e, n)
		all.lookAt(e, n, tape.Tree)
	}
}
