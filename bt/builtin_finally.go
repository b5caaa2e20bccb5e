package bt

import (
	"cmp"
	"slices"

	"github.com/ticktree/ticktree/internal/tree/spec"
)

// Finally runs work, and then runs cleanup to its end, whether work succeeded, failed or was halted.
// It returns the result of work, or [Failure] if cleanup fails.
//
// A halt is immediate for the parent, and leaves the cleanup to the instance, which ticks it after the root.
// Until it has ended, Finally is RUNNING and does not start work again. [Instance.Run] and [Instance.Stop] wait for it.
func Finally(work, cleanup Node) Node { return build("Finally", []Node{work, cleanup}) }

var finallyType = builtin(spec.Spec{
	ID: "Finally", Origin: spec.Ticktree, Flow: spec.CleanUp, Alone: spec.Runs, Withholds: spec.Anytime,
	Keeps:    spec.Memory{Holds: spec.Stage, Kept: true},
	Words:    spec.Words{Alone: "was waiting for a cleanup to end"},
	Portable: "write IfThenElse(work, cleanup, ForceFailure(cleanup)), and let the halt code of the work do what a halt needs",
	Doc: "It runs the first child, and then the second to its end, even if the first is halted. " +
		"It returns the first child's result, or FAILURE if the second fails.",
}, &finally{})

// A stage is the memory of a Finally. It is stored in saved instances.
type stage byte

const (
	atRest   stage = iota
	working        // the first child has been ticked
	cleaning       // it has ended, and the Finally ticks the cleanup
	left           // the Finally was halted, and the instance ticks the cleanup
	stepBits stage = 3

	resultShift       = 2      // of the first child's result, while cleaning
	tickedNow   stage = 1 << 5 // the cleanup has had its call in this tick
	condemned   stage = 1 << 6 // it has faulted, and is about to be halted
)

func (s stage) is(step stage) bool { return s&stepBits == step }
func (s stage) result() Status     { return Status(s & (tickedNow - 1) >> resultShift) }

func (s stage) isPossible() bool {
	return s < condemned && s.is(cleaning) == (s.result() != Idle) && s.result() != Running && s.result() <= Skipped
}

func (s nodeStates) stage(n *node) *stage { return (*stage)(s.at(n.mem)) }

type finally struct{}

// prepare lists a Finally after those in its work, which it waits for, and before those in its cleanup, which it may halt.
func (*finally) prepare(c *compiler, n *node) error {
	cleanupOf := func(id int32) int32 { return c.outline.Nodes[id+1].End }
	at, _ := slices.BinarySearchFunc(c.finallies, n.id, func(a, b int32) int { return cmp.Compare(cleanupOf(a), cleanupOf(b)) })
	c.finallies = slices.Insert(c.finallies, at, n.id)
	return nil
}

func (*finally) tick(e *engine, n *node) Status {
	now := e.state.stage(n)
	if now.is(left) {
		return Running
	}
	if !now.is(cleaning) {
		hadBegun := now.is(working)
		*now = working
		switch s := e.tickChild(n, 0); {
		case s == Running:
			return Running
		case s == Skipped && !hadBegun:
			*now = atRest
			return Skipped
		default:
			*now = cleaning | stage(s)<<resultShift
		}
	}
	if e.waitsForInnerCleanups(n) {
		return Running
	}
	*now |= tickedNow
	s := e.tickChild(n, 1)
	if s == Running {
		return Running
	}
	if s != Failure {
		s = now.result()
	}
	*now = atRest
	return s
}

func (*finally) halt(e *engine, n *node) {
	e.reset(n.kids[0])
	if now := e.state.stage(n); !now.is(atRest) {
		*now = *now&(tickedNow|condemned) | left
	}
}
