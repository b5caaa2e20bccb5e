package bt

import (
	"context"
	"time"
	"unsafe"

	"github.com/ticktree/ticktree/internal/engine/hook"
)

// A Context is a node's view of its instance. It is valid only during the call that it was passed to.
// That of an [Async] node may be used by several goroutines; any other may not.
type Context struct {
	// Each agent has one of these, so every byte counts.
	program *program
	state   nodeStates
	board   blackboard
	clock   clock
	stream  stream
	agent   any
	extra   *extra
	node    int32 // the node whose code is running

	hasError    bool // a fault, a failure's reason or a promise is outstanding, so nodes must end the slow way
	inScript    bool // the code that is running is a guard or a post script
	hasServices bool // a tick needs more than the pass itself
	phase       phase
}

// A phase is what an instance is doing.
type phase uint8

const (
	betweenTicks      phase = iota
	busy                    // with a tick or a halt
	haltingAfterFault       // when controls may have lost their place
	rehearsing              // it is the copy in a rehearsal
)

// extra is what only some agents need.
type extra struct {
	own      []any // copies of users' structs, and lists of children
	reasons  reasons
	services *services
	promises *promises
	queues   *queues
	run      *asyncRun // set in the Context of an Async run, and nothing else is
}

// services are what few agents need.
type services struct {
	faults    faults
	observers observers
	async     *asyncRuns
	lastStart lastStart
	pulse     *pulse
	values    context.Context       // Run's, without its cancellation
	triggers  func(node int32) bool // a simulation's, for gates that have none of their own
	dealer    hook.Dealer           // a simulation's, for the built-ins that draw

	failedCleanups []error // of those that were left, since the root was last ticked

	missedAgent bool // a node asked for the agent and there is none, which a search must know
	programDrew bool // a node has drawn from Rand, likewise
}

func (c *Context) needExtra() *extra {
	if c.extra == nil {
		c.extra = &extra{}
	}
	return c.extra
}

func (c *Context) needServices() *services {
	if !c.hasServices {
		c.needExtra().services, c.hasServices = &services{}, true
	}
	return c.extra.services
}

// instance returns the one that c is part of, which must be neither an Async run's nor a rehearsal's.
func (c *Context) instance() *Instance { return (*Instance)(unsafe.Pointer(c)) }

// asyncRun returns the run if c is an Async node's Context, and otherwise nil.
func (c *Context) asyncRun() *asyncRun {
	if c.extra == nil {
		return nil
	}
	return c.extra.run
}

// Agent returns what [WithAgent] gave the instance.
func (c *Context) Agent() any {
	if c.agent == nil && c.hasServices {
		c.extra.services.missedAgent = true
	}
	return c.agent
}

// Status returns the node's own status before this tick: [Idle], [Running], or the result that it keeps
// because its parent has not reset it.
func (c *Context) Status() Status {
	if c.asyncRun() != nil {
		return Running
	}
	if s := c.state.status(&c.program.nodes[c.node]); s != ending {
		return s
	}
	return Running
}

// Path returns the node's path; see [NodeInfo.Path].
func (c *Context) Path() string { return c.program.outline.Path(c.node) }

// Now returns the instant of this tick, the same for every node; for an Async node, that of its start.
// Under [Instance.TickAt] it is the time given. Otherwise it follows the monotonic clock, on from the last
// time given or restored, or from 0 when it is first asked for.
func (c *Context) Now() time.Duration { return c.clock.read() }

// Yield asks [Instance.Run] to tick again without waiting, and returns [Running].
func (c *Context) Yield() Status {
	if run := c.asyncRun(); run != nil {
		run.pool.wake(run.pool.yielded)
	} else {
		c.clock.yielded = true
	}
	return Running
}

// Fail gives the reason why the node fails, and returns [Failure]. Observers see the reason, and so does
// [Instance.Reason] if the failure reaches the root. A condition calls Fail and returns false;
// an Async node returns its reason instead.
func (c *Context) Fail(err error) Status {
	if err != nil && c.asyncRun() == nil {
		c.needExtra().reasons.add(err, c.node)
		c.hasError = true
	}
	return Failure
}
