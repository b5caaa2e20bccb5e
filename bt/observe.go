package bt

import (
	"fmt"
	"slices"
	"time"
)

// An Event is something that an instance did. Nodes' events come in the order in which they end, so children
// come before their parent.
type Event struct {
	_ extensible

	Kind   EventKind
	Node   NodeInfo      // zero for an event of the whole tree
	Status Status        // what the node or the tick returned
	Now    time.Duration // as Context.Now
	Guard  string        // the attribute that gave the result, such as "_skipIf"; "forced" if a monitor's client gave it
	Err    error         // the reason for a FAILURE, a *Fault or an *Overrun
	Took   time.Duration // an overrun's length; under WithTiming also a tick's, or a node's without its children
}

// EventKind says what an Event is. Later versions may add kinds.
type EventKind uint8

// The kinds of event.
const (
	EventStart     EventKind = iota + 1 // a node that was not RUNNING was ticked
	EventRunning                        // a RUNNING node was ticked
	EventHalt                           // a node was halted, perhaps between ticks
	EventGuard                          // a guard gave a node's result
	EventFault                          // a fault stopped the tick; halts follow
	EventTickBegin                      // the inbox has been applied, and no node has run
	EventTickEnd                        // with the root's status and reason
	EventOverrun                        // the tick before it outlasted Run's period
	EventReplace                        // Reset, Swap or Restore replaced the instance's state
)

var eventNames = [...]string{"", "start", "running", "halt", "guard", "fault", "tick begin", "tick end", "overrun", "replace"}

// String returns the kind in lower case.
func (k EventKind) String() string {
	if k == 0 || int(k) >= len(eventNames) {
		return fmt.Sprintf("EventKind(%d)", uint8(k))
	}
	return eventNames[k]
}

// Observe calls f with every event, on the goroutine that ticks, until stop is called. If it is called
// during a tick, events begin with the next one. An observer that panics is stopped, and that is a [Fault].
// While any observer is attached, a tick of cheap leaves takes many times as long.
func (in *Instance) Observe(f func(Event)) (stop func()) {
	w, o := &in.c.needHost().watch, &observer{f}
	w.attached, in.c.hosted = append(slices.Clip(w.attached), o), true
	return func() { w.detach(o) }
}

type observer struct{ notify func(Event) }

// watch is what the watched program reports to.
type watch struct {
	attached    []*observer // never changed in place
	listening   []*observer // as attached when the tick began
	interceptor interceptor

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

func (w *watch) detach(o *observer) {
	o.notify = nil
	w.attached = slices.DeleteFunc(slices.Clone(w.attached), func(other *observer) bool { return other == o })
}

func (c *Context) chooseProgram() {
	h := c.host()
	if h == nil {
		return
	}
	w := &h.watch
	w.listening = w.attached
	if len(w.listening) > 0 || w.timing || w.interceptor != nil {
		c.program = c.program.watched()
	} else {
		c.program = c.program.plain
	}
}

func (c *Context) emit(e Event) {
	if !c.program.isWatched {
		return
	}
	e.Now = c.Now()
	for _, o := range c.extra.host.watch.listening {
		if o.notify != nil {
			c.notify(o, &e)
		}
	}
}

// notify records an observer's panic without unwinding, so that the other observers still hear the event.
func (c *Context) notify(o *observer, e *Event) {
	defer func() {
		if thrown := recover(); thrown != nil {
			c.extra.host.watch.detach(o)
			fault := panicFault(e.Node, thrown)
			fault.Err = fmt.Errorf("in an observer: %w", fault.Err)
			c.record(fault)
			if e.Node.UID() != 0 && e.Kind != EventFault {
				c.markStarted(c.program.parent(&c.program.nodes[e.Node.id]))
			}
		}
	}()
	o.notify(*e)
}

// announce emits an event between ticks.
func (c *Context) announce(e Event) error {
	c.chooseProgram()
	c.busy = true
	defer func() { c.busy = false }()
	if c.emit(e); c.isFaulted() {
		return c.sweep()
	}
	return nil
}

func (w *watch) beginTick(c *Context) (began time.Time) {
	c.emit(Event{Kind: EventTickBegin})
	if w.timing {
		w.timings, began = w.timings[:0], time.Now()
	}
	return began
}

func (w *watch) endTick(c *Context, s Status, began time.Time) {
	e := Event{Kind: EventTickEnd, Status: s}
	if w.timing {
		e.Took = time.Since(began)
	}
	if s == Failure {
		e.Err = c.rootReason()
	}
	c.emit(e)
}

// tickWatched is tickGuarded with observers, timing and an interceptor.
func tickWatched(c *Context, n *node) Status {
	w := &c.extra.host.watch
	var began time.Time
	outer := w.inner
	if w.timing {
		w.inner, began = 0, time.Now()
	}
	e := c.runWatched(n)
	if w.timing {
		e.Took = time.Since(began) - w.inner
		w.timings = append(w.timings, NodeTime{Node: e.Node, Took: e.Took})
	}
	if w.interceptor != nil {
		c.intercept(n, &e)
	}
	if e.Status == Failure {
		e.Err = c.reasonOf(n)
	}
	c.emit(e)
	c.runPostScripts(n, e.Status)
	c.rethrow()
	if w.timing {
		w.inner = outer + time.Since(began)
	}
	return e.Status
}

// runWatched lets a guard, the interceptor or the node itself give the result.
func (c *Context) runWatched(n *node) Event {
	e := Event{Kind: EventGuard, Node: c.info(n.id)}
	if e.Status, e.Guard = c.askGuards(n); e.Status != Idle {
		return e
	}
	if i := c.extra.host.watch.interceptor; i != nil {
		if imposed := i.Before(n.id); imposed.isFinished() {
			c.reset(n)
			e.Status, e.Guard = c.end(n, imposed), imposedBy
			return e
		}
	}
	e.Kind = EventRunning
	if !c.isRunning(n) {
		e.Kind = EventStart
		if n.yieldsFirst {
			c.haltLaterBranches(n)
		}
	}
	e.Status = n.own(c, n)
	return e
}

// intercept lets the interceptor replace a result. What the node itself did is reported first.
func (c *Context) intercept(n *node, e *Event) {
	imposed := c.extra.host.watch.interceptor.After(n.id, e.Status)
	if !imposed.isFinished() || imposed == e.Status {
		return
	}
	c.emit(*e)
	c.rethrow()
	c.reset(n)
	*e = Event{Kind: EventGuard, Node: e.Node, Status: c.end(n, imposed), Guard: imposedBy}
}
