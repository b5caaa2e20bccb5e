package bt

import (
	"context"
	"time"

	"github.com/ticktree/ticktree/internal/data/value"
)

// A Context is a node's view of its instance. It is valid only during the call that it was passed to.
// That of an [Async] node may be used by several goroutines; any other may not.
type Context struct {
	// This is also the engine's own state for one agent, so every byte counts.
	program *program
	state   []byte // a Status per node, then the nodes' memory
	board   value.Board
	agent   any
	now     time.Duration
	extra   *extra
	node    int32 // the node whose code is running

	attention bool // a fault or a failure's reason is outstanding; checked after each node
	inScript  bool // the code that is running is a guard or a post script
	sweeping  bool // halting after a fault, when controls may have lost their place
	busy      bool // a tick or a halt is under way
	hosted    bool // a tick needs more than the pass itself
	yielded   bool
	clock     clockState
}

// extra is what some agents need.
type extra struct {
	own     []any // copies of users' structs, and lists of children
	reasons []reason
	host    *host
}

// host is what few agents need.
type host struct {
	faults  []*Fault
	faulted bool // the newest fault has not been dealt with
	origin  time.Time
	wakeAt  time.Duration
	values  context.Context // Run's, without its cancellation
	dynamic dynamic
	watch   watch
	async   *asyncRuns
	run     *asyncRun // set in the Context of an Async run, and nothing else is
}

func (c *Context) needExtra() *extra {
	if c.extra == nil {
		c.extra = &extra{}
	}
	return c.extra
}

func (c *Context) needHost() *host {
	if x := c.needExtra(); x.host == nil {
		x.host = &host{}
	}
	return c.extra.host
}

// host returns nil if none was needed yet.
func (c *Context) host() *host {
	if c.extra == nil {
		return nil
	}
	return c.extra.host
}

// Agent returns what [WithAgent] gave the instance.
func (c *Context) Agent() any { return c.agent }

// Status returns the node's own status before this tick: [Idle], [Running], or the result that it keeps
// because its parent has not reset it.
func (c *Context) Status() Status {
	if c.detached() != nil {
		return Running
	}
	if s := Status(c.state[c.node]); s != ended {
		return s
	}
	return Running
}

// Path returns the node's path; see [NodeInfo.Path].
func (c *Context) Path() string { return c.program.outline.Path(c.node) }

// Yield asks [Instance.Run] to tick again without waiting, and returns [Running].
func (c *Context) Yield() Status {
	if run := c.detached(); run != nil {
		ring(run.pool.nudge)
	} else {
		c.yielded = true
	}
	return Running
}

// Fail gives the reason why the node fails, and returns [Failure]. Observers see the reason, and so does
// [Instance.Reason] if the failure reaches the root. A condition calls Fail and returns false;
// an Async node returns its reason instead.
func (c *Context) Fail(err error) Status {
	if err != nil && c.detached() == nil {
		c.addReason(err)
	}
	return Failure
}

type clockState uint8

const (
	clockUnread clockState = iota // the wall clock, not yet read in this tick
	clockRead
	clockGiven // by TickAt
)

// Now returns the instant of this tick, the same for every node; for an Async node, that of its start.
// Under [Instance.TickAt] it is the time given. Otherwise it follows the monotonic clock, on from the last
// time given or restored, or from 0 when it is first asked for.
func (c *Context) Now() time.Duration {
	if c.clock == clockUnread {
		c.now, c.clock = c.wallTime(), clockRead
	}
	return c.now
}

func (c *Context) wallTime() time.Duration {
	h := c.needHost()
	if h.origin.IsZero() {
		h.origin = time.Now().Add(-c.now)
		return c.now
	}
	return time.Since(h.origin)
}

// setTime makes the wall clock, when it is next read, go on from now.
func (c *Context) setTime(now time.Duration) {
	if c.clock != clockGiven {
		if h := c.host(); h != nil {
			h.origin = time.Time{}
		}
	}
	c.now, c.clock = now, clockGiven
}

// reached reports whether a deadline has passed. If not, Run will wake for it.
func (c *Context) reached(deadline time.Duration) bool {
	if c.Now() >= deadline {
		return true
	}
	if c.clock == clockRead {
		h := c.needHost()
		h.wakeAt = min(h.wakeAt, deadline)
	}
	return false
}
