// Package crowd ticks many agents in frames, on all cores, and leaves those asleep that have nothing new to do.
//
//	town := crowd.New()
//	town.Add(tree.New())
//	err := town.TickAt(now)
//
// An agent is due when the time of its [bt.Instance.NextWake] has come, and when it has been woken: by a write to
// an entry, an event, a message in its inbox, an Async node, a halt, or [Crowd.Wake]. What wakes it during a frame takes
// effect in the next.
package crowd

import (
	"errors"
	"runtime"
	"sync"
	"time"

	"github.com/ticktree/ticktree/bt"
	"github.com/ticktree/ticktree/internal/engine/hook"
	"github.com/ticktree/ticktree/internal/engine/roster"
)

// A Crowd is a set of instances that are ticked together. One goroutine at a time may call TickAt, and between frames
// that goroutine may use the instances as it likes, though after ticking one itself it must wake it.
// Any goroutine may call Add, Remove and Wake, nodes too.
type Crowd struct {
	frame frame

	mu       sync.Mutex
	inFrame  bool
	deferred []change // that were asked for during the frame
}

// An Option sets up a Crowd, in [New]. The zero Option does nothing.
type Option struct{ apply func(*frame) }

// WithWorkers ticks on n goroutines, in place of one for each core.
func WithWorkers(n int) Option {
	return Option{func(f *frame) {
		if n > 0 {
			f.workers = make([]worker, n)
		}
	}}
}

// WithBudget ends a frame once it has taken so long by the wall clock. It ticks at least one agent that is due.
// The next frame begins with those that were left, so none starves.
func WithBudget(d time.Duration) Option { return Option{func(f *frame) { f.budget = d }} }

// New returns an empty Crowd. It holds no goroutine between frames, so it needs no closing.
func New(opts ...Option) *Crowd {
	c := &Crowd{}
	c.frame.workers, c.frame.earliest = make([]worker, runtime.GOMAXPROCS(0)), roster.Never
	for _, o := range opts {
		if o.apply != nil {
			o.apply(&c.frame)
		}
	}
	c.frame.hire()
	return c
}

// Add makes an instance one of the crowd, and due in the next frame. Adding it again does nothing.
// It is an error if the instance is nil, or in another crowd.
//
// Those that are added during a frame join at its end, in an order that their seeds decide; see [bt.WithSeed].
func (c *Crowd) Add(in *bt.Instance) error {
	return c.change(change{in: in, how: (*frame).add, adds: true})
}

var errNil = errors.New("crowd: the instance is nil")

func (c *Crowd) admits(in *bt.Instance) error {
	if in == nil {
		return errNil
	}
	if seat := hook.Engine.Seat(in); seat != nil && !c.frame.roster.Has(seat) {
		return errors.New("crowd: the instance is in another crowd")
	}
	return nil
}

// Remove takes an instance out of the crowd and its squad, if it is in it; during a frame, that happens at its end.
// It halts nothing, so call [bt.Instance.Halt] between frames if the agent is gone for good,
// or [bt.Instance.Stop] if it may have cleanups to run.
func (c *Crowd) Remove(in *bt.Instance) {
	if in != nil {
		_ = c.change(change{in: in, how: (*frame).remove}) // only adding can fail
	}
}

// Wake makes an instance due in the next frame. Call it when something has changed that a quiet node looks at,
// and that is no entry.
func (c *Crowd) Wake(in *bt.Instance) {
	if in == nil {
		return
	}
	if seat := hook.Engine.Seat(in); c.frame.roster.Has(seat) {
		if seat.IsSquad() {
			_ = c.change(change{in: in, how: (*frame).wakeMember}) // only adding can fail
		}
		seat.Stir()
	}
}

// Stats describe a Crowd and its last frame.
type Stats struct {
	_ [0]func() // fields may be added

	Agents int
	Ticked int
	Behind bool // the budget ran out, and some that were due were left
}

// Stats returns the figures as of the last frame's end. It must not be called during one.
func (c *Crowd) Stats() Stats {
	c.mu.Lock()
	defer c.mu.Unlock()
	s := Stats{Agents: c.frame.agents, Behind: c.frame.behind}
	for i := range c.frame.workers {
		s.Ticked += c.frame.workers[i].count
	}
	return s
}

// TickAt makes a frame: it calls [bt.Instance.TickAt] on each agent that is due. One agent's fault does not stop
// the rest. The error joins an [AgentError] for each, in an order that does not depend on the workers.
func (c *Crowd) TickAt(now time.Duration) (err error) {
	if !c.enter() {
		return errors.New("crowd: it is in the middle of a frame")
	}
	var all []error
	defer func() { err = errors.Join(append(all, c.leave()...)...) }()
	all = c.frame.run(now)
	return nil
}

func (c *Crowd) enter() (entered bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	entered, c.inFrame = !c.inFrame, true
	return entered
}

func (c *Crowd) leave() []error {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.inFrame = false; len(c.deferred) == 0 {
		return nil
	}
	return c.makeDeferred()
}

// An AgentError is what the tick of one agent returned, or why it could not be added or sent an event.
type AgentError struct {
	_ [0]func() // fields may be added

	Instance *bt.Instance
	Err      error

	seat int
}

// Error returns the text of Err.
func (e *AgentError) Error() string { return e.Err.Error() }

// Unwrap returns Err.
func (e *AgentError) Unwrap() error { return e.Err }
