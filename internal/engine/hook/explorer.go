package hook

import "time"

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
	IsRunning(node int32) bool
	Traits(node int32) Traits
}

// Traits say how a node may go about its children within one tick.
type Traits struct {
	KeepsPlace    bool // while a child runs, the state says all that the node has done
	KeepsProgress bool // the same, given the inputs that it began the tick with
	Repeats       bool // it may tick a child again, or an earlier one
	TicksInHalt   bool // halting it may tick its last child
}
