package bt

import (
	"context"
	"sync"
	"time"

	"github.com/ticktree/ticktree/internal/engine/hook"
	"github.com/ticktree/ticktree/internal/engine/tape"
)

// A pulse is a [hook.Pulse], which documents its methods. An instance has none until it is watched, and a nil one notes nothing.
type pulse struct {
	engine    *engine
	observers *observers
	inbox     *Inbox
	cancelled <-chan struct{}

	mu   sync.Mutex
	beat hook.Beat
}

func (internals) Pulse(instance any) hook.Pulse {
	in := instance.(*Instance)
	services := in.engine.needServices()
	if services.pulse == nil {
		services.pulse = &pulse{engine: &in.engine, observers: &services.observers, inbox: in.Inbox()}
		in.stir() // an agent that sleeps in a crowd would have nothing to show until it woke
	}
	return services.pulse
}

func (p *pulse) Cancelled() <-chan struct{} { return p.cancelled }

func (p *pulse) Wrote(slot int32) {
	if p.engine.phase != betweenTicks { // or else the next tick finds it
		p.observers.look(&p.engine.Context, []int32{slot}, tape.Tree)
	}
}

func (p *pulse) Read() hook.Beat {
	p.mu.Lock()
	defer p.mu.Unlock()
	beat := p.beat
	beat.Busy, beat.UID = p.peek()
	return beat
}

// peek reads what the goroutine that ticks writes without a lock, since an atomic store for each node would
// double the cost of a watched tick. Each field is one word at most, so by Go's memory model a read gives a value
// that was written. They may be of different instants, but not in an instance that is stuck.
//
//go:norace
func (p *pulse) peek() (isBusy bool, uid int32) {
	if p.engine.phase == betweenTicks {
		return p.inbox.applying, 0
	}
	if p.observers.notifying {
		return true, 0
	}
	return true, p.engine.node + 1
}

func (p *pulse) note(pace hook.Pace, d time.Duration) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.beat = hook.Beat{Pace: pace, Since: time.Now(), For: d}
}

func (p *pulse) runWakes(ctx context.Context) {
	if p != nil {
		p.cancelled = ctx.Done()
		p.note(hook.Awake, 0)
	}
}

func (p *pulse) runSleeps(d time.Duration) {
	if p != nil {
		p.note(hook.Asleep, d)
	}
}

func (p *pulse) runReturns() {
	if p != nil {
		p.cancelled = nil
		p.note(hook.Returned, 0)
	}
}

// quietUntil follows a rehearsal. Run says for itself how long it sleeps.
func (p *pulse) quietUntil(wake, now time.Duration) {
	switch {
	case p == nil || wake <= now || p.engine.extra.services.values != nil:
	case wake == Forever:
		p.note(hook.Quiet, Forever)
	default:
		p.note(hook.Quiet, wake-now)
	}
}
