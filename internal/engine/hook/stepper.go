package hook

import (
	"context"
	"time"

	"github.com/ticktree/ticktree/internal/data/value"
	"github.com/ticktree/ticktree/internal/tree/spec"
)

// A Stepper drives an instance whose Async nodes run elsewhere. It starts no goroutine and reads no clock.
// The instance's Save then keeps each step whole, with its inputs and any result that the tree has yet to see.
type Stepper interface {
	// Load takes up a saved state. It refuses an edit of the tree by which a step could be lost or made twice.
	Load(data []byte) error
	// Adopt follows Load. It says that a step, halted or not, is still out, so that it is not launched again and others wait for it.
	Adopt(step []byte) error
	// Tick sets new deadlines from now, but takes none to have passed that lies after asOf.
	Tick(now, asOf time.Duration, onlyCleanups bool) Ticked
	// Halt halts the tree. Its error is a fault.
	Halt(why error) error
	// Take returns the steps that may now be launched, and those that were launched and have been halted since.
	// After an error, such as an input that cannot be stored, the instance is of no further use.
	Take() (due []Step, halted []HaltedStep, err error)
	// Deliver applies what [Job.Outcome] gave. Every step that was taken needs a last one, even if it was halted.
	// A reason that is not nil stands for the text of a failure's. A step that is not out is ignored,
	// but for one that Load found cut off, up to the first Take.
	Deliver(id string, outcome []byte, reason error) error

	Host
}

// A Host is what a back end needs of a Stepper if its instance is the program's own.
type Host interface {
	// Edition describes the tree, and SaveBare is the instance's Save without that.
	Edition() string
	SaveBare() ([]byte, error)
	// PortTypes are those by which stored values are read.
	PortTypes() map[string]*value.Type
	// Receive writes a root entry, or queues an event however many are waiting.
	Receive(name string, v value.Value, isEvent bool)
	// HasMessages reports whether anything waits in the inbox.
	HasMessages() bool
	// Waiting lists the RUNNING nodes that have no RUNNING child.
	Waiting() []int32

	// Wakes gives steps the values of ctx, and tells monitors that ticks follow.
	Wakes(ctx context.Context)
	// Sleeps tells them that none will for a time. The channel has a value once the inbox has a message.
	Sleeps(d time.Duration) <-chan struct{}
	// Close gives the instance back, with no node halted. Its Wait blocks until allReturned is called, by any goroutine.
	Close() (allReturned func())
}

// Ticked is what came of a tick.
type Ticked struct {
	Status                spec.Status
	Fault, FailedCleanups error

	Yielded  bool
	Wake     time.Duration // as NextWake
	Deadline time.Duration // the first that a built-in waits for
	Settled  bool          // it changed no status, memory or entry, and no Action of the program's is RUNNING
}

// A Step is one start of an Async node.
type Step struct {
	ID, Type, Path string
	Data           []byte          // for a Job
	Context        context.Context // has the values that observers gave it
}

// A HaltedStep is one whose context should be cancelled.
type HaltedStep struct {
	ID    string
	Cause error
}

// A Job runs a step, apart from its instance.
type Job interface {
	// Run calls the node, once, and returns its error.
	Run(ctx context.Context) (reason error)
	// Wrote has a value when the node has set an output.
	Wrote() <-chan struct{}
	// Outcome returns all outputs so far, and the result or the fault once Run has returned. Any goroutine may call it.
	Outcome() ([]byte, error)
}
