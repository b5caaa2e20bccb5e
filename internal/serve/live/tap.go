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
	"github.com/ticktree/ticktree/internal/engine/admit"
	"github.com/ticktree/ticktree/internal/engine/collect"
	"github.com/ticktree/ticktree/internal/engine/hook"
	"github.com/ticktree/ticktree/internal/engine/inside"
	"github.com/ticktree/ticktree/internal/engine/tape"
	"github.com/ticktree/ticktree/internal/record"
	"github.com/ticktree/ticktree/internal/tree/def"
	"github.com/ticktree/ticktree/internal/tree/outline"
	"github.com/ticktree/ticktree/internal/tree/spec"
)

// A Tap keeps this much of the past, for those who begin to watch later.
const (
	keptTicks = 100_000
	keptBytes = 48 << 20
)

// A Tap watches one instance. Any goroutine may call its methods.
type Tap struct {
	*HookSet
	inbox    *bt.Inbox
	reel     *collect.Reel
	pulse    hook.Pulse
	attached time.Time
	woken    atomic.Bool // the inbox has the message of wake

	// Only the instance's goroutine uses these.
	instance     *bt.Instance
	intercepting bool

	mu       sync.Mutex
	models   []*def.Type
	outline  *outline.Outline
	rules    func() *admit.Rules
	initial  map[string]any // all entries, as they were when the tree was first seen
	held     map[string]any // all entries, at a breakpoint
	progress []Step
	edits    []*edit
	refusal  error // of an edit, which nobody has been told
	busy     sighting
}

// A Step is a node's result in a tick that has not ended. Idle stands for a halt.
type Step struct {
	UID    int
	Status spec.Status
}

// Attach starts watching, on the instance's goroutine. If h is nil, the header comes from the tree.
// An instance obeys the hooks of one Tap at a time: the newest that has any.
func Attach(in *bt.Instance, h *record.Header) *Tap {
	t := &Tap{HookSet: NewHookSet(0), inbox: in.Inbox(), instance: in, pulse: inside.Pulse(in), attached: time.Now()}
	t.onActing = t.wake
	t.follow()
	t.reel = collect.NewReel(in, collect.ReelOptions{
		Bytes: keptBytes, Ticks: keptTicks, Header: h,
		Before: func() { t.intercept(t.isActing()) }, After: t.afterTick, Swapped: t.follow,
	})
	return t
}

// follow starts over with the instance's present tree.
func (t *Tap) follow() {
	nodes, enums := inside.Outline(t.instance.Tree()), inside.Enums(t.instance.Tree())
	models := map[string]*def.Type{}
	for _, n := range nodes.Nodes {
		if !n.StandIn {
			models[n.Type] = n.Impl
		}
	}
	t.startOver(len(nodes.Nodes))
	slots, _ := inside.Entries(t.instance)
	entries, rules := t.readEntries(), sync.OnceValue(func() *admit.Rules { return admit.New(nodes, enums, slots) })

	t.mu.Lock()
	defer t.mu.Unlock()
	t.models, t.initial, t.outline, t.rules = slices.Collect(maps.Values(models)), entries, nodes, rules
}

func (t *Tap) afterTick(tape.Frame) {
	if t.intercepting {
		t.intercept(false)
		t.mu.Lock()
		defer t.mu.Unlock()
		t.held, t.progress = nil, nil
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
	return bt.Status(i.fire(point{int(node) + 1, false}, i))
}

func (i interceptor) After(node int32, _ bt.Status) bt.Status {
	return bt.Status(i.fire(point{int(node) + 1, true}, i))
}

func (i interceptor) attend() { i.applyEdits(i.showProgress) }

func (i interceptor) cancelled() <-chan struct{} { return i.pulse.Cancelled() }

// showProgress publishes how far the tick has come.
func (t *Tap) showProgress() {
	var steps []Step
	for _, e := range t.reel.Unfinished() {
		steps = append(steps, Step{e.UID, e.Status})
	}
	entries := t.readEntries()
	t.mu.Lock()
	defer t.mu.Unlock()
	t.held, t.progress = entries, steps
}

// Header describes the tree that the instance runs now.
func (t *Tap) Header() record.Header { return t.reel.Header() }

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
	t.close()
	t.reel.Close()
}
