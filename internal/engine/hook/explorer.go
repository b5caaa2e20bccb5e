package hook

import (
	"iter"
	"time"

	"github.com/ticktree/ticktree/internal/tree/spec"
)

// An Explorer ticks an instance for a search, and takes its state apart and puts it back. The instance
// must have no agent and no Async node, each of its structs must be capturable, and nothing else may tick it.
type Explorer interface {
	// Tick makes one pass at time 0. Its error is a fault.
	Tick() (spec.Status, error)
	// AppendState appends a form that is equal for equal states, in every Explorer of the same tree.
	// It may be called during a tick, and its cost does not grow with the number of IDLE nodes.
	AppendState(to []byte) []byte
	// SetState takes what AppendState gave, and returns what follows that. During a tick it takes only
	// what AppendState gave under the same ancestors.
	SetState(from []byte) (rest []byte)
	// Rewind makes the next tick, also at time 0, come a while after the last. It forgets what cannot matter.
	Rewind(by time.Duration)
	// Ports lists those of a node's ports that are on entries, with the entries' indexes.
	Ports(node int32) iter.Seq2[string, int]
	// AppendInputs appends the entries on a node's ports.
	AppendInputs(to []byte, node int32) []byte

	// HideStatus leaves a leaf's status out of the state, so that SetState makes it IDLE.
	HideStatus(node int32)
	// SetDetail says how much of an entry belongs to the state. It is Whole to begin with.
	SetDetail(entry int, d Detail)
	// Share makes the Explorer understand the states of another, which may be in use on another goroutine.
	Share(with Explorer)

	// HasFaulted reports whether the tick is halting the tree after a fault.
	HasFaulted() bool
	// Outsider returns a node of the program's own that has depended on something outside the state,
	// and what that was. The text is empty if there is none.
	Outsider() (node int32, why string)
	Status(node int32) spec.Status
}

// A Watcher follows an Explorer's tick. A fault unwinds past its calls.
type Watcher interface {
	// Enter comes before a node's guards. If it returns false the node is RUNNING at once, which ends a tick quickly.
	Enter(node int32) bool
	// Begin comes once the guards have let the node run.
	Begin(node int32)
	// Result comes before the post scripts, and Leave after them.
	Result(node int32, result spec.Status)
	Leave(node int32, result spec.Status)
	Halted(node int32)
}

// A Detail is how much of an entry a state holds.
type Detail uint8

// The details, each less than the one before. All but the last tell whether the entry is set.
const (
	Whole     Detail = iota
	AnyNumber        // all numbers are alike
	AnyText          // and so are all texts
	Nothing
)

// Traits are what a search must know of a program's type.
type Traits struct {
	Runs       bool   // it is an action that may be RUNNING, and that _haltFirst halts for before it starts
	Async      bool   // it writes its outputs between ticks
	HasState   bool   // it has a field that may change
	Uncaptured string // why a state cannot hold all that its struct depends on, or ""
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
