package bt

import (
	"github.com/ticktree/ticktree/internal/engine/tape"
	"github.com/ticktree/ticktree/internal/tree/spec"
)

// Fast paths for an observed instance that is neither timed nor intercepted. They do what tickObserved does for
// a node that has no scripts and mentions no entry, and the tests of the laws hold them to the same events.

func tickHeard(e *engine, n *node) Status {
	kind := e.kindOfTick(n)
	s := n.own(e, n)
	e.observers().tell(e, n, kind, s)
	return s
}

func (e *engine) kindOfTick(n *node) EventKind {
	if e.state.isRunning(n) {
		return EventRunning
	}
	return EventStart
}

// An audience is who the fast paths tell.
type audience uint8

const (
	several audience = iota // or none
	oneObserver
	oneTape
)

func (all *observers) findAudience() {
	switch all.audience = several; {
	case len(all.listening) == 1 && len(all.taping) == 0:
		all.audience, all.observer = oneObserver, all.listening[0].notify
	case len(all.listening) == 0 && len(all.taping) == 1:
		all.audience, all.tape = oneTape, all.taping[0]
	}
}

// tell is emit for the end of a node's tick. It defers nothing, so an observer's panic unwinds as a node's would,
// and recordPanic finds out whose it was.
func (all *observers) tell(e *engine, n *node, kind EventKind, s Status) {
	switch {
	case e.hasError:
		event := Event{Kind: kind, Node: NodeInfo{n.ref}, Status: s}
		if s == Failure {
			event.Err = e.reasons().of(n.id)
		}
		e.emit(event)
		e.rethrow()
	case all.audience == oneObserver:
		all.calling = n.id + 1
		all.observer(Event{Kind: kind, Node: NodeInfo{n.ref}, Status: s, Now: e.clock.now})
		all.calling = 0
	case all.audience == oneTape:
		all.tape.Event(tape.Op(kind-EventStart), n.id, spec.Status(s))
	default:
		all.tellSeveral(e, n, kind, s)
	}
}

func (all *observers) tellSeveral(e *engine, n *node, kind EventKind, s Status) {
	for _, t := range all.taping {
		t.Event(tape.Op(kind-EventStart), n.id, spec.Status(s))
	}
	for _, o := range all.listening {
		all.notifyOf(e, o, kind, NodeInfo{n.ref}, s)
	}
	if e.hasError {
		e.rethrow()
	}
}

// tellOfTick is emit for the beginning of a tick, or an end that has no details.
func (all *observers) tellOfTick(e *engine, kind EventKind, s Status) {
	if !e.program.isObserved {
		return
	}
	now := e.Now()
	for _, t := range all.taping {
		e.writeEvent(t, &Event{Kind: kind, Status: s, Now: now})
	}
	for _, o := range all.listening {
		all.notifyOf(e, o, kind, NodeInfo{}, s)
	}
}

// notifyOf is notify for an event that has no details. Making it in the call spares a copy, which is most of the cost.
func (all *observers) notifyOf(e *engine, o *observer, kind EventKind, at NodeInfo, s Status) {
	if o.notify == nil {
		return
	}
	returned := false
	defer func() {
		if !returned {
			all.blame(&e.Context, o, at, recover(), true)
		}
	}()
	o.notify(Event{Kind: kind, Node: at, Status: s, Now: e.clock.now})
	returned = true
}

// tickChildrenHeard is inOrder and reactive in one loop, which calls conditions directly.
func tickChildrenHeard(e *engine, n *node) (s Status) {
	all := e.observers()
	child, went := e.resumeAt(n)
	for {
		if child.check != nil {
			e.node = child.id
			switch s = statusOf(child.check(&e.Context)); { // for a condition, the call of tell is worth spelling out
			case e.hasError:
				e.reviewErrors(child, s)
				all.tell(e, child, EventStart, s)
			case all.audience == oneTape:
				all.tape.Event(tape.Start, child.id, spec.Status(s))
			case all.audience == oneObserver:
				all.calling = child.id + 1
				all.observer(Event{Kind: EventStart, Node: NodeInfo{child.ref}, Status: s, Now: e.clock.now})
				all.calling = 0
			default:
				all.tellSeveral(e, child, EventStart, s)
			}
		} else {
			if !n.reactive {
				e.state.setPlace(n, child.at|went)
			}
			s = child.tick(e, child)
		}
		if s == n.goOn {
			went = wentOn
		} else if s != Skipped {
			break
		}
		if child.next == nil {
			if went != 0 {
				s = n.goOn
			}
			break
		}
		child = child.next
	}
	if n.reactive {
		if e.state.place(n) > child.at {
			e.reset(e.state.current(n))
		}
		e.state.setPlace(n, child.at)
	}
	return e.finish(n, s)
}
