package bt

import (
	"errors"
	"fmt"
	"slices"

	"github.com/ticktree/ticktree/internal/data/value"
	"github.com/ticktree/ticktree/internal/engine/saved"
)

// The events that a program sends to a tree wait in the instance, in a queue for each name. They belong to no node,
// so they outlast halts, Reset, Swap and Reload.

const queueLimit = 1024

// ErrQueueFull is why an event is refused: 1,024 of its name are waiting.
var ErrQueueFull = errors.New("its queue is full")

func queueFull(event string) error {
	return fmt.Errorf("bt: cannot send the event %q: %w", event, ErrQueueFull)
}

// Send queues an event, with a payload that may be nil, until a [WaitForEvent] or a [TakeEvent] of that name takes it.
// It waits even if the tree has no such node, since a later edition may. The only error is [ErrQueueFull].
// Other goroutines use [Inbox.Send].
func (in *Instance) Send(event string, payload any) error {
	q := in.engine.queueFor(event)
	if len(q.waiting()) >= queueLimit {
		return queueFull(event)
	}
	q.push(value.Of(payload))
	in.stir()
	return nil
}

type queue struct {
	event    string
	payloads []value.Value
	taken    int // of those
}

func (q *queue) waiting() []value.Value { return q.payloads[q.taken:] }

func (q *queue) push(payload value.Value) {
	if q.taken > len(q.payloads)/2 {
		q.payloads, q.taken = slices.Delete(q.payloads, 0, q.taken), 0
	}
	q.payloads = append(q.payloads, payload)
}

// queues are in the order of their names.
type queues struct{ all []queue }

func (c *Context) queues() []queue {
	if c.extra == nil || c.extra.queues == nil {
		return nil
	}
	return c.extra.queues.all
}

func findQueue(all []queue, event string) (at int, found bool) {
	at = slices.IndexFunc(all, func(q queue) bool { return q.event >= event })
	if at < 0 {
		return len(all), false
	}
	return at, all[at].event == event
}

func (c *Context) queueFor(event string) *queue {
	at, found := findQueue(c.queues(), event)
	if !found {
		if c.needExtra().queues == nil {
			c.extra.queues = &queues{}
		}
		c.extra.queues.all = slices.Insert(c.queues(), at, queue{event: event})
	}
	return &c.queues()[at]
}

func (c *Context) hasEvent(event string) bool {
	at, found := findQueue(c.queues(), event)
	return found && len(c.queues()[at].waiting()) > 0
}

// takeEvent removes the oldest event of a name.
func (c *Context) takeEvent(event string) (payload value.Value, found bool) {
	if c.phase == rehearsing {
		r := rehearsalOf(c)
		r.awake = r.awake || r.real.hasEvent(event)
		return payload, false
	}
	if !c.hasEvent(event) {
		return payload, false
	}
	q := c.queueFor(event)
	payload, q.payloads[q.taken] = q.payloads[q.taken], value.Value{}
	q.taken++
	if box := c.instance().inbox.Load(); box != nil {
		box.noteTaken(event)
	}
	return payload, true
}

// eventScope marks the entries of a saved instance that are waiting events, the oldest first.
const eventScope = -2

func (e *engine) saveEvents() (records []saved.Entry, err error) {
	for _, q := range e.queues() {
		for _, payload := range q.waiting() {
			var entry value.Entry
			entry.Set(payload)
			record, err := saved.EncodeEntry(&entry, e.program.portTypes)
			if err != nil {
				return nil, fmt.Errorf("cannot save the event %q: %w", q.event, err)
			}
			record.Scope, record.Key = eventScope, q.event
			records = append(records, record)
		}
	}
	return records, nil
}

func (e *engine) loadEvent(record *saved.Entry) error {
	var entry value.Entry
	if err := record.Decode(&entry, e.program.portTypes); err != nil {
		return fmt.Errorf("event %q: %w", record.Key, err)
	}
	e.queueFor(record.Key).push(entry.Value())
	return nil
}
