package bt

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"
)

// A RunOption adjusts [Instance.Run].
type RunOption struct{ onOverrun func(*Overrun) }

// OnOverrun calls f, between ticks, after each tick that outlasted the period.
// Observers hear of it with or without this option. A panic in f is a [Fault].
func OnOverrun(f func(*Overrun)) RunOption { return RunOption{f} }

// An Overrun is a tick that took longer than the period of [Instance.Run].
type Overrun struct {
	_ extensible

	Took, Period time.Duration
	Nodes        []NodeTime // under WithTiming, those that took any time, the slowest first
}

// A NodeTime is the time that a node took in one tick, without its children.
type NodeTime struct {
	_ extensible

	Node NodeInfo
	Took time.Duration
}

// Error describes the overrun and its slowest nodes.
func (o *Overrun) Error() string {
	var text strings.Builder
	fmt.Fprintf(&text, "a tick took %v, longer than the period of %v", o.Took, o.Period)
	for _, n := range o.Nodes[:min(len(o.Nodes), 3)] {
		fmt.Fprintf(&text, "; %s took %v", n.Node.Path(), n.Took)
	}
	return text.String()
}

// Run ticks once per period until the root ends, and returns its result. The period must be above zero.
//
// It leaves out the ticks that could do nothing new; see [Instance.NextWake]. It also ticks at once for an inbox write, a finished Async node, a built-in's deadline and a yield, though
// a tree that never stops yielding, or restarting Async nodes that end at once, gets only a share of the time.
// Periods that a slow tick used up are left out, not made up for. After a [Fault] it returns as [Instance.Tick]
// does. If ctx ends first, it halts the tree and returns [Idle] and ctx's error. Async nodes see the values of ctx.
func (in *Instance) Run(ctx context.Context, period time.Duration, opts ...RunOption) (Status, error) {
	e, box := &in.engine, in.Inbox()
	if period <= 0 {
		return Failure, fmt.Errorf("bt: Run needs a period above zero, not %v", period)
	}
	if err := in.canTick(); err != nil {
		return Failure, err
	}
	services := e.needServices()
	services.values = context.WithoutCancel(ctx)
	defer func() {
		services.values = nil
		services.pulse.runReturns()
	}()
	timer := time.NewTimer(period)
	defer timer.Stop()
	e.clock.rests = true
	pace := pacer{period: period, next: time.Now()}
	for services.pulse.runWakes(ctx); ctx.Err() == nil; services.pulse.runWakes(ctx) {
		box.pool.woken.take() // this tick serves these
		box.pool.wrote.take()
		asyncYielded := box.pool.yielded.take()
		e.clock.forgetWishes()
		began, starts := time.Now(), services.async.startCount()
		services.observers.holdsTick = true
		s, err := in.Tick()
		took := time.Since(began)
		services.observers.holdsTick = false
		if took > period {
			if fault := reportOverrun(e, took, period, opts); fault != nil {
				s, err = Failure, errors.Join(err, fault)
			}
		}
		if e.flushTapes(); s != Running {
			return s, err
		}
		wait, rest, paused := pace.after(began, e.clock.yielded, asyncYielded, services.async.startCount() != starts)
		wait = min(wait, e.clock.until(e.clock.wall.wakeAt))
		if rest > 0 {
			wait = min(wait, rest)
		}
		if rest > 0 || paused {
			in.sleep(ctx, timer, wait, rest > 0, true, nil)
		} else {
			in.sleepWhileQuiet(ctx, timer, wait, &pace)
		}
	}
	if err := in.Halt(); err != nil {
		return Idle, errors.Join(ctx.Err(), err)
	}
	return Idle, ctx.Err()
}

// sleepWhileQuiet waits at least as long as a tree that is awake would. An Async node's output ends that at a regular tick.
func (in *Instance) sleepWhileQuiet(ctx context.Context, timer *time.Timer, least time.Duration, pace *pacer) {
	box, clock, wake := in.Inbox(), &in.engine.clock, in.NextWake()
	if wake <= clock.now || clock.until(wake) <= least {
		in.sleep(ctx, timer, least, false, false, nil)
	} else if in.sleep(ctx, timer, clock.until(wake), false, false, box.pool.wrote) {
		in.sleep(ctx, timer, min(pace.untilPeriod(), clock.until(wake)), false, false, nil)
	}
}

// sleep waits for d, the end of ctx or a message, and for the results and yields of Async nodes unless it ignores them.
// It also waits for a further signal, which may be nil, and reports whether that came.
func (in *Instance) sleep(ctx context.Context, timer *time.Timer, d time.Duration, ignoreResults, ignoreYields bool, further signal) bool {
	if d <= 0 {
		return false
	}
	box := in.Inbox()
	in.engine.extra.services.pulse.runSleeps(d)
	timer.Reset(d)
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
			yielded.send() // for the tick to count
		case <-further:
			return true
		case <-timer.C:
		case <-ctx.Done():
		}
		return false
	}
}

func reportOverrun(e *engine, took, period time.Duration, opts []RunOption) error {
	overrun := &Overrun{Took: took, Period: period}
	at := map[NodeInfo]int{}
	for _, t := range e.extra.services.observers.timings {
		if i, again := at[t.Node]; again {
			overrun.Nodes[i].Took += t.Took
		} else if t.Took > 0 {
			at[t.Node], overrun.Nodes = len(overrun.Nodes), append(overrun.Nodes, t)
		}
	}
	slices.SortStableFunc(overrun.Nodes, func(a, b NodeTime) int { return cmp.Compare(b.Took, a.Took) })
	err := e.announce(Event{Kind: EventOverrun, Err: overrun, Took: took})
	for _, option := range opts {
		if option.onOverrun == nil {
			continue
		}
		if fault := try("OnOverrun", option.onOverrun, overrun); fault != nil {
			err = errors.Join(err, e.faultBetweenTicks(fault))
		}
	}
	return err
}
