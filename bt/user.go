package bt

import (
	"encoding/binary"
	"errors"
	"fmt"

	"github.com/ticktree/ticktree/internal/tree/def"
)

// This file calls a program's own nodes.

// enter makes n the running node, and returns the instance's copy of its struct.
func (c *Context) enter(n *node) any {
	c.node = n.id
	if n.ownAt < 0 {
		return n.bound
	}
	return c.ownCopy(n)
}

func (c *Context) ownCopy(n *node) any {
	own := c.ownPlace(n.ownAt)
	if *own == nil {
		*own = n.typ.clone(n.bound)
	}
	return *own
}

func (c *Context) ownPlace(index int32) *any {
	x := c.needExtra()
	if x.own == nil {
		x.own = make([]any, c.program.ownCount)
	}
	return &x.own[index]
}

func (c *Context) refuseResult(s Status) {
	c.rethrow()
	if s == Running {
		c.raise(errors.New("an Instant node returned RUNNING: make it an Action"))
	}
	c.raise(fmt.Errorf("it returned %v, which is not a result", s))
}

func wireCondition(n *node) {
	n.own = func(c *Context, n *node) Status { return c.end(n, statusOf(c.enter(n).(checker).Check(c))) }
	if n.ownAt < 0 {
		n.check = n.bound.(checker).Check
	}
}

// wireCheck makes a condition that has no state.
func wireCheck(check func(*Context) bool) func(*node) {
	tick := func(c *Context, n *node) Status {
		c.node = n.id
		s := statusOf(check(c))
		if c.attention {
			c.attend(n, s)
		}
		c.setStatus(n, Idle)
		return s
	}
	return func(n *node) { n.own, n.check = tick, check }
}

func wireInstant(n *node) {
	shared := n.bound.(doer)
	n.own = func(c *Context, n *node) Status {
		user := shared
		if c.node = n.id; n.ownAt >= 0 {
			user = c.ownCopy(n).(doer)
		}
		s := user.Do(c)
		if s <= Running || s > Skipped {
			c.refuseResult(s)
		}
		if c.attention {
			c.attend(n, s)
		}
		c.setStatus(n, Idle)
		return s
	}
}

func wireAction(n *node) {
	shared := n.bound.(actor)
	n.own = func(c *Context, n *node) (s Status) {
		user := shared
		if c.node = n.id; n.ownAt >= 0 {
			user = c.ownCopy(n).(actor)
		}
		if c.isRunning(n) {
			s = user.OnRunning(c)
		} else {
			s = user.OnStart(c)
		}
		if s != Running || c.attention {
			return c.endAction(n, s)
		}
		c.setStatus(n, Running)
		return Running
	}
	if n.ownAt < 0 {
		n.action = shared
	}
	n.halt = func(c *Context, n *node) {
		user := shared
		if c.node = n.id; n.ownAt >= 0 {
			user = c.ownCopy(n).(actor)
		}
		if c.takeLastCall(n) {
			user.OnHalted(c)
		}
	}
}

func (c *Context) endAction(n *node, s Status) Status {
	if !s.isResult() {
		c.refuseResult(s)
	}
	return c.end(n, s)
}

// takeLastCall reports whether n's own code has yet to hear that it ended, and notes that it now will.
func (c *Context) takeLastCall(n *node) bool {
	first := c.status(n) != ended
	c.setStatus(n, ended)
	return first
}

func wireControl(n *node) {
	n.own = func(c *Context, n *node) Status {
		return c.finishUser(n, c.enter(n).(controller).Tick(c, c.children(n)))
	}
	n.halt, n.tidy = haltUserParent, true
}

func wireDecorator(n *node) {
	n.own = func(c *Context, n *node) Status {
		return c.finishUser(n, c.enter(n).(decorator).Tick(c, Child{c, n.id, 0}))
	}
	n.halt, n.tidy = haltUserParent, true
}

func (c *Context) children(n *node) []Child {
	place := c.ownPlace(n.listAt)
	list, made := (*place).([]Child)
	if !made {
		list = make([]Child, len(n.kids))
		for i := range list {
			list[i] = Child{c, n.id, int32(i)}
		}
		*place = list
	}
	return list
}

func (c *Context) finishUser(n *node, s Status) Status {
	if !s.isResult() {
		c.refuseResult(s)
	}
	c.rethrow()
	if s != Running {
		before := c.status(n)
		c.setStatus(n, ended)
		c.resetAll(c.touched(n))
		c.setStatus(n, before)
	}
	return c.finish(n, s)
}

func haltUserParent(c *Context, n *node) {
	c.resetAll(c.touched(n))
	if c.takeLastCall(n) {
		c.enter(n).(interface{ OnHalted(*Context) }).OnHalted(c)
	}
}

// A program's own control remembers the range of children that it ticked, so that ending costs no more.
const touchedBytes = 2 * wordBytes

func (c *Context) touchedRange(n *node) (from, to uint32) {
	return c.word(n), binary.LittleEndian.Uint32(c.memory(n)[wordBytes:])
}

func (c *Context) touched(n *node) []*node {
	from, to := c.touchedRange(n)
	return n.kids[from:to]
}

func (c *Context) touch(n *node, position uint32) {
	if from, to := c.touchedRange(n); to == 0 || position < from {
		c.setWord(n, position)
	}
	_, to := c.touchedRange(n)
	binary.LittleEndian.PutUint32(c.memory(n)[wordBytes:], max(to, position+1))
}

// A Child is a child of a [Control] or a [Decorator]. It is valid only during its parent's Tick.
type Child struct {
	c        *Context
	parent   int32
	position int32
}

// Tick starts the child, or continues it if it is RUNNING.
func (ch Child) Tick() Status {
	c, parent := ch.c, ch.checkedParent()
	c.touch(parent, uint32(ch.position))
	defer c.recordBeforeUser()
	s := c.tickChild(parent, int(ch.position))
	if parent.typ.Category == def.Control {
		c.keep(parent.kids[ch.position], s)
	}
	return s
}

// Reset makes the child IDLE, and halts it if it is RUNNING.
func (ch Child) Reset() {
	parent := ch.checkedParent()
	defer ch.c.recordBeforeUser()
	ch.c.reset(parent.kids[ch.position])
}

// Status returns [Idle], [Running], or the result that the child keeps until it is reset.
func (ch Child) Status() Status {
	return ch.c.status(ch.c.program.nodes[ch.parent].kids[ch.position])
}

func (ch Child) checkedParent() *node {
	c := ch.c
	c.rethrow()
	if !c.busy || c.node != ch.parent || Status(c.state[ch.parent]) == ended {
		panic("bt: a Child was used outside its parent's Tick")
	}
	return &c.program.nodes[ch.parent]
}

// recordBeforeUser is deferred where a panic is about to pass through a program's own control.
func (c *Context) recordBeforeUser() {
	if thrown := recover(); thrown != nil {
		c.recordPanic(thrown)
		c.rethrow()
	}
}
