// Package live is a window on a running instance that any goroutine may look through.
//
// The goroutine that ticks only copies data and takes short locks. All else happens on the
// goroutines of those who watch, so none of them can delay a tick, except at a breakpoint.
package live

import (
	"maps"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/ticktree/ticktree/bt"
	"github.com/ticktree/ticktree/internal/data/value"
	"github.com/ticktree/ticktree/internal/engine/collect"
	"github.com/ticktree/ticktree/internal/engine/inside"
	"github.com/ticktree/ticktree/internal/record"
	"github.com/ticktree/ticktree/internal/tree/def"
	"github.com/ticktree/ticktree/internal/tree/spec"
)

// A Tap watches one instance. Any goroutine may call its methods.
type Tap struct {
	*HookSet
	inbox  *bt.Inbox
	closed atomic.Bool

	// Only the instance's goroutine uses these.
	instance     *bt.Instance
	tree         *bt.Tree
	collector    *collect.Collector
	stop         func()
	intercepting bool
	steps        []Step // of this tick, while intercepting

	mu          sync.Mutex
	header      *record.Header
	models      []*def.Type
	portTypes   map[string]*value.Type // of the entries that have one
	written     map[string]any         // every Set so far, merged
	entries     map[string]any         // also those never written, and current at a breakpoint
	progress    []Step
	subscribers map[*subscriber]bool
}

// A Step is a node's result in a tick that has not ended. Idle stands for a halt.
type Step struct {
	UID    int
	Status spec.Status
}

// Attach starts watching, on the instance's goroutine. If h is nil, the header comes from the tree.
// An instance obeys the hooks of one Tap at a time: the newest that has any.
func Attach(in *bt.Instance, h *record.Header) *Tap {
	t := &Tap{HookSet: NewHookSet(0), inbox: in.Inbox(), instance: in, subscribers: map[*subscriber]bool{}}
	t.follow(h)
	t.stop = in.Observe(t.observe)
	return t
}

// follow starts over with the instance's present tree.
func (t *Tap) follow(h *record.Header) {
	t.tree = t.instance.Tree()
	outline := inside.Outline(t.tree)
	var header record.Header
	if h != nil {
		header = *h
	} else {
		header = collect.Header(t.tree)
	}
	models := map[string]*def.Type{}
	for _, n := range outline.Nodes {
		if !n.StandIn {
			models[n.Type] = n.Impl
		}
	}
	t.collector = collect.Ticks(t.instance, t.deliver)
	t.startOver(len(outline.Nodes))
	entries, portTypes := t.readEntries(), t.readPortTypes()

	t.mu.Lock()
	defer t.mu.Unlock()
	t.header, t.models = &header, slices.Collect(maps.Values(models))
	t.written, t.entries, t.portTypes = map[string]any{}, entries, portTypes
	for s := range t.subscribers {
		s.offerHeader(t.header)
	}
}

func (t *Tap) observe(e bt.Event) {
	if t.closed.Load() { // Close cannot ask the inbox to do this, since that would cause a tick
		t.intercept(false)
		t.collector.Stop()
		t.stop()
		return
	}
	switch e.Kind {
	case bt.EventTickBegin:
		t.intercept(t.any.Load())
		t.steps = t.steps[:0]
	case bt.EventTickEnd:
		t.intercept(false)
	case bt.EventReplace:
		if t.instance.Tree() != t.tree {
			t.collector.Stop()
			t.follow(nil)
		}
	case bt.EventStart, bt.EventRunning, bt.EventGuard, bt.EventHalt:
		if t.intercepting {
			t.steps = append(t.steps, Step{e.Node.UID(), spec.Status(e.Status)})
		}
	default:
	}
}

func (t *Tap) intercept(on bool) {
	if on {
		inside.Intercept(t.instance, interceptor{t})
	} else if t.intercepting {
		inside.Intercept(t.instance, nil)
	}
	t.intercepting = on
}

type interceptor struct{ *Tap }

func (i interceptor) Before(node int32) bt.Status {
	return bt.Status(i.fire(point{int(node) + 1, false}, i.showProgress))
}

func (i interceptor) After(node int32, _ bt.Status) bt.Status {
	return bt.Status(i.fire(point{int(node) + 1, true}, i.showProgress))
}

// showProgress publishes how far the tick has come, just before it waits.
func (t *Tap) showProgress() {
	entries := t.readEntries()
	t.mu.Lock()
	defer t.mu.Unlock()
	t.entries, t.progress = entries, slices.Clone(t.steps)
}

func (t *Tap) deliver(tick record.Tick) {
	now := time.Now()
	t.mu.Lock()
	defer t.mu.Unlock()
	maps.Copy(t.written, tick.Set)
	maps.Copy(t.entries, tick.Set)
	t.progress = nil
	for s := range t.subscribers {
		s.offerTick(tick, now, t.written)
	}
}

// Header describes the tree that the instance runs now.
func (t *Tap) Header() record.Header {
	t.mu.Lock()
	defer t.mu.Unlock()
	return *t.header
}

// Models returns the built-in types and those that the tree uses, in no order.
func (t *Tap) Models() []*def.Type {
	t.mu.Lock()
	defer t.mu.Unlock()
	return slices.Clone(t.models)
}

// Progress returns what the present tick had done when it last came to a breakpoint.
func (t *Tap) Progress() []Step {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.progress
}

// Close lets a waiting tick go on, and ends all subscriptions once they have had what is queued.
// The instance is rid of the Tap by the end of its next tick.
func (t *Tap) Close() {
	t.closed.Store(true)
	t.close()
	t.mu.Lock()
	defer t.mu.Unlock()
	for s := range t.subscribers {
		close(s.wake)
	}
	clear(t.subscribers)
}
