package bt

import "slices"

// A reason lives for as long as it could be behind the root's FAILURE: until an ancestor succeeds, is
// skipped, is halted or starts again.
type reason struct {
	err  error
	node int32
	age  reasonAge
}

type reasonAge uint8

const (
	justGiven reasonAge = iota // the node's call has not ended
	thisTick
	earlierTick
)

// maxReasons keeps the cost of a node's end constant. The newest reasons are the ones that count.
const maxReasons = 8

func (c *Context) addReason(err error) {
	x := c.needExtra()
	if len(x.reasons) == maxReasons {
		x.reasons = slices.Delete(x.reasons, 0, 1)
	}
	x.reasons, c.attention = append(x.reasons, reason{err, c.node, justGiven}), true
}

// reviewReasons drops those in n's subtree that its result, or Idle for a halt, makes irrelevant.
func (c *Context) reviewReasons(n *node, s Status) {
	end, started := c.program.outline.Nodes[n.id].End, c.status(n) != Running && c.status(n) != ended
	kept := c.extra.reasons[:0]
	for _, r := range c.extra.reasons {
		switch {
		case r.node < n.id || r.node >= end:
		case r.node == n.id && r.age == justGiven && s == Failure:
			r.age = thisTick
		case r.node == n.id, s != Failure && s != Running, started && r.age == earlierTick:
			continue
		}
		kept = append(kept, r)
	}
	c.extra.reasons, c.attention = kept, len(kept) > 0
}

// ageReasons begins a tick.
func (c *Context) ageReasons() {
	if !c.attention {
		return
	}
	if !c.isRunning(c.program.root) {
		c.dropReasons()
	}
	for i := range c.extra.reasons {
		c.extra.reasons[i].age = earlierTick
	}
}

func (c *Context) dropReasons() {
	if c.attention {
		c.extra.reasons, c.attention = c.extra.reasons[:0], c.isFaulted()
	}
}

// reasonOf returns the reason that n itself gave for the FAILURE with which it just ended.
func (c *Context) reasonOf(n *node) error {
	if c.attention {
		for _, r := range slices.Backward(c.extra.reasons) {
			if r.node == n.id {
				return r.err
			}
		}
	}
	return nil
}

// Reason returns the error behind the FAILURE of the last tick: the newest that a node gave to
// [Context.Fail] and that no ancestor made good. It is nil if there is none, or the tick did not fail.
func (in *Instance) Reason() error { return in.c.rootReason() }

func (c *Context) rootReason() error {
	if !c.attention || len(c.extra.reasons) == 0 || c.isRunning(c.program.root) {
		return nil
	}
	return c.extra.reasons[len(c.extra.reasons)-1].err
}
