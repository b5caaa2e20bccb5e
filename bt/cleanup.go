package bt

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/ticktree/ticktree/internal/tree/spec"
)

// A halted Finally leaves its cleanup to the instance. Such a cleanup is the one node that can be RUNNING under
// a parent that is not, and is a root of its own until it ends. This file ticks and ends those.

// ErrCleanup is wrapped by the error for a cleanup that a [Finally] left, and that failed or could not be waited for.
var ErrCleanup = errors.New("its cleanup did not succeed")

func (e *engine) cleanupError(n *node, why error) error {
	info := e.program.info(n.id)
	return fmt.Errorf("%s: %s: %w: %w", info.Source(), info.Path(), ErrCleanup, why)
}

// CleansUp reports whether a halted [Finally] has left a cleanup that has not ended. Further ticks go on with it,
// and so does [Instance.Stop], which does not start the root again.
func (in *Instance) CleansUp() bool {
	e := &in.engine
	return e.hasLeftCleanup(0, int32(len(e.program.nodes)))
}

func (e *engine) hasLeftCleanup(from, to int32) bool {
	return slices.ContainsFunc(e.program.finallies, func(id int32) bool {
		return id >= from && id < to && e.state.stage(&e.program.nodes[id]).is(left)
	})
}

// waitsForInnerCleanups keeps cleanups in their order: what was taken last is given back first.
func (e *engine) waitsForInnerCleanups(n *node) bool {
	return e.hasLeftCleanup(n.kids[0].id, n.kids[1].id)
}

// makeCleanupsDue begins a tick. A halt before it may have ticked a cleanup, and that was no call in this tick.
func (e *engine) makeCleanupsDue() {
	for _, id := range e.program.finallies {
		*e.state.stage(&e.program.nodes[id]) &^= tickedNow
	}
}

// tickCleanups follows the root's part of a tick.
func (e *engine) tickCleanups() {
	for _, id := range e.program.finallies {
		n := &e.program.nodes[id]
		now := e.state.stage(n)
		isDue := *now == left
		if *now &^= tickedNow; isDue && !e.waitsForInnerCleanups(n) {
			e.tickLeftCleanup(n)
		}
	}
}

func (e *engine) tickLeftCleanup(n *node) {
	s, cleanup := e.tickChild(n, 1), n.kids[1]
	end := e.program.outline.Nodes[n.id].End
	if s == Failure && e.hasServices {
		why := cmp.Or(e.reasons().within(cleanup.id, end), errFailed)
		e.extra.services.failedCleanups = append(e.extra.services.failedCleanups, e.cleanupError(n, why))
	}
	if len(e.reasons()) > 0 { // they are not behind the root's result
		e.extra.reasons.review(cleanup.id, end, Idle, false)
	}
	if s != Running {
		*e.state.stage(n) = atRest
		e.Yield() // for the Finally that may be waiting
	}
}

var errFailed = errors.New("it returned FAILURE")

func (p *program) isCleanup(n *node) bool {
	return n.id > 0 && n.next == nil && p.parent(n).typ.Flow == spec.CleanUp
}

// caller returns the node within whose tick n is ticked. The root has none, and nor has a cleanup that was left.
func (s nodeStates) caller(p *program, n *node) *node {
	if p.isCleanup(n) && s.stage(p.parent(n)).is(left) {
		return nil
	}
	return p.parent(n)
}

// condemnCleanups marks those that a fault is in. Left to go on, they could fault in every tick.
func (e *engine) condemnCleanups(fault *Fault) {
	if len(e.program.finallies) == 0 || fault.Node.tree() != e.program.Tree {
		return
	}
	for n := &e.program.nodes[fault.Node.ref.id]; n != nil; n = e.state.caller(e.program, n) {
		if e.program.isCleanup(n) {
			if now := e.state.stage(e.program.parent(n)); now.is(cleaning) || now.is(left) {
				*now |= condemned
			}
		}
	}
}

// haltCondemned follows the halt of the root after a fault, and goes as far as the next fault.
func (e *engine) haltCondemned() {
	for _, id := range e.program.finallies {
		n := &e.program.nodes[id]
		now := e.state.stage(n)
		if *now &^= tickedNow; *now&condemned == 0 || e.isFaulted() {
			continue
		}
		if e.haltUntilFault(n.kids[1]); !e.isFaulted() {
			*now = atRest
		}
	}
}

// abandonCleanups halts those that were left, and names each in its error. The root is not RUNNING.
func (in *Instance) abandonCleanups(why error) (err error) {
	e := &in.engine
	for _, id := range e.program.finallies {
		if n := &e.program.nodes[id]; e.state.stage(n).is(left) {
			err = errors.Join(err, e.cleanupError(n, why), in.haltNodes(why, n.kids[1].id))
			*e.state.stage(n) = atRest
		}
	}
	return err
}

var errReplaced = errors.New("the instance's state was replaced; call Stop first")

// haltForGood is Halt for a state that is about to be replaced.
func (in *Instance) haltForGood() error {
	return errors.Join(in.Halt(), in.abandonCleanups(errReplaced))
}
