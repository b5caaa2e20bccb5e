// Package collect turns what a running instance does into the ticks of a trace.
package collect

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/ticktree/ticktree/bt"
	"github.com/ticktree/ticktree/internal/record"
	"github.com/ticktree/ticktree/internal/tree/spec"
)

// A Collector turns an instance's events into Ticks. It belongs to the instance's goroutine, and stops
// by itself if the instance swaps to another tree, since UIDs then mean other nodes.
type Collector struct {
	tree  *bt.Tree
	emit  func(record.Tick)
	stop  func()
	board board

	ticks   int
	origin  time.Duration // the time of tick 1
	pending record.Tick   // what happened since the last line
	earlier packedEvents  // those before pending's, in a very long tick
	reuses  bool
	inTick  bool
	endless bool // the tick was stopped with ErrEndless
}

// Ticks observes an instance, and calls emit at the end of each tick. A Tick shares no memory
// with the instance or with other Ticks, so emit may keep it or hand it to another goroutine.
func Ticks(instance *bt.Instance, emit func(record.Tick)) *Collector {
	c := &Collector{tree: instance.Tree(), emit: emit, board: newBoard(instance)}
	c.stop = instance.Observe(c.observe)
	return c
}

// ReuseEvents makes each Tick's Events valid only until the next tick or halt, which about halves the cost of a tick.
func (c *Collector) ReuseEvents() { c.reuses = true }

// Stop ends the observation.
func (c *Collector) Stop() { c.stop() }

// Everything returns every entry that is set or ever was, for the Set of a tick that follows a gap.
// It is for emit to call.
func (c *Collector) Everything() map[string]any { return c.board.changes(true) }

func (c *Collector) observe(e bt.Event) {
	switch e.Kind {
	case bt.EventStart:
		c.add(record.Start, e)
	case bt.EventRunning:
		c.add(record.Running, e)
	case bt.EventGuard:
		c.add(record.Guard, e)
	case bt.EventHalt:
		c.addHalt(e.Node.UID())
	case bt.EventFault:
		c.pending.Faults = append(c.pending.Faults, FaultOf(e))
		c.endless = c.endless || errors.Is(e.Err, ErrEndless)
	case bt.EventTickBegin:
		c.addGiven()
		c.inTick = true
	case bt.EventTickEnd:
		c.endTick(e)
	case bt.EventReplace:
		if c.board.instance.Tree() != c.tree {
			c.stop()
		}
		c.pending.Reset = true
		c.board.forget()
	default:
	}
}

// FaultOf describes a fault event.
func FaultOf(e bt.Event) record.Fault {
	cause := e.Err
	if fault, ok := errors.AsType[*bt.Fault](cause); ok {
		cause = fault.Err // the header already has the node's name and place
	}
	return record.Fault{UID: e.Node.UID(), Message: fmt.Sprint(cause)}
}

func (c *Collector) add(kind string, e bt.Event) {
	event := record.Event{UID: e.Node.UID(), Kind: kind, Status: spec.Status(e.Status), Guard: e.Guard, Took: record.Seconds(e.Took)}
	if e.Err != nil {
		event.Reason = fmt.Sprint(e.Err) // which survives an Error method that panics
	}
	uses := c.board.uses[event.UID-1]
	if kind == record.Guard {
		event.Values = c.board.values(uses.guards[e.Guard], false)
	} else {
		event.Values = c.board.values(uses.reads, c.tickedChild(event.UID))
		if uses.custom || uses.writes {
			event.Wrote = c.board.claim(uses)
		}
	}
	c.board.expect(uses.after[e.Status])
	c.keep(event)
}

// tickedChild reports whether the last events are those of a descendant that ran, and may have written.
func (c *Collector) tickedChild(uid int) bool {
	for _, e := range slices.Backward(c.pending.Events) {
		if e.UID <= uid || e.UID > int(c.board.outline.Nodes[uid-1].End) {
			break
		}
		if e.Kind != record.Halt {
			return true
		}
	}
	return false
}

func (c *Collector) addHalt(uid int) {
	event, uses := record.Event{UID: uid, Kind: record.Halt}, c.board.uses[uid-1]
	if !c.inTick {
		c.addGiven()
		c.pending.Before++
	} else if uses.custom {
		event.Wrote = c.board.claim(uses)
	}
	c.board.expect(uses.after[bt.Idle])
	c.keep(event)
}

func (c *Collector) addGiven() {
	t, given := &c.pending, c.board.given()
	if len(given) > 0 && (t.Before > 0 || t.Reset) {
		t.Late = slices.Compact(slices.Sorted(slices.Values(slices.AppendSeq(t.Late, maps.Keys(given)))))
	}
	if t.Given == nil {
		t.Given = given
	} else {
		maps.Copy(t.Given, given)
	}
}

func (c *Collector) endTick(e bt.Event) {
	if c.ticks == 0 {
		c.origin = e.Now
	}
	c.ticks++
	tick := c.pending
	tick.Events = c.allEvents()
	c.pending, c.earlier, c.inTick, c.endless = record.Tick{}, packedEvents{}, false, false
	if c.reuses {
		c.pending.Events = tick.Events[:0]
	}
	tick.Number, tick.Time, tick.Took = c.ticks, record.Seconds(e.Now-c.origin), record.Seconds(e.Took)
	tick.Status, tick.Set = spec.Status(e.Status), c.board.changes(false)
	c.emit(tick)
}
