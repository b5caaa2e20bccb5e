package bt

import (
	"errors"
	"sync/atomic"
	"time"

	"github.com/ticktree/ticktree/internal/data/value"
)

// An Instance is one agent's state in a Tree. One goroutine at a time may use it; others go through
// its [Inbox].
type Instance struct {
	c     Context
	inbox atomic.Pointer[Inbox]
}

// An Option sets up an Instance, in [Tree.New].
type Option struct {
	_      extensible
	agent  any
	timing bool
}

// WithAgent gives the instance a value that its nodes get from [Context.Agent], so that one Tree can
// serve many characters.
func WithAgent(agent any) Option { return Option{agent: agent} }

// WithTiming measures the time that each node takes, for [Event] and [Overrun]. It costs two readings of
// the clock per node.
func WithTiming() Option { return Option{timing: true} }

// New returns an instance in which no node has started.
func (t *Tree) New(opts ...Option) *Instance {
	in := &Instance{}
	for _, option := range opts {
		if option.agent != nil {
			in.c.agent = option.agent
		}
		if option.timing {
			in.c.needHost().watch.timing, in.c.hosted = true, true
		}
	}
	in.adopt(t)
	return in
}

// adopt gives the instance a fresh state for a tree.
func (in *Instance) adopt(t *Tree) {
	c := &in.c
	c.program, c.state = t.plain, make([]byte, t.stateBytes)
	c.board.Entries = make([]value.Entry, len(t.slots))
	for i, slot := range t.slots {
		c.board.Entries[i].Set(slot.Initial.Clone())
	}
	if c.extra != nil {
		c.extra.own = nil
		c.dropReasons()
	}
	if h := c.host(); h != nil {
		h.dynamic = dynamic{}
		c.chooseProgram()
	}
	if t.hasAsync && c.needHost().async == nil {
		c.extra.host.async, c.hosted = &asyncRuns{pool: &in.Inbox().pool, byNode: map[int32]*asyncRun{}}, true
	}
}

// Tree returns the tree that the instance runs.
func (in *Instance) Tree() *Tree { return in.c.program.Tree }

var errBusy = errors.New("bt: the instance is in the middle of a tick; use Inbox.Do to act between ticks")

// Tick makes one pass from the root and returns its status. A root that has finished starts again.
// After a [Fault] it returns [Failure] and the fault.
func (in *Instance) Tick() (Status, error) { return in.tick(atWallTime, 0) }

// TickAt is [Instance.Tick] at a given time, for games and simulations that have their own clock.
func (in *Instance) TickAt(now time.Duration) (Status, error) { return in.tick(atGivenTime, now) }

type tickMode uint8

const (
	atWallTime tickMode = iota
	atGivenTime
	passOnly // hostedTick has seen to the rest
)

// tick is one function from the caller to the root, since for a small tree each call counts.
func (in *Instance) tick(mode tickMode, now time.Duration) (s Status, err error) {
	c := &in.c
	if mode != passOnly {
		if c.busy {
			return Failure, errBusy
		}
		box := in.inbox.Load()
		if box != nil && box.delivering {
			return Failure, errDelivering
		}
		if mode == atGivenTime {
			c.setTime(now)
		} else {
			if c.clock == clockGiven {
				c.wallTime() // the wall clock goes on from here, whether or not a node reads it
			}
			c.clock = clockUnread
		}
		if c.hosted || c.attention || box != nil {
			return in.hostedTick()
		}
	}
	c.busy = true
	defer func() {
		if s == Idle {
			c.recordPanic(recover())
			s, err = Failure, c.sweep()
			c.busy = false
		}
	}()
	if root := c.program.root; root.direct {
		child, went := c.resume(root)
		s = c.linear(root, child, went)
	} else {
		s = root.tick(c, root)
	}
	c.busy = false
	return s, nil
}

// hostedTick is a pass with all that happens around one.
func (in *Instance) hostedTick() (s Status, err error) {
	c := &in.c
	in.deliver()
	c.ageReasons()
	h := c.host()
	if h == nil {
		return in.tick(passOnly, 0)
	}
	c.chooseProgram()
	c.busy = true
	defer func() { c.busy = false }()
	h.async.collect(c)
	began := h.watch.beginTick(c)
	if h.faulted {
		s, err = Failure, c.sweep()
	} else {
		s, err = in.tick(passOnly, 0)
	}
	c.busy = true
	h.async.launch()
	h.watch.endTick(c, s, began)
	if h.faulted {
		return Failure, errors.Join(err, c.sweep())
	}
	return s, err
}

// Halt halts every RUNNING node. Kept memory, users' structs and the blackboard stay as they are.
// Its error is a [Fault] in a halt, and halting is complete even then.
func (in *Instance) Halt() error {
	c := &in.c
	if c.busy {
		return errBusy
	}
	if c.clock == clockRead {
		c.clock = clockUnread
	}
	c.chooseProgram()
	c.busy = true
	defer func() { c.busy = false }()
	if c.tryHalt(); c.isFaulted() {
		return c.sweep()
	}
	return nil
}

// Reset halts the instance and clears all that its nodes keep, users' structs and subtrees' own entries
// included. Root entries, the inbox, observers and the clock stay. Its error is as [Instance.Halt]'s.
func (in *Instance) Reset() error {
	c := &in.c
	if c.busy {
		return errBusy
	}
	err := in.Halt()
	clear(c.state)
	if c.extra != nil {
		clear(c.extra.own)
		c.dropReasons()
	}
	for i, slot := range c.slots() {
		if slot.Scope != 0 {
			c.board.Entries[i].Set(slot.Initial.Clone())
		}
	}
	return errors.Join(err, c.announce(Event{Kind: EventReplace}))
}

// Swap halts the instance and makes it run another tree, from the start. Root entries, the inbox,
// observers and the clock stay. Its error is as [Instance.Halt]'s, and the swap takes place even then.
func (in *Instance) Swap(t *Tree) error {
	c := &in.c
	if c.busy {
		return errBusy
	}
	if t == nil || t.plain == nil {
		return errors.New("bt: Swap needs a compiled Tree")
	}
	err := in.Halt()
	slots, entries := c.slots(), c.board.Entries
	in.adopt(t)
	for i, slot := range slots {
		if slot.Scope == 0 && entries[i].Kind() != value.Unset {
			*c.entry(c.slot(0, slot.Key)) = entries[i]
		}
	}
	return errors.Join(err, c.announce(Event{Kind: EventReplace}))
}
