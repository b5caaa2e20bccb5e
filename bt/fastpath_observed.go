package bt

import (
	"time"

	"github.com/ticktree/ticktree/internal/engine/tape"
	"github.com/ticktree/ticktree/internal/tree/spec"
)

// Fast paths for an observed instance that is neither timed nor intercepted. They do what tickObserved does for
// a node that has no scripts, and the tests of the laws hold them to the same events.

// ofTheTick stands for a UID while an observer is told of a tick's beginning or end.
const ofTheTick = -1

func (in *Instance) hasOnlyAnObserver() bool {
	e := &in.engine
	if e.phase != betweenTicks || !e.hasServices || e.hasError {
		return false
	}
	all, box := e.observers(), in.inbox.Load()
	return all.program == e.program && all.audience == oneObserver && !e.program.isThorough && e.extra.services.async == nil &&
		len(e.program.finallies) == 0 && (box == nil || !box.applying && !box.waiting.Load())
}

// tickForObserver is what fullTick comes to then.
func (e *engine) tickForObserver(at instant) (s Status, err error) {
	all, done := e.observers(), false
	e.clock.beginTick(at)
	e.phase, e.clock.wishes = busy, wishes{}
	defer func() {
		if !done {
			s, err = e.afterPass(Failure, e.recoverTick(recover()), time.Time{})
		}
		e.phase = betweenTicks
	}()
	all.calling = ofTheTick
	all.observer(Event{Kind: EventTickBegin, Now: e.Now()})
	all.calling = 0
	root := e.program.root
	if s = root.tick(e, root); e.hasError || all.audience != oneObserver {
		done = true
		return e.afterPass(s, nil, time.Time{})
	}
	all.calling = ofTheTick
	all.observer(Event{Kind: EventTickEnd, Status: s, Now: e.clock.now})
	all.calling, done = 0, true
	return s, nil
}

func tickHeard(e *engine, n *node) Status {
	kind := e.kindOfTick(n)
	s := n.own(e, n)
	all := e.observers()
	all.lookAt(e, n, n.author())
	all.tell(e, n, kind, s)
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
		if all.notifying = false; !returned {
			all.blame(&e.Context, o, at, recover(), true)
		}
	}()
	all.notifying = true
	o.notify(Event{Kind: kind, Node: at, Status: s, Now: e.clock.now})
	returned = true
}

// tickChildrenHeard is inOrder and reactive in one loop, with the shortcuts of runChildren.
func tickChildrenHeard(e *engine, n *node) (s Status) {
	all := e.observers()
	child, went := e.resumeAt(n)
	event := Event{Now: e.clock.now}
	for {
		kind := EventStart
		if child.check != nil {
			e.node = child.id
			if s = statusOf(child.check(&e.Context)); e.hasError {
				e.reviewErrors(child, s)
			}
		} else {
			if kind = e.kindOfTick(child); !n.reactive {
				e.state.setPlace(n, child.at|went)
			}
			switch {
			case child.direct:
				s = tickChildrenHeard(e, child)
			case child.action != nil:
				s = child.own(e, child)
			default:
				s, kind = child.tick(e, child), 0
			}
		}
		switch { // the call of tell is worth spelling out
		case kind == 0: // the child has told
		case all.audience == oneTape && !e.hasError:
			all.tape.Event(tape.Op(kind-EventStart), child.id, spec.Status(s))
		case all.audience == oneObserver && !e.hasError:
			event.Kind, event.Node, event.Status, all.calling = kind, NodeInfo{child.ref}, s, child.id+1
			all.observer(event)
			all.calling = 0
		default:
			all.tell(e, child, kind, s)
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
			e.node = n.id
			e.reset(e.state.current(n))
		}
		e.state.setPlace(n, child.at)
	}
	if s == Running && !e.hasError {
		e.state.setStatus(n, Running)
		return s
	}
	return e.finish(n, s)
}
