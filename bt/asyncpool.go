package bt

import (
	"context"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/ticktree/ticktree/internal/data/await"
	"github.com/ticktree/ticktree/internal/data/value"
	"github.com/ticktree/ticktree/internal/engine/roster"
	"github.com/ticktree/ticktree/internal/engine/saved"
)

// An asyncPool is the goroutines of one instance. It outlives Swap, Reset and Restore, as halted runs may.
type asyncPool struct {
	woken      await.Signal // for Run: there is a message, a result or a fault
	yielded    await.Signal // for Run: a run called Yield
	wrote      await.Signal // for Run: a run set an output, which can wait for the next period
	seat       *atomic.Pointer[roster.Seat]
	hasUpdates atomic.Bool
	outside    *stepper // runs the steps in its place, if it is not nil

	mu       sync.Mutex
	queued   []*asyncRun          // behind others
	stopping []*asyncRun          // halted runs that have not returned
	held     map[string]*asyncRun // by resource
	live     int                  // goroutines
	idle     chan struct{}        // closed when the last of them returns; nil if there is none
	updated  []*asyncRun          // runs with outputs, a result or a fault
}

// An asyncRun is one start of an Async node.
type asyncRun struct {
	stream atomic.Uint64 // several goroutines may draw from it

	pool   *asyncPool
	node   *node
	user   runner
	c      *Context
	ctx    context.Context
	cancel context.CancelCauseFunc

	// Guarded by pool.mu.
	id                         string // its StepID, once anybody has asked
	ports                      []portCopy
	launched, returned, halted bool
	isListed, faultTaken       bool
	err                        error
	fault                      *Fault

	// Only the ticking goroutine uses these.
	serial    uint       // among the instance's starts
	recorded  saved.Step // in a durable run
	collected bool       // it has the result
	reloaded  *node      // the node as the instance's tree has it now
}

// wake tells whoever ticks the instance, be that Run or a crowd.
func (p *asyncPool) wake(s await.Signal) {
	s.Send()
	if seat := p.seat.Load(); seat != nil {
		seat.Stir()
	}
}

func (p *asyncPool) enqueue(runs []*asyncRun) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.queued = append(p.queued, runs...)
	p.launchReady()
}

func (p *asyncPool) launchReady() {
	p.queued = slices.DeleteFunc(p.queued, func(run *asyncRun) bool {
		if p.mustWait(run) {
			return false
		}
		p.countIn(run)
		if p.hold(run, true); p.outside != nil {
			p.outside.due = append(p.outside.due, run)
		} else {
			go run.work()
		}
		return true
	})
}

func (p *asyncPool) countIn(run *asyncRun) {
	if p.live++; p.idle == nil {
		p.idle = make(chan struct{})
	}
	run.launched = true
}

func (p *asyncPool) halt(run *asyncRun, cause error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	run.halted = true
	run.cancel(cause)
	switch {
	case !run.launched:
		p.queued = slices.DeleteFunc(p.queued, func(other *asyncRun) bool { return other == run })
	case !run.returned:
		if p.stopping = append(p.stopping, run); p.outside != nil {
			p.outside.halted = append(p.outside.halted, run)
		}
	}
}

func (run *asyncRun) work() {
	var err error
	returned := false
	defer func() {
		if !returned {
			run.pool.report(run, panicFault(run.c.program.info(run.node.id), recover()))
		}
		run.pool.finish(run, err)
	}()
	err = run.user.Run(run.ctx, run.c)
	returned = true
}

// report keeps a run's first fault: a later one is the panic that carries it. A run that recovers is
// stopped as far as it can be, since it may go on with zero values.
func (p *asyncPool) report(run *asyncRun, fault *Fault) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if run.fault == nil {
		run.fault = fault
		run.cancel(&HaltCause{Err: fault})
		p.listUpdated(run)
		p.wake(p.woken)
	}
}

func (p *asyncPool) finish(run *asyncRun, err error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	run.cancel(nil)
	run.returned, run.err = true, err
	if run.halted {
		p.stopping = slices.DeleteFunc(p.stopping, func(other *asyncRun) bool { return other == run })
	} else {
		p.listUpdated(run)
		p.wake(p.woken)
	}
	if p.hold(run, false); run.halted || len(run.node.typ.resources) > 0 {
		p.launchReady()
	}
	p.countOut()
}

func (p *asyncPool) countOut() {
	if p.live--; p.live == 0 {
		close(p.idle)
		p.idle = nil
	}
}

func (p *asyncPool) listUpdated(run *asyncRun) {
	if !run.isListed {
		run.isListed, p.updated = true, append(p.updated, run)
		p.hasUpdates.Store(true)
	}
}

func (p *asyncPool) whenIdle() <-chan struct{} {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.idle
}

func (run *asyncRun) read(b *binding) value.Value {
	run.pool.mu.Lock()
	defer run.pool.mu.Unlock()
	return run.ports[b.ordinal].v
}

func (run *asyncRun) write(b *binding, v value.Value) {
	run.pool.mu.Lock()
	defer run.pool.mu.Unlock()
	if run.returned || run.fault != nil {
		return
	}
	for i, other := range run.node.ports {
		if other.slot == b.slot { // of two ports with one entry, the later write wins
			run.ports[i].written = false
		}
	}
	run.ports[b.ordinal] = portCopy{v, true}
	if !run.halted {
		run.pool.listUpdated(run)
		run.pool.wake(run.pool.wrote)
	}
}
