package bt

import (
	"errors"
	"sync/atomic"

	"github.com/ticktree/ticktree/internal/engine/roster"
)

// An Instance is one agent's state in a Tree. One goroutine at a time may use it; others go through
// its [Inbox].
type Instance struct {
	engine engine
	inbox  atomic.Pointer[Inbox]
	seat   atomic.Pointer[roster.Seat] // in a crowd
}

// An Option sets up an Instance, in [Tree.New].
type Option struct {
	_      extensible
	agent  any
	timing bool
	stream stream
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
			in.engine.agent = option.agent
		}
		if option.stream != 0 {
			in.engine.stream = option.stream
		}
		if option.timing {
			in.engine.needServices().observers.timing = true
		}
	}
	in.adopt(t)
	return in
}

// adopt gives the instance a fresh state for a tree.
func (in *Instance) adopt(t *Tree) {
	e := &in.engine
	e.program, e.state, e.board = t.plain, newNodeStates(t), newBlackboard(t)
	if e.extra != nil {
		e.extra.own = nil
		e.dropReasons()
	}
	if len(t.finallies) > 0 {
		e.needServices() // which keeps it off the fast path of a tick
	}
	if t.hasAsync && e.needServices().async == nil {
		e.extra.services.async = &asyncRuns{pool: &in.Inbox().pool, byNode: map[int32]*asyncRun{}}
	}
}

// Tree returns the tree that the instance runs.
func (in *Instance) Tree() *Tree { return in.engine.program.Tree }

// Halt halts every RUNNING node. Kept memory, users' structs and the blackboard stay as they are.
// Its error is a [Fault] in a halt, and halting is complete even then. It leaves the cleanups of [Finally] nodes
// to later ticks; [Instance.Stop] waits for them.
func (in *Instance) Halt() error {
	if in.isBusy() {
		return errBusy
	}
	return in.haltNodes(nil, 0)
}

// haltNodes halts some nodes between ticks, for a reason that may be nil.
func (in *Instance) haltNodes(why error, ids ...int32) error {
	e := &in.engine
	if runs := e.asyncRuns(); runs != nil && len(runs.byNode) > 0 {
		runs.programsHalt = &HaltCause{Err: why}
		defer func() { runs.programsHalt = nil }()
	}
	in.stir()
	in.catchUp()
	e.clock.expire()
	e.enter()
	defer e.leave()
	e.noteProgramsWrites()
	for i := 0; i < len(ids) && !e.isFaulted(); i++ {
		e.haltUntilFault(&e.program.nodes[ids[i]])
	}
	return e.haltAfterFault()
}

// Reset halts the instance and clears all that its nodes keep, users' structs and subtrees' own entries
// included. Root entries, waiting events, the inbox, observers, the clock and the random stream stay.
// Its error is as [Instance.Halt]'s, with an [ErrCleanup] for each cleanup that it cuts off; [Instance.Stop] first avoids that.
func (in *Instance) Reset() error {
	if in.isBusy() {
		return errBusy
	}
	e, err := &in.engine, in.haltForGood()
	clear(e.state.bytes(in.Tree()))
	if e.extra != nil {
		clear(e.extra.own)
		e.dropReasons()
	}
	e.board.resetSubtrees()
	return errors.Join(err, e.announce(Event{Kind: EventReplace}))
}

// Swap halts the instance and makes it run another tree, from the start. Root entries, waiting events, the inbox,
// observers, the clock and the random stream stay. Its error is as [Instance.Reset]'s, and the swap takes place even then.
func (in *Instance) Swap(t *Tree) error {
	if in.isBusy() {
		return errBusy
	}
	if t == nil || t.plain == nil {
		return errors.New("bt: Swap needs a compiled Tree")
	}
	if in.isDurable() {
		return errDurable
	}
	e, err := &in.engine, in.haltForGood()
	old := e.board
	in.adopt(t)
	e.board.takeRootEntries(old)
	return errors.Join(err, e.announce(Event{Kind: EventReplace}))
}
