package bt

import (
	"context"
	"math"
	"time"
)

// The nodes that wait. Their memory is a deadline.

const never = time.Duration(math.MaxInt64)

// after returns the instant that lies a port's milliseconds ahead.
func (c *Context) after(msec In[uint32]) time.Duration {
	return c.Now() + time.Duration(msec.Get(c))*time.Millisecond
}

// waited reports whether a port's milliseconds have passed since n started.
func (c *Context) waited(n *node, msec In[uint32]) bool {
	if !c.isRunning(n) {
		c.setDeadline(n, c.after(msec))
	}
	return c.reached(c.deadline(n))
}

// timedOut is the reason that a Timeout gives.
type timedOut struct{}

func (timedOut) Error() string { return "timed out" }
func (timedOut) Unwrap() error { return context.DeadlineExceeded }

type timeout struct {
	Msec In[uint32] `port:"msec" doc:"the time limit in milliseconds; 0 is none"`
}

func (t *timeout) tick(c *Context, n *node) Status {
	switch {
	case !c.isRunning(n) && t.Msec.Get(c) == 0:
		c.setDeadline(n, never)
	case c.deadline(n) != never && c.waited(n, t.Msec):
		return c.Fail(timedOut{})
	}
	return c.tickChild(n, 0)
}

type delay struct {
	Msec In[uint32] `port:"delay_msec" doc:"milliseconds to wait before the child starts"`
}

func (d *delay) tick(c *Context, n *node) Status {
	if c.isRunning(n.kids[0]) || c.waited(n, d.Msec) {
		return c.tickChild(n, 0)
	}
	return Running
}

type sleep struct {
	Msec In[uint32] `port:"msec" doc:"milliseconds to wait"`
}

func (s *sleep) tick(c *Context, n *node) Status {
	if c.waited(n, s.Msec) {
		return Success
	}
	return Running
}
