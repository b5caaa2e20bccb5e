package bt

import (
	"strings"
	"sync"
	"sync/atomic"

	"github.com/ticktree/ticktree/internal/data/await"
	"github.com/ticktree/ticktree/internal/data/value"
)

// An Inbox is how other goroutines reach an instance. What is put in it is applied,
// in order, before the next tick, and wakes [Instance.Run]. Any number of goroutines may use it.
type Inbox struct {
	waiting  atomic.Bool
	mu       sync.Mutex
	messages []message
	newest   map[string]int // the messages since the last function, by key
	untaken  map[string]int // the events that were sent through it and still wait, by name

	pool     asyncPool
	applying bool // only the instance's goroutine uses this
}

// A message is a write, an event or a function.
type message struct {
	isEvent bool
	key     string
	v       value.Value
	do      func(*Instance)
}

// Inbox returns the instance's inbox. Any goroutine may call it.
func (in *Instance) Inbox() *Inbox {
	if box := in.inbox.Load(); box != nil {
		return box
	}
	in.inbox.CompareAndSwap(nil, &Inbox{newest: map[string]int{}, pool: asyncPool{seat: &in.seat, woken: await.NewSignal(), yielded: await.NewSignal(), wrote: await.NewSignal()}})
	return in.inbox.Load()
}

// Set writes a root entry, as [Instance.Set] does. Of several writes to one key only the newest is kept,
// so a fast sensor cannot fill the inbox. A slice, a map or a pointer is handed over, not copied.
func (box *Inbox) Set(key string, v any) {
	key, held := strings.TrimPrefix(key, "@"), value.Of(v)
	box.mu.Lock()
	defer box.mu.Unlock()
	if i, queued := box.newest[key]; queued {
		box.messages[i].v = held
		return
	}
	box.newest[key] = len(box.messages)
	box.post(message{key: key, v: held})
}

// Send queues an event, as [Instance.Send] does. Unlike writes, all are kept.
func (box *Inbox) Send(event string, payload any) error {
	held := value.Of(payload)
	box.mu.Lock()
	defer box.mu.Unlock()
	if box.untaken[event] >= queueLimit {
		return queueFull(event)
	}
	if box.untaken == nil {
		box.untaken = map[string]int{}
	}
	box.untaken[event]++
	box.post(message{isEvent: true, key: event, v: held})
	return nil
}

func (box *Inbox) noteTaken(event string) {
	box.mu.Lock()
	defer box.mu.Unlock()
	if box.untaken[event] > 0 {
		box.untaken[event]--
	}
}

func (box *Inbox) noteQueuesReplaced() {
	box.mu.Lock()
	defer box.mu.Unlock()
	clear(box.untaken)
}

// Do calls f between ticks, on the goroutine that ticks. It may do anything with the instance but tick it.
// If it panics, that is a [Fault] of the next tick.
func (box *Inbox) Do(f func(*Instance)) {
	if f == nil {
		return
	}
	box.mu.Lock()
	defer box.mu.Unlock()
	clear(box.newest)
	box.post(message{do: f})
}

func (box *Inbox) post(m message) {
	box.messages = append(box.messages, m)
	box.waiting.Store(true)
	box.pool.wake(box.pool.woken)
}

func (box *Inbox) take() []message {
	box.mu.Lock()
	defer box.mu.Unlock()
	messages := box.messages
	box.messages = nil
	clear(box.newest)
	box.waiting.Store(false)
	return messages
}

// applyInbox applies what is in the inbox now. What that posts in turn waits for the next tick.
func (in *Instance) applyInbox() {
	box := in.inbox.Load()
	if box == nil || !box.waiting.Load() {
		return
	}
	e := &in.engine
	box.applying = true
	defer func() { box.applying = false }()
	var faults []*Fault
	before := e.clock
	for _, m := range box.take() {
		if m.isEvent {
			e.queueFor(m.key).push(m.v)
		} else if m.do == nil {
			e.board.root(m.key).Set(m.v)
		} else if fault := try("an inbox function", m.do, in); fault != nil {
			faults = append(faults, fault)
		}
	}
	e.clock.resume(before)
	for _, fault := range faults {
		e.record(fault)
	}
}
