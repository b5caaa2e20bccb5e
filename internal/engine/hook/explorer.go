package hook

import (
	"time"

	"github.com/ticktree/ticktree/internal/tree/spec"
)

// An Explorer takes an instance's state apart and puts it back, for a search. The instance's own
// structs must all be marshalable, and it must be ticked at time 0.
type Explorer interface {
	// AppendState appends a form that is equal for equal states. It may be called during a tick.
	AppendState(to []byte) []byte
	// SetState takes what AppendState gave between ticks, and returns what follows that.
	SetState(from []byte) (rest []byte)
	// Rewind makes the next tick, also at time 0, come a while after the last. It forgets what cannot matter.
	Rewind(by time.Duration)
	// AppendInputs appends the entries on a node's ports.
	AppendInputs(to []byte, node int32) []byte

	// HasFaulted reports whether the tick is halting the tree after a fault.
	HasFaulted() bool
	Status(node int32) spec.Status
}

// A Pause is the time between two ticks of a search, as a decorator that holds instants must know it.
// Its Rewind method counts them from the coming tick, and forgets those that will be overwritten unread,
// so that the search has few enough states.
type Pause struct {
	By           time.Duration
	Own, Child   spec.Status
	KeepsFailure bool // it may be ticked again while it keeps a FAILURE
	Guarded      bool // a guard may give its result when it starts, and so end IDLE without a call of Tick
}
