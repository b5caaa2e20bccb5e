package bt

import "slices"

// A reason lives for as long as it could be behind the root's FAILURE: until an ancestor succeeds, is
// skipped, is halted or starts again.
type reason struct {
	err  error
	node int32
	age  reasonAge
}

type reasonAge uint8

const (
	justGiven reasonAge = iota // the node's call has not ended
	thisTick
	earlierTick
)

// maxReasons keeps the cost of a node's end constant. The newest reasons are the ones that count.
const maxReasons = 8

// reasons are those that an instance holds, the newest last.
type reasons []reason

func (all *reasons) add(err error, node int32) {
	if len(*all) == maxReasons {
		*all = slices.Delete(*all, 0, 1)
	}
	*all = append(*all, reason{err, node, justGiven})
}

// review drops those that a node's result, or Idle for a halt, makes irrelevant.
// Its subtree ends before end, and started says that it was not RUNNING before.
func (all *reasons) review(node, end int32, s Status, started bool) {
	kept := (*all)[:0]
	for _, r := range *all {
		switch {
		case r.node < node || r.node >= end:
		case r.node == node && r.age == justGiven && s == Failure:
			r.age = thisTick
		case r.node == node, s != Failure && s != Running, started && r.age == earlierTick:
			continue
		}
		kept = append(kept, r)
	}
	*all = kept
}

// of returns the reason that a node itself gave for the FAILURE with which it just ended.
func (all reasons) of(node int32) error { return all.within(node, node+1) }

// within returns the newest reason that a node in a range gave, or nil.
func (all reasons) within(from, to int32) error {
	for _, r := range slices.Backward(all) {
		if r.node >= from && r.node < to {
			return r.err
		}
	}
	return nil
}

func (e *engine) reasons() reasons {
	if !e.hasError {
		return nil
	}
	return e.extra.reasons
}

// ageReasons begins a tick.
func (e *engine) ageReasons() {
	if !e.state.isRunning(e.program.root) {
		e.dropReasons()
	}
	for i := range e.reasons() {
		e.extra.reasons[i].age = earlierTick
	}
}

func (e *engine) dropReasons() {
	if e.hasError {
		e.extra.reasons, e.hasError = e.extra.reasons[:0], e.isFaulted()
	}
}

// Reason returns the error behind the FAILURE of the last tick: the newest that a node gave to
// [Context.Fail] and that no ancestor made good. It is nil if there is none, or the tick did not fail.
func (in *Instance) Reason() error { return in.engine.rootReason() }

func (e *engine) rootReason() error {
	all := e.reasons()
	if len(all) == 0 || e.state.isRunning(e.program.root) {
		return nil
	}
	return all[len(all)-1].err
}
