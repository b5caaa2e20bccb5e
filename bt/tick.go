package bt

import (
	"errors"
	"time"
)

// Tick makes one pass from the root and returns its status. A root that has finished starts again.
// After a [Fault] it returns [Failure] and the fault.
func (in *Instance) Tick() (Status, error) { return in.tick(instant{}) }

// TickAt is [Instance.Tick] at a given time, for games and simulations that have their own clock.
func (in *Instance) TickAt(now time.Duration) (Status, error) { return in.tick(instant{true, now}) }

// tick is a fast path: what fullTick comes to when there is nothing to do but the pass.
// It spells beginTick and pass out, since for a small tree each call counts.
func (in *Instance) tick(at instant) (s Status, err error) {
	e := &in.engine
	if e.phase != betweenTicks || e.hasServices || e.hasError || in.inbox.Load() != nil {
		return in.fullTick(at, wholeTree)
	}
	if at.isGiven {
		e.clock.set(at.time)
	} else {
		e.clock.followWall()
	}
	e.phase = busy
	e.clock.dropWishes()
	defer func() {
		if s == Idle {
			s, err = Failure, e.recoverTick(recover())
			e.phase = betweenTicks
		}
	}()
	if root := e.program.root; root.direct {
		child, went := e.resumeAt(root)
		s = e.runChildren(root, child, went)
	} else {
		s = root.tick(e, root)
	}
	e.phase = betweenTicks
	return s, nil
}

// A reach is how much of the tree a tick is for.
type reach bool

const wholeTree, cleanupsAlone reach = true, false

// fullTick is a pass with all that happens around one.
func (in *Instance) fullTick(at instant, part reach) (s Status, err error) {
	e := &in.engine
	if part == wholeTree && in.hasOnlyAnObserver() {
		return e.tickForObserver(at)
	}
	if err := in.canTick(); err != nil {
		return Failure, err
	}
	e.clock.beginTick(at)
	in.applyInbox()
	e.clock.wishes = wishes{}
	if part == wholeTree {
		e.ageReasons()
	}
	defer e.leave()
	if e.enter(); !e.hasServices {
		return e.pass(part)
	}
	services := e.extra.services
	services.observers.cleanupsOnly = part == cleanupsAlone
	services.async.collect(e)
	began := services.observers.beginTick(e)
	if e.isFaulted() {
		s, err = Failure, e.haltAfterFault()
	} else {
		s, err = e.pass(part)
	}
	return e.afterPass(s, err, began)
}

func (e *engine) afterPass(s Status, err error, began time.Time) (Status, error) {
	e.extra.services.async.launch()
	e.observers().endTick(e, s, began)
	e.observers().cleanupsOnly = false
	if e.isFaulted() {
		return Failure, errors.Join(err, e.haltAfterFault())
	}
	return s, err
}

// pass ticks the root, and then the cleanups that were left. No node returns Idle, so that is what a panic leaves in s.
func (e *engine) pass(part reach) (s Status, err error) {
	defer func() {
		if s == Idle {
			s, err = Failure, e.recoverTick(recover())
		}
	}()
	return e.walk(part), nil
}

func (e *engine) walk(part reach) Status {
	s := Skipped
	e.makeCleanupsDue()
	if part == wholeTree {
		s = e.program.root.tick(e, e.program.root)
	}
	if len(e.program.finallies) > 0 {
		if part == wholeTree && e.hasServices {
			e.extra.services.failedCleanups = nil
		}
		e.tickCleanups()
	}
	return s
}

var (
	errBusy    = errors.New("bt: the instance is in the middle of a tick; use Inbox.Do to act between ticks")
	errInInbox = errors.New("bt: an inbox function cannot tick its instance")
)

func (in *Instance) isBusy() bool { return in.engine.phase != betweenTicks }

func (in *Instance) canTick() error {
	if in.isBusy() {
		return errBusy
	}
	if box := in.inbox.Load(); box != nil && box.applying {
		return errInInbox
	}
	return nil
}

// enter begins a tick, a halt or an event between ticks, and chooses the program that it runs on.
func (e *engine) enter() {
	if e.phase = busy; e.hasServices {
		e.program = e.observers().begin(e.program.Tree)
	} else {
		e.program = e.program.plain
	}
}

func (e *engine) leave() {
	if e.phase = betweenTicks; e.hasServices && len(e.observers().taping) > 0 {
		e.flushTapes()
	}
}
