package bt

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/ticktree/ticktree/internal/data/await"
)

// A RunOption adjusts [Instance.Run].
type RunOption struct {
	onOverrun    func(*Overrun)
	cleanupLimit *time.Duration
}

// Run ticks once per period until the root ends, and returns its result. The period must be above zero.
//
// It leaves out the ticks that could do nothing new; see [Instance.NextWake]. It also ticks at once for an inbox write, a finished Async node, a built-in's deadline and a yield, though
// a tree that never stops yielding, or restarting Async nodes that end at once, gets only a share of the time.
// Periods that a slow tick used up are left out, not made up for. After a [Fault] it returns as [Instance.Tick]
// does. If ctx ends first, it halts the tree and returns [Idle] and ctx's error. Async nodes see the values of ctx.
//
// Before it returns, it waits for cleanups as [Instance.Stop] does, within [CleanupLimit]. Its error then has Stop's too.
func (in *Instance) Run(ctx context.Context, period time.Duration, opts ...RunOption) (Status, error) {
	if period <= 0 {
		return Failure, fmt.Errorf("bt: Run needs a period above zero, not %v", period)
	}
	if err := in.canTick(); err != nil {
		return Failure, err
	}
	r := in.newRunLoop(ctx, period, opts)
	defer r.close()
	s, err := r.tickRoot(ctx)
	if cleanups := r.finishWithinLimit(ctx); cleanups != nil {
		err = errors.Join(err, cleanups)
	}
	return s, err
}

// A runLoop ticks an instance by the wall clock.
type runLoop struct {
	in       *Instance
	services *services
	options  []RunOption
	timer    *time.Timer
	pace     pacer

	// Of the last tick.
	began                      time.Time
	asyncYielded, startedAsync bool
}

func (in *Instance) newRunLoop(ctx context.Context, period time.Duration, opts []RunOption) *runLoop {
	services := in.engine.needServices()
	services.values, in.engine.clock.rests = context.WithoutCancel(ctx), true
	return &runLoop{in: in, services: services, options: opts, timer: time.NewTimer(period), pace: pacer{period: period, next: time.Now()}}
}

func (r *runLoop) close() {
	r.timer.Stop()
	r.services.values = nil
	r.services.pulse.runReturns()
}

func (r *runLoop) tickRoot(ctx context.Context) (Status, error) {
	for r.services.pulse.runWakes(ctx); ctx.Err() == nil; r.services.pulse.runWakes(ctx) {
		if s, err := r.tick(wholeTree); s != Running {
			return s, err
		}
		r.wait(ctx, wholeTree)
	}
	r.services.failedCleanups = nil
	if err := r.in.haltNodes(context.Cause(ctx), 0); err != nil {
		return Idle, errors.Join(ctx.Err(), err)
	}
	return Idle, ctx.Err()
}

func (r *runLoop) tick(part reach) (Status, error) {
	e, pool := &r.in.engine, &r.in.Inbox().pool
	pool.woken.Take() // this tick serves these
	pool.wrote.Take()
	r.asyncYielded = pool.yielded.Take()
	e.clock.forgetWishes()
	starts := r.services.async.startCount()
	r.began, r.services.observers.holdsTick = time.Now(), true
	s, err := r.in.fullTick(instant{}, part)
	took := time.Since(r.began)
	r.startedAsync, r.services.observers.holdsTick = r.services.async.startCount() != starts, false
	if took > r.pace.period {
		if fault := reportOverrun(e, took, r.pace.period, r.options); fault != nil {
			s, err = Failure, errors.Join(err, fault)
		}
	}
	e.flushTapes()
	return s, err
}

func (r *runLoop) wait(ctx context.Context, part reach) {
	clock := &r.in.engine.clock
	wait, rest, paused := r.pace.after(r.began, clock.yielded, r.asyncYielded, r.startedAsync)
	wait = min(wait, clock.until(clock.wall.wakeAt))
	if rest > 0 {
		wait = min(wait, rest)
	}
	if rest > 0 || paused {
		r.sleep(ctx, wait, rest > 0, true, nil)
	} else {
		r.sleepWhileQuiet(ctx, wait, part)
	}
}

// sleepWhileQuiet waits at least as long as a tree that is awake would. An Async node's output ends that at a regular tick.
func (r *runLoop) sleepWhileQuiet(ctx context.Context, least time.Duration, part reach) {
	box, clock, wake := r.in.Inbox(), &r.in.engine.clock, r.in.nextWake(part)
	if wake <= clock.now || clock.until(wake) <= least {
		r.sleep(ctx, least, false, false, nil)
	} else if r.sleep(ctx, clock.until(wake), false, false, box.pool.wrote) {
		r.sleep(ctx, min(r.pace.untilPeriod(), clock.until(wake)), false, false, nil)
	}
}

// sleep waits for d, the end of ctx or a message, and for the results and yields of Async nodes unless it ignores them.
// It also waits for a further signal, which may be nil, and reports whether that came.
func (r *runLoop) sleep(ctx context.Context, d time.Duration, ignoreResults, ignoreYields bool, further await.Signal) bool {
	if d <= 0 {
		return false
	}
	box := r.in.Inbox()
	r.services.pulse.runSleeps(d)
	r.timer.Reset(d)
	yielded := box.pool.yielded
	if ignoreYields {
		yielded = nil
	}
	for {
		select {
		case <-box.pool.woken:
			if ignoreResults && !box.waiting.Load() {
				continue
			}
		case <-yielded:
			yielded.Send() // for the tick to count
		case <-further:
			return true
		case <-r.timer.C:
		case <-ctx.Done():
		}
		return false
	}
}
