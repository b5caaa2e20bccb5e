package record

import (
	"errors"
	"time"

	"github.com/ticktree/ticktree/bt"
	"github.com/ticktree/ticktree/internal/inside"
	"github.com/ticktree/ticktree/internal/value"
)

// A Collector turns an instance's events into Ticks. It belongs to the instance's goroutine.
type Collector struct {
	instance *bt.Instance
	emit     func(Tick)
	stop     func()

	ticks   int
	origin  time.Duration // the time of tick 1
	pending Tick          // what happened since the last line
	seen    []sighting    // by slot
}

// A sighting is an entry as the last line left it. The value is there because a Reset winds the count back.
type sighting struct {
	writes uint32
	value  value.Value
}

// Collect observes an instance, and calls emit at the end of each tick. A Tick shares no memory
// with the instance or with other Ticks, so emit may keep it or hand it to another goroutine.
func Collect(instance *bt.Instance, emit func(Tick)) *Collector {
	c := &Collector{instance: instance, emit: emit}
	c.stop = instance.Observe(c.observe)
	return c
}

// Stop ends the observation.
func (c *Collector) Stop() { c.stop() }

func (c *Collector) observe(e bt.Event) {
	switch e.Kind {
	case bt.EventStart:
		c.add(Start, e)
	case bt.EventRunning:
		c.add(Running, e)
	case bt.EventGuard:
		c.add(Guard, e)
	case bt.EventHalt:
		c.pending.Events = append(c.pending.Events, Event{UID: e.Node.UID(), Kind: Halt})
	case bt.EventFault:
		cause := e.Err
		if fault, ok := errors.AsType[*bt.Fault](cause); ok {
			cause = fault.Err // the header already has the node's name and place
		}
		c.pending.Faults = append(c.pending.Faults, Fault{UID: e.Node.UID(), Message: cause.Error()})
	case bt.EventTickEnd:
		c.endTick(e)
	case bt.EventReplace:
		c.seen = nil
	default:
	}
}

func (c *Collector) add(kind string, e bt.Event) {
	event := Event{UID: e.Node.UID(), Kind: kind, Status: e.Status, Guard: e.Guard}
	if e.Err != nil {
		event.Reason = e.Err.Error()
	}
	c.pending.Events = append(c.pending.Events, event)
}

func (c *Collector) endTick(e bt.Event) {
	if c.ticks == 0 {
		c.origin = e.Now
	}
	c.ticks++
	tick := c.pending
	c.pending = Tick{}
	// Duration.Seconds rounds twice, and would give 1.1400000000000001.
	tick.Number, tick.Time = c.ticks, float64(e.Now-c.origin)/float64(time.Second)
	tick.Status, tick.Set = e.Status, c.written()
	c.emit(tick)
}

// written returns the entries that were written or unset since it was last called.
func (c *Collector) written() map[string]any {
	slots, entries := inside.Entries(c.instance)
	c.seen = append(c.seen, make([]sighting, max(len(slots)-len(c.seen), 0))...)
	var set map[string]any
	for i, slot := range slots {
		now := sighting{entries[i].Writes, entries[i].Value()}
		if slot == nil || now == c.seen[i] {
			continue
		}
		c.seen[i] = now
		if set == nil {
			set = map[string]any{}
		}
		set[inside.Outline(c.instance.Tree()).Qualify(slot.Scope, slot.Key)] = Plain(now.value.Any())
	}
	return set
}
