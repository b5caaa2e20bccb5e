package bt

import (
	"errors"
	"fmt"
)

// This file calls a program's own nodes. Each wire function gives a node the tick and halt functions of its kind.

// ownStruct makes n the running node, and returns the struct to call: the instance's copy, or the one that all share.
func (e *engine) ownStruct(n *node) any {
	e.node = n.id
	if n.ownAt < 0 {
		return n.bound
	}
	return e.ownCopy(n)
}

func (e *engine) ownCopy(n *node) any {
	own := e.ownPlace(n.ownAt)
	if *own == nil {
		*own = n.typ.clone(n.bound)
	}
	return *own
}

func (e *engine) ownPlace(index int32) *any {
	x := e.needExtra()
	if x.own == nil {
		x.own = make([]any, e.program.ownCount)
	}
	return &x.own[index]
}

func refuseResult(e *engine, s Status) {
	e.rethrow()
	if s == Running {
		e.raise(errors.New("an Instant node returned RUNNING: make it an Action"))
	}
	e.raise(fmt.Errorf("it returned %v, which is not a result", s))
}

func wireCondition(n *node) {
	n.own = func(e *engine, n *node) Status {
		return e.end(n, statusOf(e.ownStruct(n).(checker).Check(&e.Context)))
	}
	if n.ownAt < 0 {
		n.check = n.bound.(checker).Check
	}
}

// wireCheck makes a condition that has no state.
func wireCheck(check func(*Context) bool) func(*node) {
	tick := func(e *engine, n *node) Status {
		e.node = n.id
		s := statusOf(check(&e.Context))
		if e.hasError {
			e.reviewErrors(n, s)
		}
		e.state.setStatus(n, Idle)
		return s
	}
	return func(n *node) { n.own, n.check = tick, check }
}

func wireInstant(n *node) {
	shared := n.bound.(doer)
	if n.ownAt < 0 {
		n.instant = shared
	}
	n.own = func(e *engine, n *node) Status {
		user := shared
		if e.node = n.id; n.ownAt >= 0 {
			user = e.ownCopy(n).(doer)
		}
		return endInstant(e, n, user.Do(&e.Context))
	}
}

func endInstant(e *engine, n *node, s Status) Status {
	if s <= Running || s > Skipped {
		refuseResult(e, s)
	}
	if e.hasError {
		e.reviewErrors(n, s)
	}
	e.state.setStatus(n, Idle)
	return s
}

func wireAction(n *node) {
	shared := n.bound.(actor)
	n.own = func(e *engine, n *node) (s Status) {
		user := shared
		if e.node = n.id; n.ownAt >= 0 {
			user = e.ownCopy(n).(actor)
		}
		if e.state.isRunning(n) {
			s = user.OnRunning(&e.Context)
		} else {
			if e.hasServices {
				e.extra.services.lastStart.note(n)
			}
			s = user.OnStart(&e.Context)
		}
		if s != Running || e.hasError {
			return endAction(e, n, s)
		}
		e.state.setStatus(n, Running)
		return Running
	}
	if n.ownAt < 0 {
		n.action = shared
	}
	n.halt = func(e *engine, n *node) {
		user := shared
		if e.node = n.id; n.ownAt >= 0 {
			user = e.ownCopy(n).(actor)
		}
		if e.state.takeLastCall(n) {
			user.OnHalted(&e.Context)
		}
	}
}

func endAction(e *engine, n *node, s Status) Status {
	if !s.isResult() {
		refuseResult(e, s)
	}
	return e.end(n, s)
}

func wireControl(n *node) {
	n.own = func(e *engine, n *node) Status {
		return finishUserParent(e, n, e.ownStruct(n).(controller).Tick(&e.Context, childrenOf(e, n)))
	}
	n.halt, n.resetsOwn = haltUserParent, true
}

func wireDecorator(n *node) {
	n.own = func(e *engine, n *node) Status {
		return finishUserParent(e, n, e.ownStruct(n).(decorator).Tick(&e.Context, Child{e, n.id, 0}))
	}
	n.halt, n.resetsOwn = haltUserParent, true
}

func finishUserParent(e *engine, n *node, s Status) Status {
	if !s.isResult() {
		refuseResult(e, s)
	}
	e.rethrow()
	if s != Running {
		before := e.state.status(n)
		e.state.setStatus(n, ending)
		e.resetAll(e.state.ticked(n))
		e.state.setStatus(n, before)
	}
	return e.finish(n, s)
}

func haltUserParent(e *engine, n *node) {
	e.resetAll(e.state.ticked(n))
	if e.state.takeLastCall(n) {
		e.ownStruct(n).(interface{ OnHalted(*Context) }).OnHalted(&e.Context)
	}
}
