package bt

import (
	"fmt"
	"time"
)

// An Event is something that an instance did. Nodes' events come in the order in which they end, so children
// come before their parent.
type Event struct {
	_ extensible

	Kind   EventKind
	Node   NodeInfo      // zero for an event of the whole tree
	Status Status        // what the node or the tick returned
	Now    time.Duration // as Context.Now
	Guard  string        // the attribute that gave the result, such as "_skipIf"; "forced" if a monitor's client gave it
	Err    error         // the reason for a FAILURE, a *Fault or an *Overrun
	Took   time.Duration // an overrun's length; under WithTiming also a tick's, or a node's without its children
}

// EventKind says what an Event is. Later versions may add kinds.
type EventKind uint8

// The kinds of event.
const (
	EventStart     EventKind = iota + 1 // a node that was not RUNNING was ticked
	EventRunning                        // a RUNNING node was ticked
	EventHalt                           // a node was halted, perhaps between ticks
	EventGuard                          // a guard gave a node's result
	EventFault                          // a fault stopped the tick; halts follow
	EventTickBegin                      // the inbox has been applied, and no node has run
	EventTickEnd                        // with the root's status and reason
	EventOverrun                        // the tick before it outlasted Run's period
	EventReplace                        // Reset, Swap, Reload, Restore or Migrate replaced the instance's state
)

var eventNames = [...]string{"", "start", "running", "halt", "guard", "fault", "tick begin", "tick end", "overrun", "replace"}

// String returns the kind in lower case.
func (k EventKind) String() string {
	if k == 0 || int(k) >= len(eventNames) {
		return fmt.Sprintf("EventKind(%d)", uint8(k))
	}
	return eventNames[k]
}
