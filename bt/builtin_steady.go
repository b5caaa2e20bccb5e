package bt

import "errors"

// The cures for flapping. All their memory is kept, since a reactive parent resets them on every tick.
// That of the decorators is a deadline, the result that they report, and whether the deadline is in force.
const (
	reportedAt  = deadlineBytes
	timingAt    = deadlineBytes + 1
	steadyBytes = deadlineBytes + 2
)

func (c *Context) startTiming(n *node, msec In[uint32]) {
	c.setDeadline(n, c.after(msec))
	c.memory(n)[timingAt] = 1
}

func (c *Context) stopTiming(n *node) {
	c.setDeadline(n, 0)
	c.memory(n)[timingAt] = 0
}

// stillTiming reports whether a deadline is in force and lies ahead.
func (c *Context) stillTiming(n *node) bool {
	if c.memory(n)[timingAt] == 0 {
		return false
	}
	if c.reached(c.deadline(n)) {
		c.stopTiming(n)
		return false
	}
	return true
}

type hysteresis struct {
	Value In[float64] `port:"value" doc:"the number to watch"`
	On    In[float64] `port:"on" doc:"the level at which it becomes true"`
	Off   In[float64] `port:"off" doc:"the level at which it becomes false again"`
}

var errNoBand = errors.New("on and off are equal, so neither side of them is the true one")

func (h *hysteresis) prepare(*compiler, *node) error {
	on, onKnown := literalOf(h.On)
	if off, offKnown := literalOf(h.Off); onKnown && offKnown && on == off {
		return errNoBand
	}
	return nil
}

func (h *hysteresis) tick(c *Context, n *node) Status {
	v, on, off := h.Value.Get(c), h.On.Get(c), h.Off.Get(c)
	if on < off {
		v, on, off = -v, -on, -off
	}
	isOn := &c.memory(n)[0]
	switch {
	case on == off:
		c.raise(errNoBand)
	case v >= on:
		*isOn = 1
	case v <= off:
		*isOn = 0
	}
	return statusOf(*isOn == 1)
}

type debounce struct {
	Msec In[uint32] `port:"msec" doc:"milliseconds that a changed result must last"`
}

func (d *debounce) tick(c *Context, n *node) Status {
	s := c.tickChild(n, 0)
	if !s.isFinished() {
		return s
	}
	if reported := Status(c.memory(n)[reportedAt]); reported != Idle && reported != s {
		if c.memory(n)[timingAt] == 0 {
			c.startTiming(n, d.Msec)
		}
		if c.stillTiming(n) {
			return reported
		}
	}
	c.stopTiming(n)
	c.memory(n)[reportedAt] = byte(s)
	return s
}

type hold struct {
	Msec In[uint32] `port:"msec" doc:"milliseconds for which a new result stands"`
}

func (h *hold) tick(c *Context, n *node) Status {
	s := c.tickChild(n, 0)
	if reported := Status(c.memory(n)[reportedAt]); s.isFinished() && s != reported {
		if c.stillTiming(n) {
			return reported
		}
		c.startTiming(n, h.Msec)
		c.memory(n)[reportedAt] = byte(s)
	}
	return s
}

type cooldown struct {
	Msec In[uint32] `port:"msec" doc:"milliseconds for which it fails after its child succeeded"`
}

func (d *cooldown) tick(c *Context, n *node) Status {
	if c.stillTiming(n) {
		return Failure
	}
	s := c.tickChild(n, 0)
	if s == Success {
		c.startTiming(n, d.Msec)
		c.stillTiming(n) // so that Run wakes when it is over
	}
	return s
}
