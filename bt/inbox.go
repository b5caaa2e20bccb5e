package bt

import (
	"errors"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/ticktree/ticktree/internal/data/value"
)

// An Inbox is the door through which other goroutines reach an instance. What is put in it is applied,
// in order, before the next tick, and wakes [Instance.Run]. Any number of goroutines may use it.
type Inbox struct {
	waiting atomic.Bool
	mu      sync.Mutex
	letters []letter
	newest  map[string]int // the letters since the last function, by key

	pool       asyncPool
	delivering bool // only the instance's goroutine uses this
}

type letter struct {
	key string
	v   value.Value
	do  func(*Instance)
}

// Inbox returns the instance's inbox. Any goroutine may call it.
func (in *Instance) Inbox() *Inbox {
	if box := in.inbox.Load(); box != nil {
		return box
	}
	in.inbox.CompareAndSwap(nil, &Inbox{newest: map[string]int{}, pool: asyncPool{alarm: make(chan struct{}, 1), nudge: make(chan struct{}, 1)}})
	return in.inbox.Load()
}

// Set writes a root entry, as [Instance.Set] does. Of several writes to one key only the newest is kept,
// so a fast sensor cannot fill the inbox. A slice, a map or a pointer is handed over, not copied.
func (box *Inbox) Set(key string, v any) {
	key, held := strings.TrimPrefix(key, "@"), value.Of(v)
	box.mu.Lock()
	defer box.mu.Unlock()
	if i, queued := box.newest[key]; queued {
		box.letters[i].v = held
		return
	}
	box.newest[key] = len(box.letters)
	box.post(letter{key: key, v: held})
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
	box.post(letter{do: f})
}

func (box *Inbox) post(l letter) {
	box.letters = append(box.letters, l)
	box.waiting.Store(true)
	box.pool.wake()
}

func (box *Inbox) take() []letter {
	box.mu.Lock()
	defer box.mu.Unlock()
	letters := box.letters
	box.letters = nil
	clear(box.newest)
	box.waiting.Store(false)
	return letters
}

var errDelivering = errors.New("bt: an inbox function cannot tick its instance")

// deliver applies what is in the inbox now. What that posts in turn waits for the next tick.
func (in *Instance) deliver() {
	box := in.inbox.Load()
	if box == nil || !box.waiting.Load() {
		return
	}
	c := &in.c
	box.delivering = true
	defer func() { box.delivering = false }()
	var faults []*Fault
	clock, now := c.clock, c.now
	for _, l := range box.take() {
		if l.do == nil {
			c.entry(c.slot(0, l.key)).Set(l.v)
		} else if fault := try("an inbox function", l.do, in); fault != nil {
			faults = append(faults, fault)
		}
	}
	// A function may have restored another time, which the wall clock goes on from but a given time overrules.
	if clock == clockGiven {
		c.now = now
	} else if c.clock == clockGiven {
		c.wallTime()
	}
	c.clock = clock
	for _, fault := range faults {
		c.record(fault)
	}
}
